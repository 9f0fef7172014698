/* Servers and services that die, freeze or stop. */
#include <sys/wait.h>

#include "tests/pool/servers.h"

static bool knows_of(struct node *node, size_t members)
{
    return json_array_size(node_figure(node, "pool", "members")) == members;
}

/* As the login server sees it. */
static bool is_healthy(const char *name)
{
    const json_t *members = node_figure(login, "pool", "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        if (strcmp(json_string_value(json_object_get(member, "name")), name) == 0)
            return json_is_true(json_object_get(member, "healthy"));
    }
    return false;
}

static bool has_health(struct node *node, const char *health)
{
    return strcmp(json_string_value(node_figure(node, NULL, "health")), health) == 0;
}

TEST(a_killed_servers_players_log_in_elsewhere_and_its_open_map_is_taken)
{
    pool_start(north, NULL);
    pool_start(login, NULL);
    assert_true(node_start(south, WORDS("--set=pool.lease_seconds=3")));
    pool_start_all();
    struct player *ada = pool_join_in("Ada", "marsh"), *bob = pool_join_in("Bob", "marsh");
    uint64_t given = player_drop(ada), left = player_drop(ada);
    player_pick_up(bob, given);
    int64_t claims = node_total(north, "claims");
    node_kill(south);
    assert_closed(ada, WR_CLOSE_LOST);

    AWAIT(knows_of(login, 1) && node_total(north, "claims") > claims);
    ada = pool_join("Ada");
    bob = pool_join("Bob");
    assert_ptr_equal(player_server(ada), north);
    assert_string_equal(player_map(ada)->name, "marsh");
    assert_int_equal(player_item_count(ada), STARTING_ITEMS - 2);
    assert_true(player_carries(bob, given));
    player_pick_up(ada, left);
}

/* A renewal that was on its way may undo this once. */
static bool lease_ends_early(void)
{
    pool_query("UPDATE worldring_leases SET expires = now() WHERE name = 'south'");
    return knows_of(login, 1);
}

TEST(a_server_that_is_paused_past_its_lease_writes_nothing_and_stops)
{
    pool_start_all();
    struct player *old = pool_join_in("Ada", "marsh");
    uint64_t item = player_first_item(old);
    node_signal(south, SIGSTOP);
    assert_int_equal(waitpid(south->child.pid, NULL, WUNTRACED), south->child.pid);
    assert_true(wr_drop(old->client, item) >= 0);
    AWAIT(lease_ends_early());

    struct player *new = pool_join("Ada");
    assert_ptr_equal(player_server(new), north);
    node_signal(south, SIGCONT);
    assert_int_equal(node_reap(south), 1);
    assert_true(node_said(south, "lease has been revoked"));
    AWAIT(old->socket < 0);
    assert_int_equal(old->events[WR_EVENT_OUTCOME], 0);
    assert_int_equal(player_drop(new), item);
}

TEST(a_server_that_answers_no_queries_is_sent_no_players_until_it_does)
{
    pool_start(login, WORDS("--set=pool.query_timeout_seconds=1"));
    pool_start_all();
    pool_join_in("Ada", "field");
    node_signal(south, SIGSTOP);
    AWAIT(!is_healthy("south") && is_healthy("north"));
    assert_int_equal(pool_take_token("Bob").port, north->port);
    node_signal(south, SIGCONT);
    AWAIT(is_healthy("south"));
    assert_int_equal(pool_take_token("Cat").port, south->port);
}

TEST(without_nats_play_goes_on_and_chat_recovers_by_itself)
{
    pool_start_all();
    struct player *ada = pool_join_in("Ada", "field");
    service_kill(&fleet.nats);
    AWAIT(!node_is_linked(north) && !node_is_linked(south) && !node_is_linked(login));

    struct player *bob = pool_join_in("Bob", "field");
    player_pick_up(bob, player_drop(ada));
    player_succeed(ada, wr_chat(ada->client, WR_CHANNEL_GLOBAL, "near"));
    AWAIT(bob->heard[0]);
    player_enter(bob, "marsh");
    player_succeed(ada, wr_chat(ada->client, WR_CHANNEL_GLOBAL, "lost"));

    service_start(&fleet.nats, NULL);
    AWAIT(node_is_linked(north) && node_is_linked(south));
    player_succeed(ada, wr_chat(ada->client, WR_CHANNEL_GLOBAL, "far"));
    AWAIT(strstr(bob->heard, "far"));
    assert_string_equal(bob->heard, "near\nfar\n");
}

TEST(without_postgres_nothing_is_confirmed_and_all_goes_on_when_it_returns)
{
    pool_start_all();
    struct player *ada = pool_join_in("Ada", "field"), *bob = pool_join_in("Bob", "field");
    uint64_t item = player_first_item(ada);
    /* A first line reads the speaker's mute. */
    player_succeed(bob, wr_chat(bob->client, WR_CHANNEL_GLOBAL, "here"));
    service_kill(&fleet.postgres);
    assert_true(wr_drop(ada->client, item) >= 0);
    AWAIT(has_health(north, "database_down"));
    player_go_to(bob, 12, 9);
    AWAIT(player_sees_at(ada, player_id(bob), 12, 9));
    player_succeed(bob, wr_chat(bob->client, WR_CHANNEL_GLOBAL, "still here"));
    assert_int_equal(ada->events[WR_EVENT_OUTCOME], 0);
    assert_true(player_carries(ada, item) && !player_sees(bob, item));

    pool_start_postgres();
    AWAIT(ada->events[WR_EVENT_OUTCOME]);
    player_pick_up(ada, item);
    AWAIT(has_health(north, "ok"));
    player_enter(bob, "marsh");
    assert_plays_on(pool_join("Cat"));
    assert_true(fleet_settle(&fleet));
}

static void assert_moved_to_south(struct player *player, const char *map)
{
    AWAIT(player_server(player) == south && player->events[WR_EVENT_TRANSITION] == 3 &&
          player->snapshot_size > 0);
    assert_string_equal(wr_client_server(player->client)->world, "Second");
    assert_string_equal(player_map(player)->name, map);
    assert_plays_on(player);
}

TEST(sigterm_hands_the_players_to_a_server_with_a_changed_world)
{
    pool_start(north, NULL);
    pool_start(login, NULL);
    struct player *ada = pool_join_in("Ada", "field"), *bob = pool_join_in("Bob", "dungeon");
    struct player *cat = pool_join_in("Cat", "marsh");
    player_go_to(ada, 12, 9);
    uint64_t in_field = player_drop(ada), in_dungeon = player_drop(bob);
    pool_write_world("Second", "moor");
    pool_start(south, NULL);

    node_signal(north, SIGTERM);
    assert_int_equal(node_reap(north), 0);
    assert_moved_to_south(ada, "field");
    assert_stands(ada, "field", 12, 9);
    player_pick_up(ada, in_field);
    assert_moved_to_south(bob, "dungeon");
    player_pick_up(bob, in_dungeon);
    assert_moved_to_south(cat, "town");
    player_enter(cat, "moor");
}

TEST(the_last_server_to_stop_saves_its_players)
{
    pool_start(north, NULL);
    pool_start(login, NULL);
    struct player *ada = pool_join_in("Ada", "field");
    player_go_to(ada, 12, 9);
    node_signal(north, SIGTERM);
    assert_int_equal(node_reap(north), 0);
    assert_closed(ada, WR_CLOSE_SHUTDOWN);
    pool_start(south, NULL);
    assert_stands(pool_join("Ada"), "field", 12, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(a_killed_servers_players_log_in_elsewhere_and_its_open_map_is_taken),
        POOL_TEST(a_server_that_is_paused_past_its_lease_writes_nothing_and_stops),
        POOL_TEST(a_server_that_answers_no_queries_is_sent_no_players_until_it_does),
        POOL_TEST(without_nats_play_goes_on_and_chat_recovers_by_itself),
        POOL_TEST(without_postgres_nothing_is_confirmed_and_all_goes_on_when_it_returns),
        POOL_TEST(sigterm_hands_the_players_to_a_server_with_a_changed_world),
        POOL_TEST(the_last_server_to_stop_saves_its_players),
    };
    return POOL_RUN(tests);
}
