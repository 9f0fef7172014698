/* Regions, light, and the spatial events that scripts hear of. */
#include "tests/game/stage.h"

/* clang-format off */
static const char WORLD[] = JSON({
    "default_map": "land",
    "item_types": {"coin": {}},
    "creatures": {"guard": {}},
    "maps": {
        "land": {"kind": "open", "width": 512, "height": 64, "start": {"x": 2, "y": 5},
            "regions": [
                {"name": "town", "x": 10, "y": 0, "width": 20, "height": 20},
                {"name": "inn", "x": 20, "y": 3, "width": 6, "height": 6, "parent": "town", "light": 180},
                {"name": "snug", "x": 24, "y": 7, "parent": "inn"},
                {"name": "dungeon", "x": 400, "y": 0, "width": 20, "height": 20}]},
        "deep": {"kind": "private", "width": 32, "height": 32, "light": 20,
            "regions": [
                {"name": "dungeon", "x": 0, "y": 0, "width": 16, "height": 16},
                {"name": "forge", "x": 20, "y": 0, "width": 4, "height": 4, "light": 99}]}}
});
/* clang-format on */

static const char TELL_REGIONS[] =
    "worldring.on('region_enter', function(who, name) who:tell('enter ' .. name) end)\n"
    "worldring.on('region_exit', function(who, name) who:tell('exit ' .. name) end)\n";

/* The game's day starts at this hour. */
static struct rig *start(const char *lua, int hour, uint32_t minute_ms)
{
    struct rig *rig = stage_new(WORLD, lua);
    rig->game.light_minute_ms = minute_ms;
    rig->game.light_start_wall_ms = rig->network.now.wall_ms - (int64_t)hour * 60 * minute_ms;
    rig->game.evict_s = 1;
    rig_start(rig);
    return rig;
}

static void walk_and_teleport(const char *map, int32_t tile_x)
{
    struct rig *rig = start(TELL_REGIONS, 12, 5000);
    struct bot *ada = bot_join(rig, "Ada");
    struct diary diary;
    diary_keep(&diary, ada, NOTE(NOTICE));
    bot_go(ada, 15, 5);
    bot_go(ada, 22, 5);
    bot_go(ada, 15, 5);
    bot_go(ada, 22, 5);
    stage_warp(ada, map, tile_x, 5);
    rig_run(rig, SECOND_MS);
    assert_diary(&diary, "enter town; enter inn; exit inn; enter inn; exit inn; exit town; "
                         "enter dungeon; ");
    assert_string_equal(wr_client_region(ada->client), "dungeon");
    stage_free(rig);
}

TEST(nested_regions_are_entered_and_left_in_order_on_a_teleport_to_another_map)
{
    walk_and_teleport("deep", 5);
}

TEST(nested_regions_are_entered_and_left_in_order_on_a_teleport_within_the_instance)
{
    walk_and_teleport("land", 405);
}

TEST(a_client_is_told_its_region_on_a_change_and_after_each_transition)
{
    struct rig *rig = start(TELL_REGIONS, 12, 5000);
    struct bot *ada = bot_join(rig, "Ada");
    struct diary diary;
    diary_keep(&diary, ada, NOTE(REGION) | NOTE(NOTICE));
    stage_warp(ada, "land", 24, 7);
    assert_diary(&diary, "in 'snug'; enter town; enter inn; enter snug; ");
    stage_warp(ada, "land", 24, 7);
    assert_diary(&diary, "in 'snug'; ");
    bot_go(ada, 35, 7);
    assert_diary(&diary, "in 'inn'; exit snug; in 'town'; exit inn; in ''; exit town; ");
    stage_free(rig);
}

TEST(light_is_sent_only_when_it_changes_and_a_region_or_a_map_overrides_the_hour)
{
    struct rig *rig = start("", 12, 5000);
    struct bot *ada = bot_new(rig, "Ada");
    struct diary diary;
    diary_keep(&diary, ada, NOTE(LIGHT));
    bot_play(ada);
    bot_go(ada, 15, 7);
    stage_warp(ada, "land", 405, 5);
    stage_warp(ada, "land", 15, 7);
    assert_diary(&diary, "255; ");
    bot_go(ada, 24, 7);
    assert_diary(&diary, "180; ");
    stage_warp(ada, "deep", 5, 2);
    bot_go(ada, 30, 2);
    assert_diary(&diary, "20; 99; 20; ");

    bot_hang_up(ada);
    assert_int_equal(bot_resume(ada), WR_OK);
    assert_diary(&diary, "20; ");
    stage_free(rig);
}

TEST(dusk_falls_in_twelve_steps_for_those_out_of_doors)
{
    struct rig *rig = start("", 21, 100);
    struct bot *ada = bot_join(rig, "Ada"), *bob = bot_join(rig, "Bob");
    stage_warp(bob, "land", 22, 5);
    struct diary outside, inside;
    diary_keep(&outside, ada, NOTE(LIGHT));
    diary_keep(&inside, bob, NOTE(LIGHT));
    rig_run(rig, 30 * SECOND_MS);
    assert_diary(&outside, "239; 223; 207; 191; 175; 159; 143; 127; 111; 95; 79; 63; ");
    assert_diary(&inside, "");
    assert_int_equal(wr_client_light(ada->client)->minute, 0);
    stage_free(rig);
}

TEST(scripts_hear_of_what_is_added_and_loaded_and_of_each_move_and_crossing)
{
    struct rig *rig =
        start("for _, event in ipairs{'item_added', 'mobile_added', 'npc_loaded'} do\n"
              "  worldring.on(event, function(it) instance:tell(event .. ' ' .. it.kind) end)\n"
              "end\n"
              "worldring.on('sector_changed', 'guard', function(it, x, y)\n"
              "  instance:tell('left ' .. x .. ',' .. y)\n"
              "end)\n"
              "worldring.on('position_changed', 'guard', function(it) instance:tell('at ' .. it.x) "
              "end)\n",
              12, 5000);
    struct bot *ada = bot_new(rig, "Ada");
    struct diary diary;
    diary_keep(&diary, ada, NOTE(NOTICE));
    bot_play(ada);
    stage_order(ada, "instance drop coin 3 3");
    uint64_t guard = stage_spawn(ada, "spawn_persistent", "guard", 31, 40);
    assert_diary(&diary, "mobile_added player; item_added item; mobile_added creature; ");

    stage_order(ada, ENTITY " move_to 32 40", guard);
    rig_run(rig, SECOND_MS);
    assert_diary(&diary, "at 31; at 31; left 0,1; at 32; at 32; at 32; ");

    stage_warp(ada, "land", 500, 5);
    rig_run(rig, 3 * SECOND_MS);
    stage_warp(ada, "land", 140, 5);
    rig_run(rig, SECOND_MS);
    assert_diary(&diary, "mobile_added creature; npc_loaded creature; ");
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_regions_are_entered_and_left_in_order_on_a_teleport_to_another_map),
        cmocka_unit_test(
            nested_regions_are_entered_and_left_in_order_on_a_teleport_within_the_instance),
        cmocka_unit_test(a_client_is_told_its_region_on_a_change_and_after_each_transition),
        cmocka_unit_test(
            light_is_sent_only_when_it_changes_and_a_region_or_a_map_overrides_the_hour),
        cmocka_unit_test(dusk_falls_in_twelve_steps_for_those_out_of_doors),
        cmocka_unit_test(scripts_hear_of_what_is_added_and_loaded_and_of_each_move_and_crossing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
