/* Where a character comes back. */
#include "tests/game/scene.h"

static void log_in_again(struct bot *bot)
{
    bot_log_out(bot);
    bot_play(bot);
}

TEST(a_character_comes_back_at_its_last_position_and_facing)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_enter(ann, "field");
    bot_go(ann, 0, -40);
    log_in_again(ann);
    assert_at(ann, "field", 0, -40);
    assert_int_equal(wr_view_self(ann->client)->heading, 192);
    rig_free(rig);
}

TEST(a_map_can_put_it_at_the_start_or_on_the_previous_map)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_enter(ann, "lobby");
    bot_go(ann, 20, 20);
    log_in_again(ann);
    assert_at(ann, "lobby", 1, 1);

    bot_enter(ann, "town");
    bot_go(ann, 11, 9);
    bot_enter(ann, "arena");
    log_in_again(ann);
    assert_at(ann, "town", 11, 9);
    rig_free(rig);
}

TEST(a_logout_in_a_dungeon_is_saved_as_its_town_and_the_run_lives_on)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_go(ann, 11, 11);
    bot_enter(ann, "dungeon");
    uint64_t run = bot_instance(ann);
    bot_go(ann, 40, 40);
    assert_int_not_equal(stored_character(ann).owner_incarnation, 0);
    bot_log_out(ann);
    assert_string_equal(stored_character(ann).location.map, "town");
    assert_int_equal(stored_character(ann).owner_incarnation, 0);

    bot_play(ann);
    assert_at(ann, "town", 10, 10);
    bot_enter(ann, "dungeon");
    assert_int_equal(bot_instance(ann), run);
    rig_free(rig);
}

TEST(deep_in_a_dungeon_that_then_expires_a_logout_and_a_crash_both_lead_to_town)
{
    for (int crash = 0; crash <= 1; crash++) {
        struct rig *rig = scene_start();
        struct bot *ann = bot_join(rig, "Ann");
        bot_enter(ann, "dungeon");
        bot_enter(ann, "cellar");
        bot_go(ann, 50, 50);
        rig_run(rig, 2 * MINUTE_MS);
        if (crash) {
            rig_crash(rig);
            rig_start(rig);
        } else {
            bot_log_out(ann);
        }
        rig_run(rig, 16 * MINUTE_MS);
        assert_int_equal(fake_count(rig->store, key_runs()), 0);
        bot_play(ann);
        assert_at(ann, "town", 10, 10);
        rig_free(rig);
    }
}

TEST(an_autosave_keeps_the_position_over_a_crash_and_a_still_player_costs_none)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_go(ann, 30, 30);
    rig_run(rig, 31 * SECOND_MS);
    uint64_t saves = rig_stats(rig).saves;
    rig_run(rig, 2 * MINUTE_MS);
    assert_int_equal(rig_stats(rig).saves, saves);

    rig_crash(rig);
    rig_start(rig);
    bot_play(ann);
    assert_at(ann, "town", 30, 30);
    rig_free(rig);
}

#define WORLD(maps)                                                                                \
    "{\"default_map\": \"home\", \"item_types\": {\"coin\": {}}, \"starting_items\": "             \
    "[{\"type\": \"coin\"}, {\"type\": \"coin\"}], \"maps\": {" maps "}}"
#define MAP(name, side, rest)                                                                      \
    "\"" name "\": {\"kind\": \"open\", \"width\": " #side ", \"height\": " #side rest "}"
#define PORTAL(to, tile) ", \"portals\": [{\"to\": \"" to "\", \"x\": " #tile ", \"y\": " #tile "}]"
#define HOME MAP("home", 9, "")
#define ROAD "," MAP("road", 21, "")

/* Logs out at 30,30 in the wood, having come by the road, and logs in to a changed world. */
static void assert_returns_to(const char *changed_world, const char *map, int32_t tile)
{
    struct rig *rig = rig_new(WORLD(MAP("home", 9, PORTAL("road", 4)) "," MAP(
        "road", 21, PORTAL("wood", 10)) "," MAP("wood", 64, "")));
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t first = bot_item(ann, 0), second = bot_item(ann, 1);
    bot_enter(ann, "road");
    bot_enter(ann, "wood");
    bot_go(ann, 30, 30);
    bot_log_out(ann);
    rig_stop(rig);

    rig_set_world(rig, changed_world);
    rig_start(rig);
    bot_play(ann);
    assert_at(ann, map, tile, tile);
    assert_true(bot_carries(ann, first) && bot_carries(ann, second));
    rig_free(rig);
}

TEST(a_removed_map_leads_to_the_previous_one_or_else_the_default_with_the_bag_whole)
{
    assert_returns_to(WORLD(HOME ROAD), "road", 10);
    assert_returns_to(WORLD(HOME), "home", 4);
}

TEST(a_tile_that_is_now_a_wall_or_off_the_map_leads_to_a_safe_spawn)
{
#define WALL ", \"walls\": [{\"x\": 30, \"y\": 30, \"width\": 1, \"height\": 1}]"
    assert_returns_to(WORLD(HOME ROAD "," MAP("wood", 64, WALL)), "road", 10);
    assert_returns_to(WORLD(HOME "," MAP("wood", 30, "")), "home", 4);
    assert_returns_to(WORLD(HOME "," MAP("wood", 31, "")), "wood", 30);
}

TEST(a_map_that_has_become_a_dungeon_leads_to_its_return_map)
{
    assert_returns_to(WORLD(HOME ROAD "," MAP(
                          "inn", 5, "") ", \"wood\": {\"kind\": \"private\", "
                                        "\"width\": 64, \"height\": 64, \"return_map\": \"inn\"}"),
                      "inn", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_character_comes_back_at_its_last_position_and_facing),
        cmocka_unit_test(a_map_can_put_it_at_the_start_or_on_the_previous_map),
        cmocka_unit_test(a_logout_in_a_dungeon_is_saved_as_its_town_and_the_run_lives_on),
        cmocka_unit_test(
            deep_in_a_dungeon_that_then_expires_a_logout_and_a_crash_both_lead_to_town),
        cmocka_unit_test(an_autosave_keeps_the_position_over_a_crash_and_a_still_player_costs_none),
        cmocka_unit_test(
            a_removed_map_leads_to_the_previous_one_or_else_the_default_with_the_bag_whole),
        cmocka_unit_test(a_tile_that_is_now_a_wall_or_off_the_map_leads_to_a_safe_spawn),
        cmocka_unit_test(a_map_that_has_become_a_dungeon_leads_to_its_return_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
