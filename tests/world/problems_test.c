/* How a wrong world.json is refused. */
#include <stdio.h>

#include "core/base/buffer.h"
#include "tests/world/reading.h"

TEST(every_problem_is_reported_with_its_key_path)
{
    assert_refused("{'walk_speed': 61, 'maps': {'town': {" TOWN ", 'max_players': 0,"
                   "'portals': [{'to': 'towm', 'x': 1, 'y': 1}]}}}",
                   "world.json: walk_speed: must be a number from 0.1 to 60, not 61",
                   "world.json: maps.town.max_players: must be a whole number from 1 to 65536",
                   "maps.town.portals[0].to: no map is called 'towm'; did you mean 'town'?");
}

TEST(a_syntax_error_names_its_place_and_the_likely_cause)
{
    assert_refused("{\n'maps': {},\n}", "world.json:3:1: ");
    assert_refused("{'a': 1\n  'b': 2}", "2:5: '}' expected near '\"b\"'; is a comma missing");
    assert_refused("{'a': [{} {}]}", "1:11: ']' expected near '{'; is a comma missing");
    assert_refused("{'maps': {},\n}", "no comma after the last entry");
    assert_refused("{// maps\n}", "JSON has no comments");
    assert_refused("{'title': 'caf\xe9'}", "save the file as UTF-8");
    assert_refused("", "the file is empty");
    assert_refused("[]", "world.json: must be an object, not an array");
}

TEST(each_duplicate_key_is_reported_beside_other_problems)
{
    assert_refused(WORLD_WITH("'reach': 1,\n'reach': 1,\n'reach': -1, 'x_\\'': 1,\n'x_\\'': 1"),
                   "world.json:2: duplicate key 'reach'", "world.json:3: duplicate key 'reach'",
                   "world.json:4: duplicate key 'x_\\\"'", "reach: must be a number");
}

TEST(an_unknown_key_gets_the_nearest_name)
{
    assert_refused(TOWN_WITH("'maxPlayers': 3, 'expiry': 1, 'music': 1"),
                   "maps.town.maxPlayers: unknown key; did you mean 'max_players'?",
                   "did you mean 'expiry_seconds'?", "start keys of your own with x_");
    assert_refused(WORLD_WITH("'items': {}"), "items: unknown key; did you mean 'item_types'?");
}

TEST(an_unknown_key_with_no_near_name_gets_the_valid_ones)
{
    assert_refused(WORLD_WITH("'groups': {'g': {'music': 1}}, 'item_types': {'a': {'icon': 1}}"),
                   "item_types.a.icon: unknown key; the keys here are stack, slot,",
                   "groups.g.music: unknown key; the keys here are max_players, expiry_seconds, "
                   "keep, resettable; start keys of your own with x_");
}

TEST(a_dungeon_a_house_and_an_arena_are_told_their_kind)
{
    assert_refused("{'maps': {'a': {'kind': 'dungeon', 'width': 1, 'height': 1},"
                   "'b': {'kind': 'House', 'width': 1, 'height': 1},"
                   "'c': {'kind': 'arena', 'width': 1, 'height': 1}}}",
                   "maps.a.kind: \"dungeon\" is not a kind; use \"private\"",
                   "use \"private\" with \"keep\": true", "use \"town\" with \"standing\": false");
}

TEST(nobody_logs_back_in_to_a_private_map_that_is_not_kept)
{
    assert_refused("{'groups': {'g': {}}, 'maps': {'town': {" TOWN "},"
                   "'a': {" PRIVATE ", 'login': 'last'},"
                   "'b': {" PRIVATE ", 'group': 'g', 'login': 'start'}}}",
                   "maps.a.login: must be \"previous\" or \"return_map\" on a private map without",
                   "maps.b.login: must be \"previous\" or \"return_map\"");
    world_free(accepted("{'groups': {'g': {'keep': true}}, 'maps': {'town': {" TOWN "},"
                        "'a': {" PRIVATE ", 'login': 'previous'},"
                        "'b': {" PRIVATE ", 'group': 'g', 'login': 'start'}}}"));
}

TEST(a_key_must_suit_the_kind)
{
    assert_refused(TOWN_WITH("'keep': true, 'group': 'g'"), "keep: means nothing",
                   "group: means nothing");
    assert_refused("{'maps': {'a': {" OPEN ", 'expiry_seconds': 1},"
                   "'b': {" PRIVATE ", 'standing': true, 'keep': true, 'resettable': true}}}",
                   "maps.a.expiry_seconds: means nothing for a map of kind \"open\"",
                   "maps.b.standing: means nothing", "maps.b.resettable: cannot go with \"keep\"");
}

TEST(a_group_is_declared_once_and_holds_the_rules_of_its_floors)
{
    assert_refused("{'groups': {'crypt': {}, 'town': {}}, 'maps': {'town': {" TOWN "},"
                   "'a': {" PRIVATE ", 'group': 'crypt', 'max_players': 2},"
                   "'b': {" PRIVATE ", 'group': 'cript'}}}",
                   "maps.a.max_players: is the same for a whole group",
                   "maps.b.group: no group is called 'cript'; did you mean 'crypt'?",
                   "maps.town: has the label of a group");
}

TEST(nobody_starts_in_or_returns_to_a_private_map)
{
    assert_refused("{'default_map': 'a', 'maps': {'a': {" PRIVATE ", 'return_map': 'a'}}}",
                   "default_map: must be a town or an open map", "maps.a.return_map: must be");
    assert_refused("{'maps': {'a': {" PRIVATE "}}}", "maps: needs a town or an open map");
    assert_refused("{'maps': {'a': {" TOWN "}, 'b': {" OPEN "}}}", "default_map: is required");
    assert_refused("{}", "maps: is required");
}

TEST(places_must_be_on_the_map_and_clear_of_walls)
{
    assert_refused(TOWN_WITH("'start': {'x': 9, 'y': 0, 'width': 2}"),
                   "start: is not wholly inside the map ('town' has the tiles 0,0 to 9,9)");
    assert_refused(TOWN_WITH("'walls': [{'x': 5, 'y': 5}, {'x': 10, 'y': 0}]"),
                   "walls[1]: is outside", "start: is required, as the middle tile 5,5 is a wall");
    assert_refused(TOWN_WITH("'walls': [{'x': 1, 'y': 1}], 'start': {'x': 1, 'y': 1}, 'portals':"
                             "[{'to': 'town', 'x': -1, 'y': 0, 'arrival': {'x': 1, 'y': 1}}]"),
                   "start: is covered by walls", "portals[0].arrival: is in a wall",
                   "portals[0]: is outside");
    assert_refused(TOWN_WITH("'origin': [524280, 0]"), "maps.town: must lie within");
}

TEST(one_mistake_is_one_problem)
{
    assert_refused("{'maps': {'a': {'kind': 'town', 'width': 1.5, 'height': 9,"
                   "'start': {'x': 5, 'y': 5}, 'portals': [{'to': 'a', 'x': 5, 'y': 5}]}}}",
                   "maps.a.width: must be a whole number from 1 to 65536, not 1.5");
    assert_refused("{'maps': {'a': {'kind': 'cave', 'width': 1, 'height': 1, 'keep': true}}}",
                   "maps.a.kind: must be \"town\", \"private\" or \"open\", not \"cave\"");
    assert_refused("{'maps': {'a': 7}}", "maps.a: must be an object, not 7");
    assert_refused("{'maps': {'a': null}}", "maps.a: is required");
}

TEST(levels_and_items_must_agree_with_each_other)
{
    assert_refused(TOWN_WITH("'min_level': 9, 'max_level': 8"), "from 9 to 65535, not 8");
    assert_refused(WORLD_WITH("'bag_slots': 1, 'item_types': {'a': {}},"
                              "'starting_items': [{'type': 'a', 'count': 0}, {'type': 'b'}]"),
                   "bag_slots is only 1", "starting_items[0].count", "no item type is called 'b'");
}

TEST(control_characters_are_refused_in_labels_and_escaped_in_messages)
{
    assert_refused(WORLD_WITH("'title': 'a\\nb', 'item_types': {'\\u001b[2J\\u009b': {}, '': {}}"),
                   "title: must be one line", "item_types.\\x1b[2J\\xc2\\x9b: a label must be",
                   "item_types.: a label must be");
}

TEST(walls_cannot_take_unbounded_memory)
{
    assert_refused("{'maps': {'a': {'kind': 'open', 'width': 65536, 'height': 65536,"
                   "'walls': [{'x': 0, 'y': 0, 'width': 65536, 'height': 30000}]}}}",
                   "walls[0]: makes the world's walls touch too many sectors");
}

static void assert_file_refused(const char *text, size_t size, const char *expected)
{
    struct buffer lines = {0};
    assert_null(world_parse("w", text, size, collect_problem, &lines));
    assert_string_equal(lines.bytes, expected);
    buffer_free(&lines);
}

TEST(utf16_and_huge_files_are_named_as_such)
{
    assert_file_refused("\xff\xfe{\0}\0", 6, "w: the file is UTF-16; save it as UTF-8\n");
    assert_file_refused("\0{\0}", 4, "w: the file is UTF-16; save it as UTF-8\n");
    char *huge = memory_new(WORLD_FILE_BYTES_MAX + 1, 1);
    assert_file_refused(huge, WORLD_FILE_BYTES_MAX + 1, "w: the file is over 8 MiB\n");
    free(huge);
}

TEST(a_wrong_folder_is_named)
{
    struct buffer lines = {0};
    assert_null(world_read(SOURCE_DIR "/tests/", collect_problem, &lines));
    assert_null(world_read(SOURCE_DIR "/examples/world/world.json", collect_problem, &lines));
    assert_non_null(strstr((char *)lines.bytes, "/tests/world.json: No such file"));
    assert_non_null(strstr((char *)lines.bytes, "--world"));
    assert_non_null(strstr((char *)lines.bytes, "name the one that holds world.json"));
    buffer_free(&lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_problem_is_reported_with_its_key_path),
        cmocka_unit_test(a_syntax_error_names_its_place_and_the_likely_cause),
        cmocka_unit_test(each_duplicate_key_is_reported_beside_other_problems),
        cmocka_unit_test(an_unknown_key_gets_the_nearest_name),
        cmocka_unit_test(an_unknown_key_with_no_near_name_gets_the_valid_ones),
        cmocka_unit_test(a_dungeon_a_house_and_an_arena_are_told_their_kind),
        cmocka_unit_test(nobody_logs_back_in_to_a_private_map_that_is_not_kept),
        cmocka_unit_test(a_key_must_suit_the_kind),
        cmocka_unit_test(a_group_is_declared_once_and_holds_the_rules_of_its_floors),
        cmocka_unit_test(nobody_starts_in_or_returns_to_a_private_map),
        cmocka_unit_test(places_must_be_on_the_map_and_clear_of_walls),
        cmocka_unit_test(one_mistake_is_one_problem),
        cmocka_unit_test(levels_and_items_must_agree_with_each_other),
        cmocka_unit_test(control_characters_are_refused_in_labels_and_escaped_in_messages),
        cmocka_unit_test(walls_cannot_take_unbounded_memory),
        cmocka_unit_test(utf16_and_huge_files_are_named_as_such),
        cmocka_unit_test(a_wrong_folder_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
