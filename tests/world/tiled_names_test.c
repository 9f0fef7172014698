/* Names that are nearly right, in world.json or in a map, and that would lose something quietly. */
#include "tests/world/map_folder.h"

#define NAMED(for_world, for_a)                                                                    \
    "{'default_map': 'a', 'tiled': {" for_world "}, 'maps': {'b': {'kind': 'town', 'file': "       \
    "'b.tmx'}, 'a': {'kind': 'town', 'file': 'a.tmx', 'tiled': {" for_a "}}}}"
#define CAFE_NFC "caf\xc3\xa9"
#define CAFE_NFD "cafe\xcc\x81"
#define LONG_NAME "a name that is longer than any label may be, and so is never suggested"

static void put_maps(void)
{
    put_file("a.tmx", TMX(2, 1, CSV_LAYER("Wände", 2, 1, "1,0") CSV_LAYER(LONG_NAME, 2, 1, "0,0")));
    put_file("b.tmx", TMX(2, 1,
                          "<objectgroup name='Things'>" OBJECT(
                              "type='block'",
                              PROPERTY("solid", "true") PROPERTY(CAFE_NFD, "1")) "</objectgroup>"));
}

TEST(a_name_that_one_map_has_is_enough_for_the_world)
{
    put_maps();
    assert_non_null(read_folder(
        NAMED("'collision_layers': 'wä*', 'object_layers': 'things', 'collision_property': "
              "'Solid', 'types': {'collision': 'block', 'door': []}",
              "")));
    said((const char *const[]){NULL});
}

TEST(a_name_that_no_map_has_gets_one_warning_with_the_nearest)
{
    put_maps();
    assert_non_null(read_folder(NAMED(
        "'collision_layers': ['Wande'], 'object_layers': ['*', '*thongs*'], 'collision_property': "
        "'sollid', 'types': {'door': 'gate'}, 'properties': {'open': '" CAFE_NFC "'}",
        "")));
    assert_said("tiled.collision_layers[0]: no tile layer in any map matches 'Wande'; did you mean "
                "'Wände'?",
                "no property in any map matches 'sollid'; did you mean 'solid'?",
                "no object layer in any map matches '*thongs*'; did you mean 'Things'?",
                "tiled.types.door: no object type in any map matches 'gate'",
                "did you mean '" CAFE_NFD "'? The two look the same");
}

TEST(a_maps_own_name_is_sought_in_its_own_file)
{
    put_maps();
    assert_non_null(read_folder(NAMED("", "'object_layers': 'Things'")));
    assert_said("maps.a.tiled.object_layers: no object layer in this map matches 'Things'");
}

TEST(no_name_is_missed_while_a_file_cannot_be_read)
{
    put_file("a.tmx", TMX(1, 1, ""));
    assert_null(read_folder(NAMED("'object_layers': 'Things'", "")));
    assert_said("cannot read b.tmx");
}

TEST(a_type_that_is_one_slip_from_a_known_one_and_an_untyped_start_are_warnings)
{
    put_file("map", TMX(1, 1,
                        OBJECTS("<object type='strat'/><object type='strat'/>"
                                "<object type='Dor'/><object type='spawns'/><object type='portel'/>"
                                "<object type='stair'/><object type='npc' name='start'/>"
                                "<object name='Start'/><object name='tree'/>")));
    assert_true(survey_file("map"));
    assert_said("'strat' are skipped; did you mean 'start'?", "did you mean 'door'?",
                "did you mean 'spawn'?", "did you mean 'portal'?",
                "has no type, so it is skipped; give it the type 'start'");
    json_t *skipped = folder.survey.source.drawn.census.lists[CENSUS_SKIPPED_TYPES];
    assert_int_equal(json_integer_value(json_object_get(skipped, "strat")), 2);
}

TEST(a_label_that_differs_only_in_normalisation_is_said_to)
{
    assert_refused("{'default_map': '" CAFE_NFD "', 'maps': {'cafe': {" TOWN "}, '" CAFE_NFC
                   "': {" TOWN "}}}",
                   "did you mean '" CAFE_NFC "'? The two look the same, but differ in Unicode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MAP_TEST(a_name_that_one_map_has_is_enough_for_the_world),
        MAP_TEST(a_name_that_no_map_has_gets_one_warning_with_the_nearest),
        MAP_TEST(a_maps_own_name_is_sought_in_its_own_file),
        MAP_TEST(no_name_is_missed_while_a_file_cannot_be_read),
        MAP_TEST(a_type_that_is_one_slip_from_a_known_one_and_an_untyped_start_are_warnings),
        MAP_TEST(a_label_that_differs_only_in_normalisation_is_said_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
