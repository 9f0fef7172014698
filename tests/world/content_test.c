/* What a valid world.json means. */
#include <stdio.h>

#include "tests/world/reading.h"

TEST(a_kind_and_a_size_make_a_world)
{
    struct world *world = accepted("{'maps': {'town': {" TOWN "}}}");
    const struct map *town = world_map(world, "town");
    assert_ptr_equal(world->default_map, town);
    assert_int_equal(world->walk_units_per_s, 10 * TILE_UNITS);
    assert_int_equal(world->reach_units, 2 * TILE_UNITS);
    assert_int_equal(world->bag_slots, 40);
    assert_int_equal(world->starting_level, 1);
    assert_string_equal(town->title, "town");
    assert_true(rect_equal(town->start, (struct rect){5, 5, 6, 6}));
    assert_int_equal(town->level_min, 1);
    assert_int_equal(town->level_max, 65535);
    assert_true(town->view_radius == VIEW_RADIUS_DEFAULT);
    world_free(world);
}

TEST(each_kind_has_its_own_defaults)
{
    struct world *world = accepted("{'default_map': 'town', 'maps': {'town': {" TOWN "},"
                                   "'field': {" OPEN "}, 'cave': {" PRIVATE "},"
                                   "'house': {" PRIVATE ", 'keep': true}}}");
    const struct map *town = world_map(world, "town"), *field = world_map(world, "field");
    const struct map *cave = world_map(world, "cave"), *house = world_map(world, "house");
    assert_int_equal(town->group->max_players, 30);
    assert_int_equal(cave->group->max_players, 5);
    assert_int_equal(field->group->max_players, 65536);
    assert_int_equal(cave->group->expiry_s, 900);
    assert_true(town->group->standing && field->group->standing && !cave->group->standing);
    assert_true(town->login == LOGIN_AT_LAST && house->login == LOGIN_AT_LAST);
    assert_int_equal(cave->login, LOGIN_AT_RETURN_MAP);
    assert_ptr_equal(cave->return_map, town);
    world_free(world);
}

TEST(floors_share_their_group_and_other_maps_have_their_own)
{
    struct world *world = accepted("{'groups': {'z': {'max_players': 3, 'resettable': true}},"
                                   "'maps': {'z': {" PRIVATE ", 'group': 'z'}, 'town': {" TOWN "},"
                                   "'b2': {" PRIVATE ", 'group': 'z'}}}");
    const struct group *group = world_group(world, "z");
    assert_int_equal(world->group_count, 2);
    assert_true(group->kind == MAP_PRIVATE && group->max_players == 3 && group->resettable);
    assert_ptr_equal(world_map(world, "z")->group, group);
    assert_ptr_equal(world_map(world, "b2")->group, group);
    assert_ptr_equal(world_map(world, "town")->group, world_group(world, "town"));
    world_free(world);
}

TEST(a_point_is_the_centre_of_its_tile_even_below_zero)
{
    struct world *world = accepted(TOWN_WITH(
        "'origin': [-5, -5], 'portals': [{'to': 'town', 'x': -1, 'y': 2, 'z': -0.5, 'radius': 1.5,"
        "'arrival': {'x': -1, 'y': 2, 'z': 3}}]"));
    const struct portal *portal = world->maps->portals;
    assert_true(rect_equal(world->maps->terrain.bounds, (struct rect){-5, -5, 5, 5}));
    assert_true(position_equal(portal->at, (struct position){-512, 2560, -512}));
    assert_true(position_equal(portal->arrival, (struct position){-512, 2560, 3072}));
    assert_true(portal->has_arrival && portal->to == world->maps);
    assert_int_equal(portal->radius_units, 1536);
    assert_true(rect_equal(portal->tiles, (struct rect){-2, 1, 2, 5}));
    world_free(world);
}

TEST(the_safe_start_avoids_walls)
{
    struct world *world = accepted(TOWN_WITH("'start': {'x': 0, 'y': 0, 'z': 1, 'width': 4},"
                                             "'walls': [{'x': -9, 'y': 0, 'width': 12}]"));
    assert_true(terrain_blocked(&world->maps->terrain, (struct cell){2, 0}));
    assert_true(position_equal(world->maps->safe_start, tile_centre((struct cell){3, 0}, 1024)));
    world_free(world);
}

TEST(the_largest_map_fits_the_corner_of_space)
{
    world_free(accepted("{'maps': {'m': {'kind': 'open', 'width': 65536, 'height': 65536,"
                        "'origin': [458752, -524288]}}}"));
}

TEST(starting_items_point_at_their_types)
{
    struct world *world =
        accepted(WORLD_WITH("'item_types': {'b': {}, 'a': {}},"
                            "'starting_items': [{'type': 'b', 'count': 3}, {'type': 'a'}]"));
    assert_int_equal(world->starting_item_count, 2);
    assert_ptr_equal(world->starting_items[0].type, world_item_type(world, "b"));
    assert_int_equal(world->starting_items[0].count, 3);
    assert_int_equal(world->starting_items[1].count, 1);
    world_free(world);
}

TEST(what_editors_and_exporters_write_is_understood)
{
    struct world *world = accepted("\xef\xbb\xbf{'maps': {\r\n'Höhle 1': {'kind': 'Town',\r\n"
                                   "'width': 128.0, 'height': '64', 'standing': 'false',"
                                   "'title': null}}}\r\n");
    const struct map *map = world_map(world, "Höhle 1");
    assert_true(rect_equal(map->terrain.bounds, (struct rect){0, 0, 128, 64}));
    assert_false(map->group->standing);
    world_free(world);
}

TEST(the_studio_may_add_keys_anywhere)
{
    struct world *world =
        accepted("{'$schema': 1, 'maps': {'$comment': '', 'town': {" TOWN ", 'x_music': []}}}");
    assert_int_equal(world->map_count, 1);
    world_free(world);
}

static void fail_on_problem(void *context, const char *problem)
{
    (void)context;
    fail_msg("%s", problem);
}

TEST(the_sample_reads_without_a_warning)
{
    struct world *world = world_read(SOURCE_DIR "/examples/world", fail_on_problem, NULL);
    assert_non_null(world);
    assert_string_equal(world->default_map->label, "town");
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kind_and_a_size_make_a_world),
        cmocka_unit_test(each_kind_has_its_own_defaults),
        cmocka_unit_test(floors_share_their_group_and_other_maps_have_their_own),
        cmocka_unit_test(a_point_is_the_centre_of_its_tile_even_below_zero),
        cmocka_unit_test(the_safe_start_avoids_walls),
        cmocka_unit_test(the_largest_map_fits_the_corner_of_space),
        cmocka_unit_test(starting_items_point_at_their_types),
        cmocka_unit_test(what_editors_and_exporters_write_is_understood),
        cmocka_unit_test(the_studio_may_add_keys_anywhere),
        cmocka_unit_test(the_sample_reads_without_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
