/* Spawners, and what creatures do by themselves. */
#include "tests/game/stage.h"

/* Rats live at 20,20, the king at 30,5 and a wolf at 100,100. The cage at 60,100 has no way in. */
/* clang-format off */
static const char WORLD[] = JSON({
    "spells": {
        "bite": {"damage": 10, "cooldown_seconds": 1},
        "dart": {"damage": 1, "range": 30, "line_of_sight": false}},
    "player_spells": ["dart"],
    "creatures": {
        "rat": {"name": "Rat", "health": 5, "wander": 4, "corpse_seconds": 2},
        "king": {"health": 5},
        "wolf": {"health": 50, "spell": "bite", "aggro": 5, "leash": 15},
        "bear": {"health": 50, "spell": "bite"}},
    "maps": {"moor": {"kind": "open", "width": 512, "height": 128, "view_radius": 1,
        "start": {"x": 10, "y": 10},
        "walls": [{"x": 22, "y": 18, "height": 3}, {"x": 98, "y": 97, "height": 7},
            {"x": 59, "y": 99, "width": 3}, {"x": 59, "y": 101, "width": 3},
            {"x": 59, "y": 100}, {"x": 61, "y": 100}],
        "spawns": [
            {"creature": "rat", "x": 18, "y": 18, "width": 4, "height": 4, "count": 3, "respawn_seconds": 10},
            {"creature": "king", "x": 30, "y": 5, "respawn_seconds": "never"},
            {"creature": "wolf", "x": 100, "y": 100}]}}
});
/* clang-format on */

enum { EVICT_MS = 3000, FAR = 500 };

static struct rig *start(void)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.evict_s = EVICT_MS / SECOND_MS;
    rig_start(rig);
    return rig;
}

static uint32_t health(const struct bot *bot)
{
    return seen_health(bot, bot_id(bot));
}

static int32_t column(const struct creature *creature)
{
    return position_tile(creature->unit.entity.at).x;
}

static bool is_home(const struct creature *creature)
{
    return position_equal(creature->unit.entity.at, creature->home) && !creature->returning;
}

TEST(a_spawner_fills_when_it_is_first_seen)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    assert_int_equal(seen_count(ada, "rat"), 3);
    assert_string_equal(wr_view_find(ada->client, seen_newest(ada, "rat"))->name, "Rat");
    assert_int_equal(rig_stats(rig).creatures, 4);
    bot_join(rig, "Bob");
    assert_int_equal(rig_stats(rig).creatures, 4);
    bot_go(ada, 70, 70);
    assert_int_equal(seen_count(ada, "wolf"), 1);
    stage_free(rig);
}

TEST(the_dead_lie_for_a_while_and_respawn_on_time_as_new_creatures)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    uint64_t rat = seen_newest(ada, "rat");
    stage_order(ada, ENTITY " damage 5", rat);
    rig_run(rig, 1800);
    assert_int_equal(seen_health(ada, rat), 0);
    rig_run(rig, 400);
    assert_false(bot_sees(ada, rat));
    rig_run(rig, 7600);
    assert_int_equal(seen_count(ada, "rat"), 2);
    rig_run(rig, 400);
    assert_int_equal(seen_count(ada, "rat"), 3);
    assert_true(seen_newest(ada, "rat") > rat);
    stage_free(rig);
}

TEST(a_removed_creature_leaves_no_corpse_and_respawns_only_from_a_spawner)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_order(ada, ENTITY " remove", seen_newest(ada, "rat"));
    stage_order(ada, ENTITY " remove", stage_spawn(ada, "spawn", "bear", 5, 5));
    rig_run(rig, 100);
    assert_int_equal(seen_count(ada, "rat") + seen_count(ada, "bear"), 2);
    rig_run(rig, 11 * SECOND_MS);
    assert_int_equal(seen_count(ada, "rat"), 3);
    assert_int_equal(rig_stats(rig).creatures, 4);
    stage_free(rig);
}

TEST(creatures_sleep_while_nobody_has_them_in_view)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    uint64_t rat = seen_newest(ada, "rat");
    assert_int_equal(rig_stats(rig).creatures_awake, 4);
    stage_warp(ada, "moor", 100, 10);
    assert_int_equal(rig_stats(rig).creatures_awake, 0);
    struct position at = stage_creature(ada, rat)->unit.entity.at;
    rig_run(rig, MINUTE_MS);
    assert_true(position_equal(stage_creature(ada, rat)->unit.entity.at, at));

    bot_go(ada, 60, 10);
    assert_int_equal(rig_stats(rig).creatures_awake, 4);
    assert_true(bot_sees(ada, rat));
    bot_log_out(ada);
    assert_int_equal(rig_stats(rig).creatures_awake, 0);
    stage_free(rig);
}

TEST(eviction_frees_the_living_and_hastens_no_respawn)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_order(ada, ENTITY " damage 5", seen_newest(ada, "rat"));
    stage_order(ada, ENTITY " damage 5", seen_newest(ada, "king"));
    stage_warp(ada, "moor", FAR, 10);
    rig_run(rig, EVICT_MS + SECOND_MS);
    assert_int_equal(rig_stats(rig).creatures, 2);

    stage_warp(ada, "moor", 10, 10);
    assert_int_equal(seen_count(ada, "rat"), 2);
    rig_run(rig, 5 * MINUTE_MS);
    assert_int_equal(seen_count(ada, "rat"), 3);
    assert_int_equal(seen_count(ada, "king"), 0);
    stage_free(rig);
}

TEST(a_creature_that_a_script_made_outlasts_eviction)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    uint64_t bear = stage_spawn(ada, "spawn", "bear", 5, 5);
    stage_warp(ada, "moor", FAR, 10);
    rig_run(rig, 3 * EVICT_MS);
    stage_warp(ada, "moor", 10, 10);
    assert_true(bot_sees(ada, bear));
    assert_int_equal(seen_count(ada, "rat"), 3);
    stage_free(rig);
}

TEST(nothing_spawns_past_the_instances_limit)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.instance_creatures = 2;
    rig_start(rig);
    struct bot *ada = bot_join(rig, "Ada");
    stage_order(ada, "instance spawn bear 5 5");
    assert_int_equal(stage_order(ada, "instance spawn_persistent bear 5 5"), WR_FULL);
    assert_int_equal(rig_stats(rig).creatures, 2);
    assert_int_equal(rig_stats(rig).spawns_refused, 3);
    stage_free(rig);
}

TEST(a_wanderer_keeps_near_its_home_and_out_of_walls)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    const struct creature *rat = stage_creature(ada, seen_newest(ada, "rat"));
    uint32_t moving = 0;
    for (int i = 0; i < 1200; i++) {
        rig_run(rig, 50);
        struct position at = rat->unit.entity.at;
        assert_true(position_within(at, rat->home, 4 * TILE_UNITS + TILE_UNITS / 8));
        assert_false(terrain_blocked(&rat->unit.instance->terrain, position_tile(at)));
        moving += rat->unit.entity.speed > 0;
    }
    assert_in_range(moving, 60, 600);
    assert_int_equal(bot_check(ada), 0);
    stage_free(rig);
}

TEST(a_hunter_attacks_only_those_who_are_near_and_in_sight)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada"), *bob = bot_join(rig, "Bob");
    stage_warp(ada, "moor", 106, 100);
    stage_warp(bob, "moor", 97, 100);
    rig_run(rig, 5 * SECOND_MS);
    assert_int_equal(health(ada) + health(bob), 200);

    bot_go(ada, 105, 100);
    RIG_UNTIL(rig, health(ada) == 90);
    rig_run(rig, 3500);
    assert_int_equal(health(ada), 60);
    assert_int_equal(health(bob), 100);
    stage_free(rig);
}

TEST(a_peaceful_creature_fights_back_and_chases_round_a_wall)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_warp(ada, "moor", 20, 19);
    uint64_t bear = stage_spawn(ada, "spawn", "bear", 24, 19);
    rig_run(rig, 5 * SECOND_MS);
    assert_tile(seen_tile(ada, bear), 24, 19);
    stage_cast(ada, bear, "dart");
    rig_run(rig, 4 * SECOND_MS);
    assert_true(health(ada) < 100);
    stage_free(rig);
}

TEST(past_its_leash_a_creature_walks_home_deaf_to_attacks_and_is_whole_again)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_warp(ada, "moor", 125, 100);
    uint64_t id = seen_newest(ada, "wolf");
    const struct creature *wolf = stage_creature(ada, id);
    stage_cast(ada, id, "dart");
    RIG_UNTIL(rig, wolf->returning);
    assert_int_equal(column(wolf), 115);

    stage_cast(ada, id, "dart");
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(seen_health(ada, id), 48);
    assert_in_range(column(wolf), 106, 108);
    rig_run(rig, 3 * SECOND_MS);
    assert_true(is_home(wolf));
    assert_int_equal(seen_health(ada, id), 50);
    stage_free(rig);
}

TEST(a_creature_gives_up_on_one_whom_it_cannot_reach)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_warp(ada, "moor", 60, 100);
    uint64_t bear = stage_spawn(ada, "spawn", "bear", 50, 100);
    stage_cast(ada, bear, "dart");
    rig_run(rig, 14 * SECOND_MS);
    assert_int_equal(stage_creature(ada, bear)->target, bot_id(ada));
    rig_run(rig, 5 * SECOND_MS);
    assert_true(is_home(stage_creature(ada, bear)));
    assert_int_equal(health(ada), 100);
    stage_free(rig);
}

TEST(when_its_target_falls_a_creature_turns_on_the_next_attacker_and_then_goes_home)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada"), *bob = bot_join(rig, "Bob");
    uint64_t bear = stage_spawn(ada, "spawn", "bear", 5, 10);
    stage_cast(ada, bear, "dart");
    rig_run(rig, 100);
    stage_cast(bob, bear, "dart");
    RIG_UNTIL(rig, health(ada) == 0);
    assert_int_equal(health(bob), 100);
    RIG_UNTIL(rig, health(bob) < 100);
    assert_int_equal(seen_health(ada, bear), 48);

    bot_log_out(bob);
    rig_run(rig, 3 * SECOND_MS);
    assert_true(is_home(stage_creature(ada, bear)));
    assert_int_equal(seen_health(ada, bear), 50);
    stage_free(rig);
}

TEST(one_that_fell_asleep_in_a_chase_walks_home_when_it_wakes)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_warp(ada, "moor", 125, 100);
    uint64_t wolf = seen_newest(ada, "wolf");
    stage_cast(ada, wolf, "dart");
    RIG_UNTIL(rig, column(stage_creature(ada, wolf)) == 112);
    stage_warp(ada, "moor", 200, 100);
    stage_warp(ada, "moor", 125, 100);
    rig_run(rig, SECOND_MS);
    assert_in_range(column(stage_creature(ada, wolf)), 107, 109);
    RIG_UNTIL(rig, seen_health(ada, wolf) == 50);
    assert_tile(seen_tile(ada, wolf), 100, 100);
    stage_free(rig);
}

TEST(one_with_no_way_home_is_put_there)
{
    struct rig *rig = start();
    struct bot *ada = bot_join(rig, "Ada");
    stage_warp(ada, "moor", 50, 100);
    uint64_t bear = stage_spawn(ada, "spawn", "bear", 55, 100);
    stage_order(ada, ENTITY " move_to 60 100", bear);
    rig_run(rig, 3 * SECOND_MS);
    assert_false(is_home(stage_creature(ada, bear)));
    stage_order(ada, ENTITY " retreat", bear);
    rig_run(rig, 3 * SECOND_MS);
    assert_tile(seen_tile(ada, bear), 60, 100);
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spawner_fills_when_it_is_first_seen),
        cmocka_unit_test(the_dead_lie_for_a_while_and_respawn_on_time_as_new_creatures),
        cmocka_unit_test(a_removed_creature_leaves_no_corpse_and_respawns_only_from_a_spawner),
        cmocka_unit_test(creatures_sleep_while_nobody_has_them_in_view),
        cmocka_unit_test(eviction_frees_the_living_and_hastens_no_respawn),
        cmocka_unit_test(a_creature_that_a_script_made_outlasts_eviction),
        cmocka_unit_test(nothing_spawns_past_the_instances_limit),
        cmocka_unit_test(a_wanderer_keeps_near_its_home_and_out_of_walls),
        cmocka_unit_test(a_hunter_attacks_only_those_who_are_near_and_in_sight),
        cmocka_unit_test(a_peaceful_creature_fights_back_and_chases_round_a_wall),
        cmocka_unit_test(past_its_leash_a_creature_walks_home_deaf_to_attacks_and_is_whole_again),
        cmocka_unit_test(a_creature_gives_up_on_one_whom_it_cannot_reach),
        cmocka_unit_test(
            when_its_target_falls_a_creature_turns_on_the_next_attacker_and_then_goes_home),
        cmocka_unit_test(one_that_fell_asleep_in_a_chase_walks_home_when_it_wakes),
        cmocka_unit_test(one_with_no_way_home_is_put_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
