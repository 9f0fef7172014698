/* Entities are spread evenly, and the map grows with their number so that the density stays that of
 * 1,000 players on 1,024 x 1,024 tiles. An add goes into a grid that has been this full before, a
 * move is one tick's walk, and a query visits those within 64 tiles. */
#include "core/space/grid.h"

#include "core/base/random.h"
#include "perf/micro/micro.h"

enum { TILES_EACH = 1024 * 1024 / 1000, SPEED = 512, QUERIES = 1024, RANGE_TILES = 64 };

struct scene {
    struct random random;
    struct pool sector_pool;
    struct grid grid;
    struct entity *entities;
    uint32_t count, side_units;
    struct position centres[QUERIES];
    uint32_t found[QUERIES];
};

static struct position draw_position(struct scene *scene)
{
    struct position at = {0};
    at.x = (int32_t)random_below(&scene->random, scene->side_units);
    at.y = (int32_t)random_below(&scene->random, scene->side_units);
    return at;
}

static void populate(struct scene *scene, uint32_t count)
{
    uint32_t side_tiles = 1;
    while (side_tiles * side_tiles < count * TILES_EACH) side_tiles++;
    *scene = (struct scene){
        .sector_pool = POOL_OF(struct sector),
        .grid.sector_pool = &scene->sector_pool,
        .entities = memory_new(count, sizeof *scene->entities),
        .count = count,
        .side_units = side_tiles * TILE_UNITS,
    };
    for (uint32_t i = 0; i < count; i++) {
        struct entity *entity = &scene->entities[i];
        entity->id = i + 1;
        entity->at = draw_position(scene);
        entity->velocity = motion_velocity((uint8_t)random_next(&scene->random), SPEED);
    }
    for (uint32_t i = 0; i < QUERIES; i++) scene->centres[i] = draw_position(scene);
}

static void add_all(void *context)
{
    struct scene *scene = context;
    for (uint32_t i = 0; i < scene->count; i++) grid_add(&scene->grid, &scene->entities[i]);
}

static void check_and_remove_all(void *context)
{
    struct scene *scene = context;
    for (struct entity *each = scene->entities; each < scene->entities + scene->count; each++) {
        CHECK(grid_find(&scene->grid, each->id) == each);
        CHECK(cell_equal(each->sector->cell, position_sector(each->at)));
        grid_remove(&scene->grid, each);
    }
}

static void move_all(void *context)
{
    struct scene *scene = context;
    for (struct entity *each = scene->entities; each < scene->entities + scene->count; each++) {
        struct position to = motion_reckon(each->at, each->velocity, 1);
        if ((uint32_t)to.x >= scene->side_units) each->velocity.x = -each->velocity.x;
        if ((uint32_t)to.y >= scene->side_units) each->velocity.y = -each->velocity.y;
        grid_move(&scene->grid, each, to);
    }
}

static void count_visit(void *context, struct entity *entity)
{
    (void)entity;
    uint32_t *found = context;
    ++*found;
}

static void query_all(void *context)
{
    struct scene *scene = context;
    for (uint32_t i = 0; i < QUERIES; i++) {
        scene->found[i] = 0;
        grid_visit_near(&scene->grid, scene->centres[i], RANGE_TILES, KINDS_ALL, count_visit,
                        &scene->found[i]);
    }
}

/* A sample of them, by brute force. */
static void check_queries(const struct scene *scene)
{
    for (uint32_t query = 0; query < QUERIES; query += 16) {
        uint32_t near = 0;
        for (uint32_t i = 0; i < scene->count; i++)
            near += position_within(scene->entities[i].at, scene->centres[query],
                                    RANGE_TILES * TILE_UNITS);
        CHECK(scene->found[query] == near);
    }
}

static void measure(struct micro *micro, uint32_t count)
{
    struct scene scene;
    populate(&scene, count);
    micro_measure(micro, (struct trial){"grid_add", count, count, add_all, check_and_remove_all},
                  &scene);
    add_all(&scene);
    micro_measure(micro, (struct trial){"grid_move", count, count, move_all, NULL}, &scene);
    micro_measure(micro, (struct trial){"grid_range", count, QUERIES, query_all, NULL}, &scene);
    check_queries(&scene);
    check_and_remove_all(&scene);

    grid_free(&scene.grid);
    pool_free(&scene.sector_pool);
    free(scene.entities);
}

void micro_grid(struct micro *micro)
{
    static const uint32_t counts[] = {500, 2000, 20000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) measure(micro, counts[i]);
}
