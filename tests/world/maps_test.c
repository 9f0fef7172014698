/* Maps in a world: what is drawn in their files, and what world.json adds. */
#include "tests/world/map_folder.h"

#define CREATURES "'creatures': {'wolf': {}, '1004': {}}"
#define DRAWN(keys)                                                                                \
    "{" CREATURES ", 'maps': {'town': {'kind': 'town', 'file': 'maps/a.tmx'" keys "}}}"
#define WRITTEN(keys) "{" CREATURES ", 'maps': {'town': {" TOWN ", " keys "}}}"
#define WARP(attributes, to, x, y)                                                                 \
    OBJECT("type='warp' " attributes,                                                              \
           PROPERTY("dest_map", to) PROPERTY("dest_x", #x) PROPERTY("dest_y", #y))
#define WALL(attributes) "<object type='collision' " attributes "/>"

static const struct map *town_of(const char *json)
{
    const struct world *world = read_folder(json);
    if (!world) fail_msg("%s", folder.lines.bytes);
    return world_map(world, "town");
}

static void assert_at(struct position at, int32_t x, int32_t y)
{
    assert_int_equal(position_tile(at).x, x);
    assert_int_equal(position_tile(at).y, y);
}

TEST(a_plain_map_has_no_light_of_its_own_and_revives_its_dead)
{
    const struct map *town = town_of(WRITTEN("'title': 'Plain'"));
    assert_int_equal(town->light, LIGHT_NONE);
    assert_false(town->pvp);
    assert_ptr_equal(town->revival_map, town);

    town = town_of("{'maps': {'crypt': {" PRIVATE "}, 'town': {" TOWN
                   ", 'light': 0, 'pvp': true, 'revival_map': 'crypt'}}}");
    assert_int_equal(town->light, 0);
    assert_true(town->pvp);
    assert_string_equal(town->revival_map->label, "crypt");
}

TEST(spawns_regions_and_doors_can_be_written)
{
    const struct map *town = town_of(
        WRITTEN("'spawns': [{'creature': 'wolf', 'x': 8, 'y': 1, 'width': 5, 'count': 3}, "
                "{'creature': 'wolf', 'x': 0, 'y': 0, 'respawn_seconds': 'never'}, {'creature': "
                "'wolf', 'x': 0, 'y': 0, 'respawn_seconds': 0.25}],"
                "'regions': [{'name': 'inn', 'x': 1, 'y': 1, 'parent': 'all', 'priority': -1, "
                "'light': 9}, {'name': 'all', 'x': 0, 'y': 0, 'width': 10, 'height': 10}],"
                "'doors': [{'name': 'gate', 'x': 2, 'y': 3, 'height': 2}, {'name': 'arch', 'x': 0, "
                "'y': 0, 'open': true}]"));
    const struct spawner *spawners = town->spawners.all.items;
    assert_string_equal(spawners[0].type->label, "wolf");
    assert_true(rect_equal(spawners[0].tiles, (struct rect){8, 1, 10, 2}));
    assert_int_equal(spawners[0].respawn_ms, 30000);
    assert_int_equal(spawners[1].respawn_ms, RESPAWN_NEVER);
    assert_int_equal(spawners[2].respawn_ms, 250);
    assert_int_equal(town->spawners.dens.count, 5);

    const struct region *inn = regions_find(&town->regions, "inn");
    assert_int_equal(inn->light, 9);
    assert_ptr_equal(regions_at(&town->regions, (struct cell){1, 1}), inn->parent);
    assert_int_equal(inn->parent->priority, 0);

    assert_true(rect_equal(town->doors.items[0].tiles, (struct rect){2, 3, 3, 5}));
    assert_false(town->doors.items[0].open);
    assert_true(town->doors.items[1].open);
}

TEST(what_is_written_wrongly_is_all_listed)
{
    assert_null(
        read_folder(WRITTEN("'light': 256, 'tiled': {}, 'walls': [{'x': 0, 'y': 0}],"
                            "'doors': [{'name': 'a', 'x': 1, 'y': 1}, {'name': 'a', 'x': 2, 'y': "
                            "2}, {'name': '', 'x': 1, 'y': 1}, {'name': 'b', 'x': 10, 'y': 0}],"
                            "'regions': [{'x': 0, 'y': 0}],"
                            "'spawns': [{'creature': 'wolff', 'x': 1, 'y': 1}, {'creature': "
                            "'wolf', 'x': 0, 'y': 0}, {'creature': 'wolf', 'x': 1, 'y': 1}, "
                            "{'creature': 'wolf', 'x': 1, 'y': 1, 'count': 1048576}]")));
    assert_said(
        "light: must be a whole number from 0 to 255", "tiled: means nothing without \"file\"",
        "doors[1]: the map has another door called 'a'", "doors[2].name: must be 1 to 63 bytes",
        "doors[3]: is outside the map", "regions[0].name: is required",
        "spawns[0].creature: no creature type is called 'wolff'; did you mean 'wolf'?",
        "spawns[1]: is covered by walls", "spawns[3]: takes the map past 1048576 creatures");
}

TEST(what_is_written_adds_to_what_is_drawn)
{
    put_file(
        "maps/a.tmx",
        TMX(4, 1,
            CSV_LAYER("collision", 4, 1, "1,0,0,0") OBJECTS(
                "<object type='start' x='10'/><object type='spawn' name='wolf' x='10'/>" OBJECT(
                    "type='door' name='gate' x='20'", PROPERTY("open", "true"))
                    WARP("x='10'", "town", 2, 0))));
    assert_at(town_of(DRAWN(""))->safe_start, 1, 0);

    const struct map *town = town_of(
        DRAWN(", 'start': {'x': 2, 'y': 0}, 'walls': [{'x': 3, 'y': 0}], 'portals': [{'to': "
              "'town', 'x': 2, 'y': 0}], 'spawns': [{'creature': '1004', 'x': 2, 'y': 0}]"));
    assert_said(NULL);
    assert_walls(town, "#..#");
    assert_at(town->safe_start, 2, 0);
    assert_int_equal(town->portal_count, 2);
    assert_string_equal(town->spawners.all.items[0].type->label, "wolf");
    assert_string_equal(town->spawners.all.items[1].type->label, "1004");
    assert_true(town->doors.items[0].open);
}

TEST(without_a_start_players_appear_on_the_open_tile_nearest_the_middle)
{
    /* The corner 1,1 is in a nearer square around the middle than 4,8, but further away. */
    put_file("maps/a.tmx",
             TMX(9, 9,
                 OBJECTS(WALL("width='90' height='10'") WALL("x='20' y='10' width='70' height='70'")
                             WALL("y='20' width='20' height='60'"))));
    assert_at(town_of(DRAWN(""))->safe_start, 4, 8);
    assert_null(read_folder(DRAWN(", 'walls': [{'x': 0, 'y': 0, 'width': 9, 'height': 9}]")));
    assert_said("maps.town: needs a start");
}

TEST(a_drawn_portal_can_be_used_from_a_tile_beyond_its_rectangle)
{
    put_file("maps/a.tmx",
             TMX(20, 20, OBJECTS(WARP("x='20' y='40' width='60' height='80'", "town", 1, 2))));
    const struct portal *portal = town_of(DRAWN(""))->portals;
    assert_true(position_equal(portal->at, (struct position){5 * TILE_UNITS, 8 * TILE_UNITS, 0}));
    assert_int_equal(portal->radius_units, 6 * TILE_UNITS);
    assert_true(rect_equal(portal->tiles, (struct rect){1, 3, 9, 13}));
    assert_true(portal->has_arrival);
    assert_at(portal->arrival, 1, 2);
}

TEST(an_arrival_or_a_spawn_in_a_wall_is_a_warning_and_moves)
{
    put_file("maps/a.tmx",
             TMX(20, 1,
                 OBJECTS(WALL("width='90' height='10'") WARP("id='1'", "town", 7, 0)
                             WARP("", "town", 0, 0)
                                 WARP("", "town", 99, 0) "<object type='spawn' name='wolf'/>")));
    const struct map *town = town_of(DRAWN(""));
    assert_said("is covered by walls, so its creatures appear at 9,0",
                "warning: maps/a.tmx:2: object 1: its arrival 7,0 is in a wall of the map 'town'",
                "come out in its start",
                "99,0 is outside the map 'town', so players come out in its start");
    assert_at(town->portals[0].arrival, 9, 0);
    assert_false(town->portals[1].has_arrival);
    assert_false(town->portals[2].has_arrival);
    assert_int_equal(town->spawners.dens.items[0].tile.x, 9);
}

#define WITH_CAVES(other)                                                                          \
    "{'maps': {'town': {'kind': 'town', 'file': 'maps/a.tmx'}, 'cave': {'kind': 'private', "       \
    "'file': './deep/b.tmx'}, 'pit': {" other "}}}"

TEST(a_portal_names_its_map_by_label_or_by_file)
{
    put_file("deep/b.tmx", TMX(1, 1, ""));
    put_file("maps/a.tmx", TMX(1, 1,
                               OBJECTS(WARP("", "cave", 0, 0) WARP("", "../deep/b.tmx", 0, 0)
                                           WARP("", "old/cave.tmj", 0, 0) WARP("", "b", 0, 0))));
    const struct map *town = town_of(WITH_CAVES(PRIVATE));
    assert_int_equal(town->portal_count, 4);
    for (size_t i = 0; i < 4; i++) assert_string_equal(town->portals[i].to->label, "cave");

    put_file("maps/b.tmx", TMX(1, 1, OBJECTS(WARP("", "caev", 0, 0))));
    assert_null(read_folder(WITH_CAVES("'kind': 'private', 'file': 'maps/b.tmx'")));
    assert_said("dest_map: no map is called 'caev'; did you mean 'cave'?",
                "several maps have a file called 'b'");
}

#define RENAMED(keys)                                                                              \
    "{" CREATURES                                                                                  \
    ", 'tiled': {'collision_layers': ['walls', 'water'], 'walkable': [1], 'types': {'spawn': "     \
    "'mob', 'portal': []}, 'properties': {'creature': 'mob_id', 'count': 'many', 'respawn_ms': "   \
    "'delay'}}, 'maps': {'town': {'kind': 'town', 'file': 'maps/a.tmx'" keys "}}}"

TEST(a_world_has_its_own_names_and_a_map_may_override_them)
{
    put_file(
        "maps/a.tmx",
        TMX(4, 1,
            CSV_LAYER("Water", 4, 1, "1,2,0,0") CSV_LAYER("collision", 4, 1, "0,0,1,0")
                OBJECTS("<object type='warp'/><object type='spawn'/>" OBJECT(
                    "type='mob' name='Turtle' x='30'",
                    PROPERTY("mob_id", "1004") PROPERTY("many", "2") PROPERTY("delay", "1500")))));
    const struct map *town = town_of(RENAMED(""));
    assert_walls(town, "#...");
    assert_int_equal(town->portal_count, 0);
    assert_int_equal(town->spawners.all.count, 1);
    assert_string_equal(town->spawners.all.items[0].type->label, "1004");
    assert_int_equal(town->spawners.all.items[0].count, 2);
    assert_int_equal(town->spawners.all.items[0].respawn_ms, 1500);

    town = town_of(RENAMED(", 'tiled': {'walkable': [0], 'object_layers': 'server*'}"));
    assert_walls(town, ".#..");
    assert_int_equal(town->spawners.all.count, 0);
}

TEST(a_file_that_cannot_be_read_is_one_problem)
{
    assert_null(read_folder(
        DRAWN(", 'start': {'x': 1, 'y': 1}, 'spawns': [{'creature': 'wolf', 'x': 1, 'y': 1}]")));
    assert_said("maps.town.file: cannot read maps/a.tmx: No such file");
    put_file("maps/a.tmx", TMX(1, 1, ""));
    assert_null(read_folder(DRAWN(", 'width': 1")));
    assert_said("maps.town.width: cannot go with \"file\"");
    assert_null(read_folder("{'maps': {'a': {'kind': 'town', 'file': '/a.tmx'}}}"));
    assert_said("must be a path from the world's folder");
}

TEST(a_world_from_text_is_shown_no_files)
{
    put_file("maps/a.tmx", TMX(1, 1, ""));
    assert_refused(DRAWN(""), "maps.town.file: cannot be read, as this world has no folder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MAP_TEST(a_plain_map_has_no_light_of_its_own_and_revives_its_dead),
        MAP_TEST(spawns_regions_and_doors_can_be_written),
        MAP_TEST(what_is_written_wrongly_is_all_listed),
        MAP_TEST(what_is_written_adds_to_what_is_drawn),
        MAP_TEST(without_a_start_players_appear_on_the_open_tile_nearest_the_middle),
        MAP_TEST(a_drawn_portal_can_be_used_from_a_tile_beyond_its_rectangle),
        MAP_TEST(an_arrival_or_a_spawn_in_a_wall_is_a_warning_and_moves),
        MAP_TEST(a_portal_names_its_map_by_label_or_by_file),
        MAP_TEST(a_world_has_its_own_names_and_a_map_may_override_them),
        MAP_TEST(a_file_that_cannot_be_read_is_one_problem),
        MAP_TEST(a_world_from_text_is_shown_no_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
