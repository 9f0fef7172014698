/* Walking: walls, ways round them, the budget for searches, and doors. */
#include "core/instance/movement.h"
#include "tests/game/stage.h"

/* The maze winds through five walls. The yard's wall has a gate, and a gap far from it. The vault
 * at 200,200 has no way in. */
/* clang-format off */
#define MAPS JSON(                                                                                 \
    "default_map": "yard",                                                                         \
    "creatures": {"dog": {}},                                                                      \
    "maps": {                                                                                      \
        "maze": {"kind": "open", "width": 64, "height": 100, "walls": [                            \
            {"x": 10, "y": 0, "height": 99}, {"x": 12, "y": 1, "height": 99},                      \
            {"x": 14, "y": 0, "height": 99}, {"x": 30, "y": 1, "height": 99},                      \
            {"x": 40, "y": 0, "height": 99}]},                                                     \
        "yard": {"kind": "town", "width": 256, "height": 256, "start": {"x": 5, "y": 5},           \
            "walls": [{"x": 10, "y": 0, "height": 5}, {"x": 10, "y": 6, "height": 14},             \
                {"x": 198, "y": 198, "width": 5}, {"x": 198, "y": 202, "width": 5},                \
                {"x": 198, "y": 198, "height": 5}, {"x": 202, "y": 198, "height": 5}],             \
            "doors": [{"name": "gate", "x": 10, "y": 5},                                           \
                {"name": "slab", "x": 50, "y": 50, "width": 5, "height": 5, "open": true}]}})
/* clang-format on */

static const char WORLD[] = "{" MAPS "}", FAST_WORLD[] = "{\"walk_speed\": 60, " MAPS "}";

static struct rig *start(const char *world, uint32_t tick_hz)
{
    struct rig *rig = stage_new(world, "");
    rig->game.tick_hz = tick_hz;
    rig_start(rig);
    return rig;
}

/* Runs until it stands for good, checking every stride. Returns the furthest y. */
static int32_t follow(struct bot *bot)
{
    const struct unit *unit = stage_unit(bot);
    const struct player *player = &session_of(bot, NULL)->player;
    int32_t furthest = 0;
    uint16_t sequence = player->sequence;
    struct position was = unit->entity.at;
    RIG_UNTIL(bot->rig, player->sequence != sequence || !movement_idle(unit));
    for (int slices = 0; player->intent_new || !movement_idle(unit); slices++) {
        assert_true(slices < 5 * MINUTE_MS / SLICE_MS);
        rig_run(bot->rig, SLICE_MS);
        assert_true(terrain_passable(&unit->instance->terrain, was, unit->entity.at));
        assert_true(position_within(was, unit->entity.at, unit->walker.speed + 1));
        was = unit->entity.at;
        furthest = MAX(furthest, position_tile(was).y);
    }
    assert_int_equal(bot_check(bot), 0);
    return furthest;
}

static int32_t travel(struct bot *bot, int32_t tile_x, int32_t tile_y)
{
    stage_set_out(bot, tile_x, tile_y);
    return follow(bot);
}

TEST(the_fastest_walker_at_the_slowest_tick_passes_through_no_wall)
{
    struct rig *rig = start(FAST_WORLD, 1);
    struct bot *ada = bot_join(rig, "Ada");
    for (int heading = -12; heading <= 12; heading += 4) {
        stage_warp(ada, "yard", 8, 5);
        wr_walk(ada->client, (uint8_t)heading);
        follow(ada);
        assert_at(ada, "yard", 8, 5);
    }
    stage_order(ada, "instance open_door gate");
    wr_walk(ada->client, 0);
    follow(ada);
    assert_at(ada, "yard", 248, 5);

    stage_warp(ada, "maze", 2, 2);
    travel(ada, 60, 2);
    assert_at(ada, "maze", 60, 2);
    stage_free(rig);
}

TEST(go_to_winds_through_a_maze_and_stops_exactly_on_the_point)
{
    static const uint32_t rates[] = {7, 20, 100};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct rig *rig = start(WORLD, rates[i]);
        struct bot *ada = bot_join(rig, "Ada");
        stage_warp(ada, "maze", 2, 2);
        struct position goal = {41 * TILE_UNITS + 3, 777, 0};
        wr_go_to(ada->client, goal.x, goal.y);
        assert_int_equal(follow(ada), 99);
        assert_true(position_equal(bot_position(ada), goal));
        assert_int_equal(rig_stats(rig).paths_short, 0);
        stage_free(rig);
    }
}

TEST(go_to_goes_round_a_shut_door_and_through_an_open_one)
{
    struct rig *rig = start(WORLD, 20);
    struct bot *ada = bot_join(rig, "Ada");
    assert_int_equal(travel(ada, 15, 5), 20);
    assert_at(ada, "yard", 15, 5);
    stage_order(ada, "instance open_door gate");
    assert_int_equal(travel(ada, 5, 5), 5);
    assert_at(ada, "yard", 5, 5);
    stage_free(rig);
}

TEST(a_walker_whose_door_shuts_ahead_finds_another_way)
{
    struct rig *rig = start(WORLD, 20);
    struct bot *ada = bot_join(rig, "Ada");
    stage_order(ada, "instance open_door gate");
    stage_set_out(ada, 15, 5);
    RIG_UNTIL(rig, bot_tile(ada).x == 6);
    stage_order(ada, "instance shut_door gate");
    assert_int_equal(follow(ada), 20);
    assert_at(ada, "yard", 15, 5);
    stage_free(rig);
}

TEST(whoever_a_door_is_shut_on_can_leave_it_but_not_come_back)
{
    struct rig *rig = start(WORLD, 20);
    struct bot *ada = bot_join(rig, "Ada");
    stage_warp(ada, "yard", 52, 52);
    stage_order(ada, "instance shut_door slab");
    bot_go(ada, 60, 52);
    assert_at(ada, "yard", 60, 52);
    wr_walk(ada->client, 128);
    follow(ada);
    assert_at(ada, "yard", 55, 52);
    stage_free(rig);
}

TEST(everyone_is_told_of_each_door_on_arrival_and_when_it_changes)
{
    struct rig *rig = start(WORLD, 20);
    struct bot *ada = bot_join(rig, "Ada"), *bob = bot_new(rig, "Bob");
    struct diary diary;
    diary_keep(&diary, bob, NOTE(DOOR));
    stage_order(ada, "instance shut_door slab");
    bot_play(bob);
    assert_diary(&diary, "gate shut; slab shut; ");
    stage_warp(ada, "yard", 250, 250);
    stage_order(ada, "instance open_door gate");
    stage_order(ada, "instance open_door gate");
    rig_run(rig, SECOND_MS);
    assert_diary(&diary, "gate open; ");
    stage_free(rig);
}

TEST(a_goal_in_a_wall_or_off_the_map_is_approached_as_near_as_can_be)
{
    struct rig *rig = start(WORLD, 20);
    struct bot *ada = bot_join(rig, "Ada");
    travel(ada, 10, 12);
    assert_int_equal(bot_tile(ada).x, 9);
    assert_in_range(bot_tile(ada).y, 11, 13);
    travel(ada, -400000, 12);
    assert_int_equal(bot_tile(ada).x, 0);
    assert_int_equal(rig_stats(rig).paths_short, 2);
    stage_free(rig);
}

TEST(an_unreachable_goal_keeps_to_the_budget_and_delays_no_creature_and_no_short_walk)
{
    enum { BUDGET = 1000, OPEN_TILES = 65000, TICK_MS = 50 };
    struct rig *rig = stage_new(WORLD, "");
    rig->game.path_nodes_per_tick = BUDGET;
    rig_start(rig);
    struct bot *ada = bot_join(rig, "Ada"), *bob = bot_join(rig, "Bob");
    uint64_t dog = stage_spawn(bob, "spawn", "dog", 8, 18);
    stage_warp(bob, "yard", 8, 17);
    stage_warp(ada, "yard", 190, 200);
    uint64_t first_tick = stage_unit(ada)->instance->tick;
    stage_set_out(ada, 200, 200);
    rig_run(rig, 5 * TICK_MS);

    stage_set_out(bob, 12, 17);
    stage_order(bob, ENTITY " move_to 12 18", dog);
    rig_run(rig, 2 * TICK_MS);
    assert_int_not_equal(wr_view_self(bob->client)->speed, 0);
    assert_int_not_equal(wr_view_find(bob->client, dog)->speed, 0);

    RIG_UNTIL(rig, stage_unit(ada)->entity.speed > 0);
    assert_in_range(stage_unit(ada)->instance->tick - first_tick, OPEN_TILES / BUDGET,
                    2 * OPEN_TILES / BUDGET);
    rig_run(rig, 3 * SECOND_MS);
    assert_at(ada, "yard", 197, 200);
    assert_at(bob, "yard", 12, 17);
    assert_tile(seen_tile(bob, dog), 12, 18);
    stage_free(rig);
}

TEST(a_search_ends_with_a_newer_input_and_with_its_walkers_leaving)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.path_nodes_per_tick = 500;
    rig_start(rig);
    struct bot *ada = bot_join(rig, "Ada"), *bob = bot_join(rig, "Bob");
    stage_warp(ada, "yard", 190, 200);
    stage_warp(bob, "yard", 190, 200);
    struct realm *realm;
    session_of(ada, &realm);
    stage_set_out(ada, 200, 200);
    stage_set_out(bob, 200, 200);
    rig_run(rig, SECOND_MS);
    assert_non_null(realm->routes.slow.searcher);

    bot_go(ada, 185, 200);
    bot_log_out(bob);
    assert_true(list_empty(&realm->routes.slow.queue));
    rig_run(rig, 10 * SECOND_MS);
    assert_at(ada, "yard", 185, 200);
    assert_int_equal(realm->routes.pool.used, 0);
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_walker_at_the_slowest_tick_passes_through_no_wall),
        cmocka_unit_test(go_to_winds_through_a_maze_and_stops_exactly_on_the_point),
        cmocka_unit_test(go_to_goes_round_a_shut_door_and_through_an_open_one),
        cmocka_unit_test(a_walker_whose_door_shuts_ahead_finds_another_way),
        cmocka_unit_test(whoever_a_door_is_shut_on_can_leave_it_but_not_come_back),
        cmocka_unit_test(everyone_is_told_of_each_door_on_arrival_and_when_it_changes),
        cmocka_unit_test(a_goal_in_a_wall_or_off_the_map_is_approached_as_near_as_can_be),
        cmocka_unit_test(
            an_unreachable_goal_keeps_to_the_budget_and_delays_no_creature_and_no_short_walk),
        cmocka_unit_test(a_search_ends_with_a_newer_input_and_with_its_walkers_leaving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
