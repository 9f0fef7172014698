/* Cutting an open map into zones. */
#include "tests/world/reading.h"

/* 20 sectors by 16. */
#define FIELD "'kind': 'open', 'width': 640, 'height': 512"
#define CUT(map, zones) "{'maps': {'a': {" map ", 'zones': " zones "}}}"
#define REACHING(reach, zones)                                                                     \
    "{'reach': " reach ", 'maps': {'a': {" FIELD ", 'zones': " zones "}}}"

static void assert_cut(const char *json, uint16_t columns, uint16_t rows)
{
    struct world *world = accepted(json);
    struct cut cut = world_map(world, "a")->cut;
    world_free(world);
    assert_int_equal(cut.columns, columns);
    assert_int_equal(cut.rows, rows);
}

TEST(columns_and_rows_are_one_unless_given)
{
    assert_cut(CUT(FIELD, "{'columns': 3, 'rows': 2}"), 3, 2);
    assert_cut(CUT(FIELD, "{'columns': 20}"), 20, 1);
    assert_cut(CUT(FIELD, "{'rows': 16}"), 1, 16);
}

TEST(a_map_of_one_zone_is_whole)
{
    assert_cut(CUT(FIELD, "null"), 0, 0);
    assert_cut(CUT(FIELD, "{'columns': 1, 'rows': 1}"), 0, 0);
}

TEST(a_cut_is_an_object_of_two_whole_numbers)
{
    assert_refused(CUT(FIELD, "4"), "maps.a.zones: must be an object such as {\"columns\": 2");
    assert_refused(CUT(FIELD, "{}"), "maps.a.zones: must be an object such as");
    assert_refused(CUT(FIELD, "{'colums': 2}"), "unknown key; did you mean 'columns'?");
    assert_refused(CUT(FIELD, "{'cols': 2}"), "unknown key; did you mean 'columns'?");
    assert_refused(CUT(FIELD, "{'columns': 0, 'rows': 1.5}"),
                   "zones.columns: must be a whole number from 1 to 256",
                   "zones.rows: must be a whole number from 1 to 256");
    assert_refused(CUT(FIELD, "{'rows': 65538}"), "must be a whole number from 1 to 256");
}

TEST(a_zone_is_at_least_a_sector)
{
    assert_refused(CUT(FIELD, "{'columns': 21}"),
                   "zones.columns: is 21, but the map is only 20 sectors of 32 tiles wide");
    assert_refused(CUT(FIELD, "{'rows': 17}"),
                   "zones.rows: is 17, but the map is only 16 sectors of 32 tiles high");
    assert_refused(CUT(OPEN, "{'columns': 2}"), "only 1 sector of 32 tiles wide");
    assert_cut(CUT(OPEN ", 'origin': [-1, -9]", "{'columns': 2, 'rows': 2}"), 2, 2);
}

TEST(a_map_has_at_most_256_zones)
{
    assert_cut(CUT(FIELD, "{'columns': 16, 'rows': 16}"), 16, 16);
    assert_refused(CUT(FIELD, "{'columns': 20, 'rows': 13}"),
                   "maps.a.zones: makes 260 zones, and a map has at most 256");
}

TEST(only_an_open_map_is_cut)
{
    assert_refused(TOWN_WITH("'zones': {'rows': 1}"),
                   "maps.town.zones: only an open map can be cut");
    assert_refused("{'maps': {'town': {" TOWN "}, 'a': {" PRIVATE ", 'zones': {'rows': 1}}}}",
                   "maps.a.zones: only an open map can be cut");
}

TEST(a_cut_needs_a_short_reach)
{
    assert_cut(REACHING("24", "{'columns': 2}"), 2, 1);
    assert_cut(REACHING("25", "{'columns': 1}"), 0, 0);
    assert_refused(REACHING("24.01", "{'columns': 2}"),
                   "maps.a.zones: needs a world whose \"reach\" is at most 24");
}

TEST(a_faulty_size_or_kind_is_not_blamed_on_the_cut_too)
{
    assert_refused(CUT("'kind': 'open', 'width': 0, 'height': 64", "{'columns': 2}"),
                   "maps.a.width: must be");
    assert_refused(CUT("'kind': 'opne', 'width': 64, 'height': 64", "{'columns': 2}"),
                   "maps.a.kind: ");
}

static void assert_even(int32_t part, int32_t whole, int32_t parts)
{
    assert_in_range(part, whole / parts, (whole + parts - 1) / parts);
}

/* No sector can be in two zones, since each names the one that it is in. */
static void assert_tiles(struct cut cut, struct rect sectors)
{
    int32_t width = sectors.right - sectors.left, height = sectors.bottom - sectors.top;
    int32_t covered = 0;
    for (uint32_t zone = 0; zone < cut_zones(cut); zone++) {
        struct rect home = cut_rect(cut, sectors, zone);
        assert_true(rect_equal(rect_clip(home, sectors), home));
        assert_even(home.right - home.left, width, cut.columns);
        assert_even(home.bottom - home.top, height, cut.rows);
        RECT_EACH (sector, home) {
            assert_int_equal(cut_zone_at(cut, sectors, sector), zone);
            covered++;
        }
    }
    assert_int_equal(covered, width * height);
}

TEST(zones_tile_the_map_evenly_wherever_it_lies)
{
    static const struct rect maps[] = {
        {0, 0, 13, 7}, {-5, -3, 6, 9}, {-40, -17, -24, -1}, {16370, -16384, 16384, -16379}};
    for (const struct rect *map = maps; map < maps + COUNT_OF(maps); map++)
        for (int32_t columns = 1; columns <= map->right - map->left; columns++)
            for (int32_t rows = 1; rows <= map->bottom - map->top; rows++)
                assert_tiles((struct cut){(uint16_t)columns, (uint16_t)rows}, *map);
}

TEST(the_widest_map_is_tiled_too)
{
    int32_t limit = TILES_LIMIT / SECTOR_TILES;
    assert_tiles((struct cut){ZONES_MAX - 1, 1}, (struct rect){-limit, -1, limit, 0});
}

TEST(zones_are_numbered_row_by_row_and_reach_past_the_edges)
{
    struct cut cut = {3, 2};
    struct rect sectors = {-3, -2, 3, 2};
    assert_true(rect_equal(cut_rect(cut, sectors, 1), (struct rect){-1, -2, 1, 0}));
    assert_int_equal(cut_zone_at(cut, sectors, (struct cell){-99, -99}), 0);
    assert_int_equal(cut_zone_at(cut, sectors, (struct cell){3, -3}), 2);
    assert_int_equal(cut_zone_at(cut, sectors, (struct cell){-4, 2}), 3);
    assert_int_equal(cut_zone_at((struct cut){0}, sectors, (struct cell){2, 1}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_and_rows_are_one_unless_given),
        cmocka_unit_test(a_map_of_one_zone_is_whole),
        cmocka_unit_test(a_cut_is_an_object_of_two_whole_numbers),
        cmocka_unit_test(a_zone_is_at_least_a_sector),
        cmocka_unit_test(a_map_has_at_most_256_zones),
        cmocka_unit_test(only_an_open_map_is_cut),
        cmocka_unit_test(a_cut_needs_a_short_reach),
        cmocka_unit_test(a_faulty_size_or_kind_is_not_blamed_on_the_cut_too),
        cmocka_unit_test(zones_tile_the_map_evenly_wherever_it_lies),
        cmocka_unit_test(the_widest_map_is_tiled_too),
        cmocka_unit_test(zones_are_numbered_row_by_row_and_reach_past_the_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
