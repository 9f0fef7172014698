/* worldring inspect, whose JSON fields and exit statuses scripts rely on. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/server/server.h"

static const char tmx[] = SOURCE_DIR "/tests/server/maps/isle.tmx";
static const char tmj[] = SOURCE_DIR "/tests/server/maps/isle.tmj";

TEST(twin_maps_print_the_same_json)
{
    const char *expected =
        "{\"width\": 4, \"height\": 2, \"origin\": [-2, 0], \"blocked\": 3, \"spawns\": 1, "
        "\"portals\": [{\"to\": \"cave\", \"x\": 21, \"y\": 28}, "
        "{\"to\": \"Forêt\", \"x\": null, \"y\": null}], "
        "\"regions\": [{\"name\": \"Café\", \"priority\": 2, \"parent\": null, \"tiles\": 2}], "
        "\"doors\": [{\"name\": \"gate\", \"x\": 0, \"y\": 1, \"width\": 1, \"height\": 1, "
        "\"open\": false}], "
        "\"at\": [{\"x\": -1, \"y\": 0, \"sector\": [-1, 0], \"blocked\": false, \"region\": "
        "\"Café\"}, "
        "{\"x\": 32, \"y\": 0, \"sector\": [1, 0], \"blocked\": true, \"region\": null}], "
        "\"tile_layers\": [{\"name\": \"Ground\", \"count\": 1, \"collision\": false}, "
        "{\"name\": \"Collision\", \"count\": 1, \"collision\": true}], \"skipped_types\": []}\n";
    for (const char *const *map = WORDS(tmx, tmj); *map; map++)
        assert_string_equal(run_expecting(0, WORDS("inspect", *map, "--walkable", "0,4", "--at",
                                                   "-1,0", "--at=32,0", "--json")),
                            expected);
}

TEST(the_collision_options_replace_the_defaults)
{
    assert_non_null(strstr(run_expecting(0, WORDS("inspect", tmx)), "\nblocked  5\n"));
    assert_non_null(strstr(run_expecting(0, WORDS("inspect", "--collision-layer", "GR*", tmx)),
                           "\nblocked  8\n"));
    assert_non_null(strstr(run_expecting(0, WORDS("inspect", tmx, "--collision-property", "wet")),
                           "\nblocked  4\n"));
}

TEST(a_world_lends_its_names_and_those_of_the_map)
{
    char link[PATH_BYTES * 2];
    server_write_world("{'tiled': {'walkable': [0], 'types': {'spawn': []}}, 'maps': {'a': "
                       "{'file': 'a.tmx', 'tiled': {'collision_property': []}}}}");
    snprintf(link, sizeof link, "%s/a.tmx", server.world);
    assert_int_equal(symlink(tmx, link), 0);
    assert_non_null(strstr(run_expecting(0, WORDS("inspect", tmj, "--world", server.world)),
                           "\nblocked  4\nspawns   0\n"));
    assert_non_null(
        strstr(run_expecting(0, WORDS("inspect", tmx, "--world", server.world)), "\nblocked  3\n"));
    assert_non_null(strstr(
        run_expecting(0, WORDS("inspect", tmx, "--walkable", "1,2,4", "--world", server.world)),
        "\nblocked  1\n"));
    run_expecting(1, WORDS("inspect", tmx, "--world", SOURCE_DIR));
}

TEST(a_bad_map_exits_with_one_and_wrong_usage_with_two)
{
    assert_string_equal(run_expecting(1, WORDS("inspect", SOURCE_DIR "/LICENSE", "--json")), "");
    assert_non_null(strstr(stream_text(&server.other.err), "LICENSE: is not a Tiled file"));

    const char *const *const mistakes[] = {
        WORDS("inspect"),
        WORDS("inspect", tmx, tmj),
        WORDS("inspect", tmx, "--dance"),
        WORDS("inspect", tmx, "--at", "1"),
        WORDS("inspect", tmx, "--at", "1,2,3"),
        WORDS("inspect", tmx, "--walkable", "1,-1"),
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_string_equal(run_expecting(2, mistakes[i]), "");
}

TEST(layers_and_skipped_types_are_listed)
{
    server_write_world("{'tiled': {'types': {'portal': []}}}");
    assert_non_null(strstr(run_expecting(0, WORDS("inspect", tmx, "--world", server.world)),
                           "\nlayer    Ground\nlayer    Collision: collision\n"
                           "skipped  1 of type warp\nskipped  1 of type portal\n"));
    assert_non_null(
        strstr(run_expecting(0, WORDS("inspect", tmj, "--world", server.world, "--json")),
               "\"skipped_types\": [{\"type\": \"warp\", \"count\": 1}, {"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(twin_maps_print_the_same_json),
        SERVER_TEST(the_collision_options_replace_the_defaults),
        SERVER_TEST(a_world_lends_its_names_and_those_of_the_map),
        SERVER_TEST(a_bad_map_exits_with_one_and_wrong_usage_with_two),
        SERVER_TEST(layers_and_skipped_types_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
