/* Where dens are put, and how a sector finds its own. */
#include "core/world/spawner.h"

#include "tests/support/test.h"

enum { HALF = 500 };

static const struct rect bounds = {-HALF, -HALF, HALF, HALF};

static bool add(struct spawners *spawners, const struct terrain *terrain, struct rect tiles,
                uint32_t count)
{
    return spawners_add(spawners, terrain, (struct spawner){.tiles = tiles, .count = count});
}

/* Solid rock, but for one cave. */
static struct terrain rock_around(struct rect cave)
{
    struct terrain terrain = {.bounds = bounds};
    terrain_block(&terrain, (struct rect){-HALF, -HALF, HALF, cave.top});
    terrain_block(&terrain, (struct rect){-HALF, cave.bottom, HALF, HALF});
    terrain_block(&terrain, (struct rect){-HALF, -HALF, cave.left, HALF});
    terrain_block(&terrain, (struct rect){cave.right, -HALF, HALF, HALF});
    return terrain;
}

static struct spawners scatter(const struct terrain *terrain)
{
    struct spawners spawners = {0};
    for (int32_t i = 0; i < 40; i++) {
        struct rect tiles = rect_around((struct cell){i * 37 % 120 - 60, i * 53 % 120 - 60}, i);
        assert_true(add(&spawners, terrain, tiles, (uint32_t)i + 1));
    }
    spawners_index(&spawners);
    return spawners;
}

TEST(each_creature_has_a_den_on_an_open_tile_of_its_spawner_alike_every_time)
{
    struct terrain terrain = rock_around((struct rect){-60, -60, 60, 60});
    struct spawners spawners = scatter(&terrain), again = scatter(&terrain);
    for (uint32_t i = 0; i < spawners.all.count; i++) {
        uint32_t count = 0;
        for (uint32_t j = 0; j < spawners.dens.count; j++) {
            struct den den = spawners.dens.items[j];
            if (den.spawner != i) continue;
            assert_true(rect_contains(spawners.all.items[i].tiles, den.tile));
            assert_false(terrain_blocked(&terrain, den.tile));
            count++;
        }
        assert_int_equal(count, i + 1);
    }
    assert_memory_equal(spawners.dens.items, again.dens.items,
                        spawners.dens.count * sizeof(struct den));
    spawners_free(&spawners);
    spawners_free(&again);
    terrain_free(&terrain);
}

TEST(a_sector_lists_exactly_its_own_dens)
{
    struct terrain terrain = {.bounds = bounds};
    struct spawners spawners = {0};
    uint32_t first;
    spawners_index(&spawners);
    assert_int_equal(spawners_dens_in(&spawners, (struct cell){0, 0}, &first), 0);
    assert_int_equal(first, 0);

    spawners = scatter(&terrain);
    struct rect sectors = rect_around((struct cell){0, 0}, 5);
    RECT_EACH (sector, sectors) {
        uint32_t end = spawners_dens_in(&spawners, sector, &first);
        for (uint32_t i = 0; i < spawners.dens.count; i++)
            assert_int_equal(i >= first && i < end,
                             cell_equal(tile_sector(spawners.dens.items[i].tile), sector));
    }
    spawners_free(&spawners);
}

TEST(one_open_tile_is_enough_and_none_adds_nothing)
{
    struct terrain terrain = rock_around((struct rect){-1, -1, 0, 0});
    struct spawners spawners = {0};
    assert_false(add(&spawners, &terrain, (struct rect){-256, -256, -1, 0}, 3));
    assert_false(add(&spawners, &terrain, (struct rect){0, -HALF, HALF, HALF}, 3));
    assert_int_equal(spawners.all.count + spawners.dens.count, 0);

    assert_true(add(&spawners, &terrain, (struct rect){-256, -256, 0, 0}, 3));
    assert_int_equal(spawners.dens.count, 3);
    for (uint32_t i = 0; i < 3; i++)
        assert_true(cell_equal(spawners.dens.items[i].tile, (struct cell){-1, -1}));
    spawners_free(&spawners);
    terrain_free(&terrain);
}

TEST(spawners_over_a_whole_map_of_rock_find_its_cave_and_spread_out_there)
{
    struct terrain terrain = rock_around((struct rect){200, 200, 400, 400});
    struct spawners spawners = {0};
    for (int i = 0; i < 20; i++) assert_true(add(&spawners, &terrain, bounds, 10));
    unsigned shared = 0;
    for (uint32_t i = 0; i < spawners.dens.count; i++)
        for (uint32_t j = 0; j < i; j++)
            shared += cell_equal(spawners.dens.items[i].tile, spawners.dens.items[j].tile);
    assert_true(shared < 10);
    spawners_free(&spawners);
    terrain_free(&terrain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_creature_has_a_den_on_an_open_tile_of_its_spawner_alike_every_time),
        cmocka_unit_test(a_sector_lists_exactly_its_own_dens),
        cmocka_unit_test(one_open_tile_is_enough_and_none_adds_nothing),
        cmocka_unit_test(spawners_over_a_whole_map_of_rock_find_its_cave_and_spread_out_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
