/* Which region a tile is in, and how regions descend from each other. */
#include "core/world/region.h"

#include "core/base/random.h"
#include "tests/support/test.h"

enum { FAMILY = 12 };

static const int32_t edges[] = {-33, -32, -31, -1, 0, 31, 32};

/* All at once, since parents point into the array. */
static struct region *add_regions(struct regions *regions, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        *ARRAY_PUSH(&regions->all) =
            (struct region){.label = {(char)('a' + i)}, .light = LIGHT_NONE};
    return regions->all.items;
}

static void cover(struct regions *regions, uint32_t region, struct rect tiles)
{
    *ARRAY_PUSH(&regions->patches) = (struct region_patch){tiles, region};
}

TEST(a_rectangle_has_its_first_row_and_column_but_not_its_ends)
{
    struct rect around = rect_around((struct cell){0, 0}, 35);
    for (size_t low = 0; low < COUNT_OF(edges); low++) {
        for (size_t high = low + 1; high < COUNT_OF(edges); high++) {
            struct regions regions = {0};
            const struct region *region = add_regions(&regions, 1);
            cover(&regions, 0, (struct rect){edges[low], edges[low], edges[high], edges[high]});
            assert_null(regions_index(&regions));
            RECT_EACH (tile, around) {
                bool in = MIN(tile.x, tile.y) >= edges[low] && MAX(tile.x, tile.y) < edges[high];
                assert_ptr_equal(regions_at(&regions, tile), in ? region : NULL);
            }
            regions_free(&regions);
        }
    }
}

TEST(priority_wins_then_depth_then_the_smaller_total_area_then_the_first)
{
    struct regions regions = {0};
    struct region *all = add_regions(&regions, 6);
    cover(&regions, 2, (struct rect){0, 0, 4, 9});
    cover(&regions, 1, (struct rect){0, 0, 4, 9});
    cover(&regions, 0, (struct rect){0, 0, 5, 1});
    cover(&regions, 0, (struct rect){100, 0, 132, 1});
    cover(&regions, 3, (struct rect){-90, 0, 3, 90});
    all[3].parent = &all[5];
    cover(&regions, 4, (struct rect){-900, 0, 2, 900});
    all[4].priority = 1;
    assert_null(regions_index(&regions));
    assert_ptr_equal(regions_at(&regions, (struct cell){1, 0}), &all[4]);
    assert_ptr_equal(regions_at(&regions, (struct cell){2, 0}), &all[3]);
    assert_ptr_equal(regions_at(&regions, (struct cell){3, 0}), &all[1]);
    assert_ptr_equal(regions_at(&regions, (struct cell){4, 0}), &all[0]);
    regions_free(&regions);
}

static int32_t draw_within(struct random *random, int32_t limit)
{
    return (int32_t)random_below(random, 2 * (uint32_t)limit) - limit;
}

/* Of every size, from one tile to nearly all there are. */
static struct rect draw_rect(struct random *random)
{
    int32_t limit = TILES_LIMIT >> random_below(random, 20), at[4];
    for (int i = 0; i < 4; i++) at[i] = draw_within(random, limit);
    return (struct rect){MIN(at[0], at[1]), MIN(at[2], at[3]), MAX(at[0], at[1]) + 1,
                         MAX(at[2], at[3]) + 1};
}

static const struct region *brute_force_at(const struct regions *regions, struct cell tile)
{
    const struct region *best = NULL;
    int64_t best_score = INT64_MIN;
    for (uint32_t i = 0; i < regions->all.count; i++) {
        const struct region *region = &regions->all.items[i];
        int64_t score = region->priority * (INT64_C(1) << 56);
        for (const struct region *up = region->parent; up; up = up->parent)
            score += INT64_C(1) << 48;
        bool covers = false;
        for (uint32_t j = 0; j < regions->patches.count; j++) {
            struct rect tiles = regions->patches.items[j].tiles;
            if (regions->patches.items[j].region != i) continue;
            score -= (int64_t)(tiles.right - tiles.left) * (tiles.bottom - tiles.top);
            covers |= rect_contains(tiles, tile);
        }
        if (!covers || score <= best_score) continue;
        best = region;
        best_score = score;
    }
    return best;
}

TEST(the_index_agrees_with_brute_force_around_every_corner)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random random = {seed};
        struct regions regions = {0};
        struct region *all = add_regions(&regions, FAMILY);
        for (uint32_t i = 0; i < FAMILY; i++) {
            uint32_t parent = random_below(&random, 2 * FAMILY);
            all[i].parent = parent > i && parent < FAMILY ? &all[parent] : NULL;
            all[i].priority = draw_within(&random, 1);
        }
        for (uint32_t i = 0; i < 2 * FAMILY; i++) cover(&regions, i % FAMILY, draw_rect(&random));
        assert_null(regions_index(&regions));
        for (uint32_t i = 0; i < 4 * regions.patches.count; i++) {
            struct rect tiles = regions.patches.items[i / 4].tiles;
            struct cell corner = {i & 1 ? tiles.left : tiles.right,
                                  i & 2 ? tiles.top : tiles.bottom};
            struct rect around = rect_around(corner, 1);
            RECT_EACH (tile, around)
                assert_ptr_equal(regions_at(&regions, tile), brute_force_at(&regions, tile));
        }
        regions_free(&regions);
    }
}

TEST(a_region_may_cover_every_tile_there_is)
{
    struct regions regions = {0};
    const struct region *all = add_regions(&regions, 2);
    cover(&regions, 0, (struct rect){-TILES_LIMIT, -TILES_LIMIT, TILES_LIMIT, TILES_LIMIT});
    cover(&regions, 1, (struct rect){0, 0, 3, 3});
    assert_null(regions_index(&regions));
    assert_ptr_equal(regions_at(&regions, (struct cell){-TILES_LIMIT, TILES_LIMIT - 1}), &all[0]);
    assert_ptr_equal(regions_at(&regions, (struct cell){2, 2}), &all[1]);
    regions_free(&regions);
}

TEST(a_loop_of_parents_is_refused_and_leaves_no_index)
{
    for (uint32_t length = 1; length <= 3; length++) {
        struct regions regions = {0};
        struct region *loop = add_regions(&regions, 1 + length) + 1;
        for (uint32_t i = 0; i < length; i++) loop[i].parent = &loop[(i + 1) % length];
        cover(&regions, 0, (struct rect){0, 0, 1, 1});
        assert_ptr_equal(regions_index(&regions), loop);
        assert_null(regions_at(&regions, (struct cell){0, 0}));
        regions_free(&regions);
    }
}

TEST(a_chain_of_parents_may_be_as_long_as_the_limit_and_no_longer)
{
    for (uint32_t length = REGION_DEPTH_MAX; length <= REGION_DEPTH_MAX + 1; length++) {
        struct regions regions = {0};
        struct region *all = add_regions(&regions, length);
        for (uint32_t i = 1; i < length; i++) all[i].parent = &all[i - 1];
        assert_ptr_equal(regions_index(&regions),
                         length > REGION_DEPTH_MAX ? &all[length - 1] : NULL);
        regions_free(&regions);
    }
}

TEST(relatives_share_their_nearest_ancestor_and_inherit_its_light)
{
    enum { TOWN, INN, CELLAR, MARKET, FIELD, COUNT };
    struct regions regions = {0};
    struct region *all = add_regions(&regions, COUNT);
    all[INN].parent = all[MARKET].parent = &all[TOWN];
    all[CELLAR].parent = &all[INN];
    all[TOWN].light = 200;
    all[INN].light = 0;
    assert_null(regions_index(&regions));

    assert_ptr_equal(region_shared(&all[CELLAR], &all[MARKET]), &all[TOWN]);
    assert_ptr_equal(region_shared(&all[INN], &all[CELLAR]), &all[INN]);
    assert_ptr_equal(region_shared(&all[INN], &all[INN]), &all[INN]);
    assert_null(region_shared(&all[CELLAR], &all[FIELD]));
    assert_null(region_shared(NULL, &all[INN]));

    assert_int_equal(region_light(&all[CELLAR]), 0);
    assert_int_equal(region_light(&all[MARKET]), 200);
    assert_int_equal(region_light(&all[FIELD]), LIGHT_NONE);
    assert_int_equal(region_light(NULL), LIGHT_NONE);
    regions_free(&regions);
}

TEST(a_region_is_found_by_its_whole_label)
{
    struct regions regions = {0};
    assert_null(regions_find(&regions, "b"));
    const struct region *all = add_regions(&regions, 3);
    assert_ptr_equal(regions_find(&regions, "c"), &all[2]);
    assert_null(regions_find(&regions, "cc"));
    regions_free(&regions);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rectangle_has_its_first_row_and_column_but_not_its_ends),
        cmocka_unit_test(priority_wins_then_depth_then_the_smaller_total_area_then_the_first),
        cmocka_unit_test(the_index_agrees_with_brute_force_around_every_corner),
        cmocka_unit_test(a_region_may_cover_every_tile_there_is),
        cmocka_unit_test(a_loop_of_parents_is_refused_and_leaves_no_index),
        cmocka_unit_test(a_chain_of_parents_may_be_as_long_as_the_limit_and_no_longer),
        cmocka_unit_test(relatives_share_their_nearest_ancestor_and_inherit_its_light),
        cmocka_unit_test(a_region_is_found_by_its_whole_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
