/* Playing, and finding it all again after a restart. */
#include "tests/server/player.h"

static const char password[] = "open sesame";

typedef int way_in(struct wr_client *client, const char *name, const char *password);

static struct player *join_by(way_in *way, const char *name)
{
    struct player *player = player_connect();
    int status = way(player->client, name, password);
    assert_int_equal(player_answer(player, status, WR_EVENT_LOGGED_IN), WR_OK);
    player_play(player, name);
    return player;
}

/* The items left on each map, and the run of the dungeon. */
struct traces {
    uint64_t town, field, dungeon, house, gift, run;
};

static void meet_in_town(struct player *ada, struct player *bob, struct traces *traces)
{
    AWAIT(player_sees(ada, player_id(bob)) && player_sees(bob, player_id(ada)));
    assert_string_equal(wr_view_find(ada->client, player_id(bob))->name, "Bob");
    player_go_to(ada, 33, 10);
    AWAIT(player_sees_at(bob, player_id(ada), 33, 10));

    traces->town = player_drop(ada);
    traces->gift = player_drop(bob);
    player_go_to(ada, 8, 8);
    player_pick_up(ada, traces->gift);
    AWAIT(player_sees_at(bob, traces->town, 33, 10) && !player_sees(bob, traces->gift));
    assert_view_exact(ada);
    assert_view_exact(bob);
}

static void go_separate_ways(struct player *ada, struct player *bob, struct traces *traces)
{
    player_enter(ada, "dungeon");
    AWAIT(!player_sees(bob, player_id(ada)));
    traces->run = player_map(ada)->instance;
    traces->dungeon = player_drop(ada);
    player_enter(ada, "field");
    player_go_to(ada, -1, -2);
    traces->field = player_drop(ada);
    player_go_to(ada, -5, 3);

    player_enter(bob, "house");
    traces->house = player_drop(bob);
    player_go_to(bob, 2, 3);
}

static void find_everything(const struct traces *traces)
{
    struct player *ada = join_by(wr_login, "Ada"), *bob = join_by(wr_login, "Bob");
    assert_stands(ada, "field", -5, 3);
    assert_stands(bob, "house", 2, 3);
    assert_true(player_carries(ada, traces->gift));
    assert_int_equal(player_item_count(ada), 1);
    assert_int_equal(player_item_count(bob), 1);
    AWAIT(player_sees_at(ada, traces->field, -1, -2) && player_sees_at(bob, traces->house, 8, 8));

    player_enter(ada, "dungeon");
    assert_int_equal(player_map(ada)->instance, traces->run);
    player_pick_up(ada, traces->dungeon);
    player_enter(bob, "town");
    AWAIT(player_sees_at(bob, traces->town, 33, 10) && server_figure("sectors_loading") == 0);
    assert_view_exact(bob);
    assert_false(player_sees(bob, traces->gift));
}

static void play_and_restart(unsigned cores, unsigned cores_after)
{
    server_start(cores, NULL);
    struct player *ada = join_by(wr_register, "Ada"), *bob = join_by(wr_register, "Bob");
    struct traces traces;
    meet_in_town(ada, bob, &traces);
    go_separate_ways(ada, bob, &traces);
    player_log_out(ada);
    server_stop();

    server_start(cores_after, NULL);
    find_everything(&traces);
}

TEST(what_was_done_on_one_core_is_there_on_seven)
{
    play_and_restart(1, 7);
}

TEST(what_was_done_on_two_cores_is_there_on_one)
{
    play_and_restart(2, 1);
}

TEST(what_was_done_on_seven_cores_is_there_on_two)
{
    play_and_restart(7, 2);
}

TEST(sixty_four_cores_start_serve_and_stop)
{
    server_start(64, NULL);
    struct player *ada = player_join("Ada");
    player_enter(ada, "dungeon");
    assert_plays_on(ada);
    const json_t *stats = json_array_get(server_report(SIGUSR1), 0);
    assert_int_equal(json_array_size(json_object_get(stats, "shards")), 64);
    server_stop();
    assert_closed(ada, WR_CLOSE_SHUTDOWN);
}

TEST(confirmed_moves_survive_a_kill)
{
    server_start(2, NULL);
    struct player *ada = player_join("Ada"), *bob = player_join("Bob");
    player_enter(ada, "field");
    player_enter(bob, "field");
    uint64_t left = player_drop(ada), given = player_drop(ada);
    player_pick_up(bob, given);
    server_kill();

    server_start(2, NULL);
    ada = player_join("Ada");
    bob = player_join("Bob");
    assert_stands(ada, "field", 8, 8);
    assert_int_equal(player_item_count(ada), STARTING_ITEMS - 2);
    assert_true(player_carries(bob, given));
    AWAIT(player_sees(bob, left));
    assert_false(player_sees(bob, given));
}

/* Ada logs out at (20, 20) in the field, and the world changes while the server is down. */
static struct player *return_to(const char *field)
{
    server_start(1, NULL);
    struct player *ada = player_join("Ada");
    player_enter(ada, "field");
    player_go_to(ada, 20, 20);
    player_log_out(ada);
    server_stop();

    char world[512];
    snprintf(world, sizeof world,
             "{'default_map': 'town', 'item_types': {'sword': {}, 'potion': {}, 'torch': {}},"
             " 'maps': {%s 'town': {'kind': 'town', 'width': 9, 'height': 9}}}",
             field);
    server_write_world(world);
    server_start(1, NULL);
    struct player *returned = player_join("Ada");

    size_t count;
    const struct wr_item *items = wr_client_items(ada->client, &count);
    assert_int_equal(player_item_count(returned), STARTING_ITEMS);
    for (size_t i = 0; i < count; i++) assert_true(player_carries(returned, items[i].id));
    return returned;
}

TEST(a_character_whose_map_was_removed_returns_to_town_with_its_bag)
{
    assert_stands(return_to(""), "town", 4, 4);
}

TEST(a_character_whose_tile_was_walled_returns_to_town_with_its_bag)
{
    struct player *ada = return_to("'field': {'kind': 'open', 'width': 64, 'height': 64,"
                                   " 'walls': [{'x': 20, 'y': 20}]},");
    assert_stands(ada, "town", 4, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(what_was_done_on_one_core_is_there_on_seven),
        SERVER_TEST(what_was_done_on_two_cores_is_there_on_one),
        SERVER_TEST(what_was_done_on_seven_cores_is_there_on_two),
        SERVER_TEST(sixty_four_cores_start_serve_and_stop),
        SERVER_TEST(confirmed_moves_survive_a_kill),
        SERVER_TEST(a_character_whose_map_was_removed_returns_to_town_with_its_bag),
        SERVER_TEST(a_character_whose_tile_was_walled_returns_to_town_with_its_bag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
