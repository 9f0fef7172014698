/* What `worldring check` warns of in a world that loads. */
#include "storage/world_advice.h"
#include "tests/world/map_folder.h"

static void advise(const char *json)
{
    const struct world *world = read_folder(json);
    assert_said(NULL);
    world_advise(world, ".", collect_problem, &folder.lines);
}

#define GATED(gate)                                                                                \
    "{'creatures': {'wolf': {}}, 'maps': {'town': {" TOWN ", 'doors': [{'name': 'gate', " gate     \
    "}], 'start': {'x': 0, 'y': 1, 'width': 2}, 'spawns': [{'creature': 'wolf', 'x': 2, 'y': 1}]," \
    " 'portals': [{'to': 'town', 'x': 9, 'y': 9, 'arrival': {'x': 3, 'y': 1}}, "                   \
    "{'to': 'town', 'x': 8, 'y': 8}]}}}"

TEST(a_start_a_spawn_or_an_arrival_under_a_shut_door_is_a_warning)
{
    advise(GATED("'x': 1, 'y': 1, 'width': 3"));
    assert_said("world.json: maps.town: the start at 1,1 is under the shut door 'gate'",
                "a spawn at 2,1 is under", "a portal's arrival at 3,1 is under");
    advise(GATED("'x': 1, 'y': 1, 'width': 3, 'open': true"));
    assert_said(NULL);
    advise(GATED("'x': 0, 'y': 0, 'width': 9"));
    assert_said(NULL);
}

#define TO(label) ", 'portals': [{'to': '" label "', 'x': 0, 'y': 0}]"

static const char islands[] =
    "{'default_map': 'town', 'maps': {"
    "'town': {" TOWN TO("cave") "},"
                                "'cave': {" PRIVATE
                                ", 'revival_map': 'tomb', 'return_map': 'camp'},"
                                "'tomb': {" TOWN "}, 'camp': {" TOWN "},"
                                "'isle': {" TOWN TO("reef") "}, 'reef': {" TOWN TO("isle") "}}}";

TEST(a_map_that_players_cannot_get_to_is_a_warning)
{
    advise(islands);
    assert_said("maps.isle: no portal, revival or return leads here from 'town'", "maps.reef");
}

TEST(a_map_that_a_script_names_counts_as_reached)
{
    put_file("scripts/ferry.lua", "-- A 5' boat.\nfunction sail(who) who:teleport('isle') end");
    advise(islands);
    assert_said(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MAP_TEST(a_start_a_spawn_or_an_arrival_under_a_shut_door_is_a_warning),
        MAP_TEST(a_map_that_players_cannot_get_to_is_a_warning),
        MAP_TEST(a_map_that_a_script_names_counts_as_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
