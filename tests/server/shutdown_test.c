/* Stopping a server in the middle of everything. */
#include <string.h>

#include "tests/server/player.h"

enum { TRAVELLERS = 6, HOPS = 5, UNREAD_PINGS = 20000, DEADLINE_US = 10 * 1000 * 1000 };

static const char *const traveller_names[TRAVELLERS] = {"Tam", "Ted", "Tia", "Tod", "Tom", "Tuk"};

struct scene {
    struct player *townsman, *delver, *deaf, *travellers[TRAVELLERS];
    unsigned asked[TRAVELLERS]; /* The transitions that each will have had once it is answered. */
    uint64_t in_town, in_dungeon, falling;
};

static const char *next_map(const struct player *player)
{
    const char *map = player_map(player)->name;
    return strcmp(map, "town") == 0 ? "field" : strcmp(map, "field") == 0 ? "house" : "town";
}

/* Leaves every traveller with a request unanswered. Returns the fewest hops that any has made. */
static unsigned keep_travelling(struct scene *scene)
{
    unsigned fewest = UINT32_MAX;
    for (size_t i = 0; i < TRAVELLERS; i++) {
        struct player *player = scene->travellers[i];
        unsigned made = player->events[WR_EVENT_TRANSITION];
        fewest = MIN(fewest, made);
        if (made < scene->asked[i]) continue;
        assert_int_equal(wr_enter_map(player->client, next_map(player)), 0);
        player_flush(player);
        scene->asked[i] = made + 1;
    }
    return fewest;
}

/* Asks for more answers than the kernel can hold, and fewer than would get it closed. */
static void stop_reading(struct player *player)
{
    player->deaf = true;
    for (int i = 0; i < UNREAD_PINGS; i++) AWAIT(wr_ping(player->client, 0) == 0);
    AWAIT(server_figure("requests") > UNREAD_PINGS && server_figure("lags") > 0);
}

static void set_scene(struct scene *scene)
{
    scene->townsman = player_join("Ada");
    scene->delver = player_join("Bob");
    for (size_t i = 0; i < TRAVELLERS; i++) scene->travellers[i] = player_join(traveller_names[i]);
    player_enter(scene->delver, "dungeon");
    player_go_to(scene->townsman, 10, 12);

    scene->deaf = player_join_narrowly("Cyd");
    player_go_to(scene->deaf, 14, 6);
    stop_reading(scene->deaf);

    scene->in_dungeon = player_drop(scene->delver);
    scene->in_town = player_drop(scene->townsman);
    AWAIT(keep_travelling(scene) > HOPS);

    size_t count;
    scene->falling = wr_client_items(scene->townsman->client, &count)->id;
    assert_true(wr_drop(scene->townsman->client, scene->falling) >= 0);
    player_flush(scene->townsman);
}

static void find_the_travellers(const struct scene *scene)
{
    for (size_t i = 0; i < TRAVELLERS; i++) {
        const struct player *before = scene->travellers[i];
        struct player *after = player_join(traveller_names[i]);
        bool unanswered = before->events[WR_EVENT_TRANSITION] < scene->asked[i];
        if (!unanswered || strcmp(player_map(after)->name, next_map(before)) != 0)
            assert_string_equal(player_map(after)->name, player_map(before)->name);
        assert_int_equal(player_item_count(after), STARTING_ITEMS);
    }
}

static void find_the_others(const struct scene *scene)
{
    struct player *townsman = player_join("Ada"), *delver = player_join("Bob");
    assert_stands(townsman, "town", 10, 12);
    AWAIT(player_sees_at(townsman, scene->in_town, 10, 12));
    bool fell = player_sees(townsman, scene->falling);
    assert_int_equal(fell, !player_carries(townsman, scene->falling));
    assert_true(fell || player_carries(scene->townsman, scene->falling));
    assert_int_equal(player_item_count(townsman), STARTING_ITEMS - 1 - fell);

    assert_stands(delver, "town", 8, 8);
    player_enter(delver, "dungeon");
    assert_int_equal(player_map(delver)->instance, player_map(scene->delver)->instance);
    player_pick_up(delver, scene->in_dungeon);
    assert_int_equal(player_item_count(delver), STARTING_ITEMS);

    assert_stands(player_join("Cyd"), "town", 14, 6);
}

static void interrupt_with(int signal)
{
    server_start(3, WORDS("limits.message_burst=100000", "sessions.slow_reader_seconds=3600"));
    struct scene scene = {0};
    set_scene(&scene);

    uint64_t signalled_us = wr_now_us();
    server_signal(signal);
    assert_exits(&server.process, 0);
    assert_in_range(wr_now_us() - signalled_us, 0, DEADLINE_US);
    assert_closed(scene.townsman, WR_CLOSE_SHUTDOWN);
    assert_closed(scene.delver, WR_CLOSE_SHUTDOWN);
    for (size_t i = 0; i < TRAVELLERS; i++) assert_closed(scene.travellers[i], WR_CLOSE_SHUTDOWN);

    server_start(3, NULL);
    find_the_travellers(&scene);
    find_the_others(&scene);
}

TEST(sigterm_saves_everyone_within_ten_seconds)
{
    interrupt_with(SIGTERM);
}

TEST(sigint_does_the_same)
{
    interrupt_with(SIGINT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(sigterm_saves_everyone_within_ten_seconds),
        SERVER_TEST(sigint_does_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
