/* How long an empty instance lasts, and what becomes of its items. */
#include "tests/game/bands.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

static uint64_t visit(struct bot *bot, const char *map)
{
    assert_int_equal(bot_enter(bot, map), WR_OK);
    uint64_t instance = bot_instance(bot);
    assert_int_equal(bot_enter(bot, "town"), WR_OK);
    return instance;
}

/* Leaves the bot's first item on a map, and returns to town. */
static uint64_t leave_item(struct bot *bot, const char *map, uint64_t *instance)
{
    uint64_t item = bot_item(bot, 0);
    assert_int_equal(bot_enter(bot, map), WR_OK);
    *instance = bot_instance(bot);
    assert_int_equal(bot_drop(bot, item), WR_OK);
    assert_int_equal(bot_enter(bot, "town"), WR_OK);
    return item;
}

TEST(coming_back_within_fifteen_minutes_finds_the_same_instance)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t run, sword = leave_item(ann, "dungeon", &run);
    rig_run(rig, 14 * MINUTE_MS);
    bot_enter(ann, "dungeon");
    assert_int_equal(bot_instance(ann), run);
    assert_true(bot_sees(ann, sword));
    rig_free(rig);
}

TEST(after_fifteen_minutes_the_instance_and_its_rows_are_gone)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t run, sword = leave_item(ann, "dungeon", &run);
    rig_run(rig, 15 * MINUTE_MS + SECOND_MS);
    assert_int_equal(rig_stats(rig).instances, 6);
    assert_int_equal(rig_find_item(rig, sword, NULL), 0);
    assert_int_equal(fake_count(rig->store, key_runs()), 0);
    assert_int_not_equal(visit(ann, "dungeon"), run);
    rig_free(rig);
}

TEST(the_countdown_runs_only_while_nobody_is_inside)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    band_recruit(ann, WR_PARTY, bob);
    bot_enter(ann, "dungeon");
    bot_enter(bob, "dungeon");
    uint64_t run = bot_instance(ann);
    assert_int_equal(bot_instance(bob), run);

    bot_hang_up(ann);
    rig_run(rig, 16 * MINUTE_MS);
    assert_int_equal(bot_check(bob), 0);
    assert_int_equal(bot_instance(bob), run);

    bot_enter(bob, "town");
    rig_run(rig, 14 * MINUTE_MS + 59 * SECOND_MS);
    assert_int_equal(visit(bob, "dungeon"), run);
    rig_run(rig, 15 * MINUTE_MS + SECOND_MS);
    assert_int_not_equal(visit(bob, "dungeon"), run);
    rig_free(rig);
}

TEST(a_private_instance_holds_no_more_than_its_cap)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 3);
    for (int i = 1; i < 3; i++) band_recruit(rig->bots.items[0], WR_PARTY, rig->bots.items[i]);
    for (int i = 0; i < 3; i++)
        assert_int_equal(bot_enter(rig->bots.items[i], "dungeon"), i < 2 ? WR_OK : WR_FULL);
    /* Those inside keep their seats from floor to floor. */
    assert_int_equal(bot_enter(rig->bots.items[0], "cellar"), WR_OK);
    rig_free(rig);
}

TEST(an_overflow_town_expires_and_the_standing_one_stays)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 3);
    struct bot **bots = rig->bots.items;
    for (int i = 0; i < 3; i++) bot_enter(bots[i], "duo");
    uint64_t standing = bot_instance(bots[0]);
    for (int i = 0; i < 3; i++) bot_enter(bots[i], "town");
    rig_run(rig, 59 * SECOND_MS);
    assert_int_equal(rig_stats(rig).instances, 7);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(rig_stats(rig).instances, 6);
    assert_int_equal(visit(bots[2], "duo"), standing);
    rig_free(rig);
}

TEST(an_arena_vanishes_as_soon_as_it_is_empty)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t arena, sword = leave_item(ann, "arena", &arena);
    rig_run(rig, 100);
    assert_int_equal(rig_stats(rig).instances, 6);
    assert_int_equal(rig_find_item(rig, sword, NULL), 0);
    assert_int_not_equal(visit(ann, "arena"), arena);
    rig_free(rig);
}

TEST(a_house_keeps_its_contents_after_its_instance_and_only_for_its_account)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    band_recruit(ann, WR_PARTY, bob);
    uint64_t house, sword = leave_item(ann, "house", &house);
    rig_run(rig, 11 * SECOND_MS);
    bot_enter(ann, "house");
    bot_enter(bob, "house");
    rig_run(rig, 200);
    assert_int_not_equal(bot_instance(ann), house);
    assert_true(bot_sees(ann, sword));
    assert_false(bot_sees(bob, sword));
    rig_free(rig);
}

TEST(a_reset_ends_every_floor_but_not_while_someone_is_inside)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t sword = bot_item(ann, 0);
    bot_enter(ann, "dungeon");
    bot_enter(ann, "cellar");
    uint64_t run = bot_instance(ann);
    bot_drop(ann, sword);
    assert_int_equal(bot_ask(ann, wr_reset_map(ann->client, "dungeon"), WR_EVENT_OUTCOME), WR_BUSY);
    bot_enter(ann, "town");
    assert_int_equal(bot_ask(ann, wr_reset_map(ann->client, "house"), WR_EVENT_OUTCOME),
                     WR_NOT_ALLOWED);
    assert_int_equal(bot_ask(ann, wr_reset_map(ann->client, "dungeon"), WR_EVENT_OUTCOME), WR_OK);

    rig_crash(rig);
    rig_start(rig);
    bot_play(ann);
    assert_int_not_equal(visit(ann, "dungeon"), run);
    assert_int_equal(rig_find_item(rig, sword, NULL), 0);
    rig_free(rig);
}

TEST(a_reset_that_cannot_be_stored_says_so_and_changes_nothing)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t run, sword = leave_item(ann, "dungeon", &run);
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(bot_ask(ann, wr_reset_map(ann->client, "cellar"), WR_EVENT_OUTCOME),
                     WR_DISK_FULL);
    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_int_equal(visit(ann, "dungeon"), run);
    assert_int_equal(rig_find_item(rig, sword, NULL), 1);
    rig_free(rig);
}

TEST(a_member_who_enters_during_a_reset_keeps_the_run)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    band_recruit(ann, WR_PARTY, bob);
    uint64_t run = visit(ann, "dungeon");
    fake_faults(rig->store)->commit_delay_ms = SECOND_MS;
    wr_reset_map(ann->client, "dungeon");
    rig_run(rig, 100);
    assert_int_equal(bot_enter(bob, "dungeon"), WR_OK);
    assert_int_equal(bot_instance(bob), run);
    assert_int_equal(ann->results[WR_EVENT_OUTCOME], WR_BUSY);
    rig_free(rig);
}

TEST(a_run_outlives_a_restart_on_other_cores_and_expires_by_the_wall_clock)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t run, sword = leave_item(ann, "dungeon", &run);
    rig_stop(rig);
    rig_run(rig, 10 * MINUTE_MS);
    rig->shard_count = 3;
    rig_start(rig);
    bot_play(ann);
    bot_enter(ann, "dungeon");
    assert_int_equal(bot_instance(ann), run);
    RIG_UNTIL(rig, bot_sees(ann, sword));

    rig_stop(rig);
    rig_run(rig, 10 * MINUTE_MS);
    rig_start(rig);
    rig_run(rig, 4 * MINUTE_MS);
    assert_int_equal(rig_find_item(rig, sword, NULL), 1);
    rig_run(rig, MINUTE_MS + SECOND_MS);
    assert_int_equal(rig_find_item(rig, sword, NULL), 0);
    rig_free(rig);
}

TEST(a_run_that_expired_while_the_server_was_down_is_swept_at_start_up)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t run, sword = leave_item(ann, "dungeon", &run);
    rig_stop(rig);
    rig_run(rig, 16 * MINUTE_MS);
    rig_start(rig);
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_find_item(rig, sword, NULL), 0);
    assert_int_equal(fake_count(rig->store, key_runs()), 0);
    rig_free(rig);
}

/* 0 under a sanitizer, whose leak check does this job instead. */
static size_t heap_bytes(void)
{
#ifdef __GLIBC__
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}

struct churn {
    uint64_t *ids;
    uint32_t begun, seen, goal;
};

static void hop(struct bot *bot, const struct wr_event *event)
{
    struct churn *churn = bot->context;
    if (event->type != WR_EVENT_TRANSITION) return;
    assert_int_equal(event->result, WR_OK);
    if (event->map->kind == WR_MAP_PRIVATE) {
        churn->ids[churn->seen++] = event->map->instance;
        wr_enter_map(bot->client, "hub");
    } else if (churn->begun < churn->goal) {
        churn->begun++;
        wr_enter_map(bot->client, "cell");
    }
}

static void churn_until(struct rig *rig, struct churn *churn, uint32_t goal)
{
    churn->goal = goal;
    for (uint32_t i = 0; i < rig->bots.count; i++, churn->begun++) {
        rig->bots.items[i]->observe = hop;
        rig->bots.items[i]->context = churn;
        wr_enter_map(rig->bots.items[i]->client, "cell");
    }
    for (uint32_t seen = churn->seen; seen < goal; seen = churn->seen)
        RIG_UNTIL(rig, churn->seen > seen);
    rig_run(rig, 5 * SECOND_MS);
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

TEST(seventy_thousand_instances_reuse_no_id_and_leave_nothing_behind)
{
    enum { INSTANCES = 70000, HEAP_SLACK_BYTES = 64 * 1024 };
    /* clang-format off */
    struct rig *rig = rig_new(JSON({"maps": {
        "hub": {"kind": "town", "width": 9, "height": 9,
                "portals": [{"to": "cell", "x": 4, "y": 4}]},
        "cell": {"kind": "private", "expiry_seconds": 0, "width": 9, "height": 9,
                 "portals": [{"to": "hub", "x": 4, "y": 4}]}}}));
    /* clang-format on */
    rig_start(rig);
    crowd_join(rig, 0, 8);
    struct churn churn = {.ids = memory_new(INSTANCES, sizeof(uint64_t))};
    churn_until(rig, &churn, 1000);
    struct realm_stats before = rig_stats(rig);
    size_t heap_before = heap_bytes();

    churn_until(rig, &churn, INSTANCES);
    struct realm_stats after = rig_stats(rig);
    assert_int_equal(after.copies_ended, INSTANCES);
#define X(name) assert_int_equal(after.name, before.name);
    REALM_GAUGES(X)
#undef X
    assert_int_equal(fake_count(rig->store, key_runs()), 0);
    assert_in_range(heap_bytes(), 0, heap_before + HEAP_SLACK_BYTES);

    qsort(churn.ids, INSTANCES, sizeof *churn.ids, compare_ids);
    for (uint32_t i = 1; i < INSTANCES; i++) assert_true(churn.ids[i - 1] < churn.ids[i]);
    free(churn.ids);
    rig_free(rig);
}

static void cross_the_steppe(struct bot *bot, uint8_t heading)
{
    bot_play(bot);
    wr_walk(bot->client, heading);
    rig_run(bot->rig, 5 * MINUTE_MS);
    assert_in_range(rig_stats(bot->rig).sectors, 49, 1200);
    bot_log_out(bot);
    rig_run(bot->rig, 62 * SECOND_MS);
}

TEST(a_walk_across_a_huge_map_leaves_no_sector_behind)
{
    struct rig *rig = rig_new(JSON({
        "walk_speed" : 60,
        "maps" : {"steppe" : {"kind" : "open", "width" : 65536, "height" : 65536}}
    }));
    rig_start(rig);
    struct bot *ann = bot_new(rig, "Ann");
    cross_the_steppe(ann, 32);
    size_t heap_before = heap_bytes();
    cross_the_steppe(ann, 128);

    struct realm_stats stats = rig_stats(rig);
    assert_true(stats.sector_evictions > 8000);
    assert_int_equal(stats.sectors + stats.entities + stats.players + stats.sessions, 0);
    assert_in_range(heap_bytes(), 0, heap_before + 64 * 1024);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coming_back_within_fifteen_minutes_finds_the_same_instance),
        cmocka_unit_test(after_fifteen_minutes_the_instance_and_its_rows_are_gone),
        cmocka_unit_test(the_countdown_runs_only_while_nobody_is_inside),
        cmocka_unit_test(a_private_instance_holds_no_more_than_its_cap),
        cmocka_unit_test(an_overflow_town_expires_and_the_standing_one_stays),
        cmocka_unit_test(an_arena_vanishes_as_soon_as_it_is_empty),
        cmocka_unit_test(a_house_keeps_its_contents_after_its_instance_and_only_for_its_account),
        cmocka_unit_test(a_reset_ends_every_floor_but_not_while_someone_is_inside),
        cmocka_unit_test(a_reset_that_cannot_be_stored_says_so_and_changes_nothing),
        cmocka_unit_test(a_member_who_enters_during_a_reset_keeps_the_run),
        cmocka_unit_test(a_run_outlives_a_restart_on_other_cores_and_expires_by_the_wall_clock),
        cmocka_unit_test(a_run_that_expired_while_the_server_was_down_is_swept_at_start_up),
        cmocka_unit_test(seventy_thousand_instances_reuse_no_id_and_leave_nothing_behind),
        cmocka_unit_test(a_walk_across_a_huge_map_leaves_no_sector_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
