/* The index of entities by sector, kind and id. */
#include "core/space/grid.h"

#include "core/base/random.h"
#include "tests/support/test.h"

#define GRID_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

enum { ENTITIES = 200 };

static struct pool pool;
static struct grid grid;
static struct entity entities[ENTITIES]; /* Each has its index plus one for an id. */

static int set_up(void **state)
{
    (void)state;
    pool = POOL_OF(struct sector);
    grid = (struct grid){.sector_pool = &pool};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    grid_free(&grid);
    pool_free(&pool);
    return 0;
}

static struct position tile(int32_t x, int32_t y)
{
    return tile_centre((struct cell){x, y}, 0);
}

static struct entity *add(uint64_t id, enum entity_kind kind, struct position at)
{
    entities[id - 1] = (struct entity){.id = id, .kind = kind, .at = at};
    grid_add(&grid, &entities[id - 1]);
    return &entities[id - 1];
}

TEST(sectors_round_down_on_both_sides_of_zero)
{
    static const int32_t tiles[] = {-33, -32, -31, -1, 0, 31, 32};
    static const int32_t sectors[] = {-2, -1, -1, -1, 0, 0, 1};
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        int32_t first = tiles[i] * TILE_UNITS, last = first + TILE_UNITS - 1;
        struct cell cell = add(i + 1, ENTITY_ITEM, (struct position){first, last, 0})->sector->cell;
        assert_int_equal(cell.x, sectors[i]);
        assert_int_equal(cell.y, sectors[i]);
        assert_true(rect_equal(rect_sectors(rect_around((struct cell){tiles[i], tiles[i]}, 0)),
                               rect_around(cell, 0)));
    }
}

TEST(an_entity_is_found_by_id_and_counted_by_kind_until_it_is_removed)
{
    struct entity *player = add(1, ENTITY_PLAYER, tile(-5, 40));
    add(2, ENTITY_ITEM, tile(-32, 63));
    struct sector *sector = grid_sector(&grid, (struct cell){-1, 1});
    assert_ptr_equal(grid_find(&grid, 1), player);
    assert_ptr_equal(player->sector, sector);
    assert_int_equal(sector->counts[ENTITY_PLAYER], 1);
    assert_int_equal(sector_population(sector), 2);

    grid_remove(&grid, player);
    assert_null(grid_find(&grid, 1));
    assert_int_equal(sector->counts[ENTITY_PLAYER], 0);
    assert_int_equal(sector->counts[ENTITY_ITEM], 1);
}

TEST(a_move_changes_sector_only_at_a_border_and_an_emptied_sector_can_close)
{
    struct entity *entity = add(1, ENTITY_CREATURE, tile(31, 0));
    struct sector *first = entity->sector;
    assert_false(grid_move(&grid, entity, (struct position){0, 0, 9 * SECTOR_UNITS}));
    assert_true(grid_move(&grid, entity, (struct position){-1, 0, 0}));
    assert_ptr_equal(entity->sector, grid_sector(&grid, (struct cell){-1, 0}));

    grid_close(&grid, first);
    assert_null(grid_sector(&grid, (struct cell){0, 0}));
    assert_int_equal(pool.used, 1);
}

struct found {
    uint32_t times[ENTITIES + 1]; /* By id. */
};

static void count_visit(void *context, struct entity *entity)
{
    struct found *found = context;
    found->times[entity->id]++;
}

static void assert_near(struct position centre, uint32_t range_tiles, unsigned kinds,
                        const struct found *expected)
{
    struct found found = {0};
    grid_visit_near(&grid, centre, range_tiles, kinds, count_visit, &found);
    assert_memory_equal(&found, expected, sizeof found);
}

TEST(a_range_includes_its_limit_and_ignores_height)
{
    add(1, ENTITY_PLAYER, (struct position){-3 * TILE_UNITS, 4 * TILE_UNITS, 99 * TILE_UNITS});
    add(2, ENTITY_PLAYER, (struct position){-3 * TILE_UNITS, 4 * TILE_UNITS + 1, 0});
    assert_near((struct position){0}, 5, KINDS_ALL, &(struct found){{[1] = 1}});
}

TEST(the_widest_range_spans_the_largest_map)
{
    add(1, ENTITY_ITEM, tile(-TILES_LIMIT, -TILES_LIMIT));
    add(2, ENTITY_ITEM, tile(TILES_LIMIT - 1, TILES_LIMIT - 1));
    assert_near(entities[0].at, UINT32_MAX, KINDS_ALL, &(struct found){{[1] = 1, [2] = 1}});
}

static struct position draw_position(struct random *random)
{
    const int32_t half = 3 * SECTOR_UNITS;
    int32_t x = (int32_t)random_below(random, 2 * half) - half;
    int32_t y = (int32_t)random_below(random, 2 * half) - half;
    return (struct position){x, y, x ^ y};
}

static void disturb(struct random *random)
{
    uint64_t id = 1 + random_below(random, ENTITIES);
    struct entity *entity = grid_find(&grid, id);
    if (!entity)
        add(id, (enum entity_kind)(id % ENTITY_KINDS), draw_position(random));
    else if (random_below(random, 4) == 0)
        grid_remove(&grid, entity);
    else
        grid_move(&grid, entity, draw_position(random));
}

static void assert_query_exact(struct position centre, uint32_t range_tiles, unsigned kinds)
{
    struct found expected = {0};
    int64_t range = (int64_t)range_tiles * TILE_UNITS;
    for (uint64_t id = 1; id <= ENTITIES; id++) {
        const struct entity *entity = grid_find(&grid, id);
        if (!entity || !(kinds & KIND_BIT(entity->kind))) continue;
        int64_t dx = entity->at.x - centre.x, dy = entity->at.y - centre.y;
        expected.times[id] = dx * dx + dy * dy <= range * range;
    }
    assert_near(centre, range_tiles, kinds, &expected);
}

TEST(a_query_finds_what_brute_force_does_once_each)
{
    struct random random = {1};
    for (unsigned i = 0; i < 20000; i++) {
        disturb(&random);
        struct position centre = draw_position(&random);
        assert_query_exact(centre, random_below(&random, i % 5 ? 40 : 400), i % (KINDS_ALL + 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRID_TEST(sectors_round_down_on_both_sides_of_zero),
        GRID_TEST(an_entity_is_found_by_id_and_counted_by_kind_until_it_is_removed),
        GRID_TEST(a_move_changes_sector_only_at_a_border_and_an_emptied_sector_can_close),
        GRID_TEST(a_range_includes_its_limit_and_ignores_height),
        GRID_TEST(the_widest_range_spans_the_largest_map),
        GRID_TEST(a_query_finds_what_brute_force_does_once_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
