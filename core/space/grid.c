#include "core/space/grid.h"

static void sector_free(struct grid *grid, struct sector *sector)
{
    free(sector->free_slots.items);
    pool_give(grid->sector_pool, sector);
}

void grid_free(struct grid *grid)
{
    struct sector *sector;
    TABLE_EACH (sector, &grid->sectors) sector_free(grid, sector);
    table_free(&grid->sectors);
    table_free(&grid->entities);
}

struct sector *grid_open(struct grid *grid, struct cell cell)
{
    struct sector *sector = grid_sector(grid, cell);
    if (sector) return sector;
    sector = pool_take(grid->sector_pool);
    sector->cell = cell;
    for (int kind = 0; kind < ENTITY_KINDS; kind++) list_init(&sector->entities[kind]);
    table_put(&grid->sectors, cell_key(cell), sector);
    return sector;
}

void grid_close(struct grid *grid, struct sector *sector)
{
    CHECK(sector_population(sector) == 0);
    table_remove(&grid->sectors, cell_key(sector->cell));
    sector_free(grid, sector);
}

static void join_sector(struct grid *grid, struct entity *entity)
{
    entity->sector = grid_open(grid, position_sector(entity->at));
    entity->sector->counts[entity->kind]++;
    list_append(&entity->sector->entities[entity->kind], &entity->in_sector);
}

static void leave_sector(struct entity *entity)
{
    entity->sector->counts[entity->kind]--;
    list_remove(&entity->in_sector);
    entity->sector = NULL;
}

void grid_add(struct grid *grid, struct entity *entity)
{
    table_put(&grid->entities, entity->id, entity);
    join_sector(grid, entity);
}

void grid_remove(struct grid *grid, struct entity *entity)
{
    CHECK(table_remove(&grid->entities, entity->id) == entity);
    leave_sector(entity);
}

bool grid_move(struct grid *grid, struct entity *entity, struct position to)
{
    bool crosses = !cell_equal(position_sector(entity->at), position_sector(to));
    entity->at = to;
    if (crosses) {
        leave_sector(entity);
        join_sector(grid, entity);
    }
    return crosses;
}

static void visit_sector(const struct sector *sector, unsigned kinds, grid_visitor *visit,
                         void *context)
{
    for (int kind = 0; kind < ENTITY_KINDS; kind++) {
        if (!(kinds & KIND_BIT(kind))) continue;
        LIST_EACH (link, &sector->entities[kind])
            visit(context, CONTAINER_OF(link, struct entity, in_sector));
    }
}

void grid_visit_sectors(const struct grid *grid, struct rect sectors, unsigned kinds,
                        grid_visitor *visit, void *context)
{
    /* Walk whichever is smaller, the area or the table, so that no range costs more than the grid.
     */
    const struct sector *sector;
    int64_t area = (int64_t)(sectors.right - sectors.left) * (sectors.bottom - sectors.top);
    if (area > grid->sectors.capacity) {
        TABLE_EACH (sector, &grid->sectors)
            if (rect_contains(sectors, sector->cell)) visit_sector(sector, kinds, visit, context);
        return;
    }
    RECT_EACH (cell, sectors) {
        sector = grid_sector(grid, cell);
        if (sector) visit_sector(sector, kinds, visit, context);
    }
}

struct range {
    struct position centre;
    int64_t units;
    grid_visitor *visit;
    void *context;
};

static void visit_if_in_range(void *context, struct entity *entity)
{
    struct range *range = context;
    range->centre.z = entity->at.z;
    if (position_within(entity->at, range->centre, range->units))
        range->visit(range->context, entity);
}

void grid_visit_near(const struct grid *grid, struct position centre, uint32_t range_tiles,
                     unsigned kinds, grid_visitor *visit, void *context)
{
    int32_t tiles = (int32_t)MIN(range_tiles, 4 * TILES_LIMIT);
    struct range range = {centre, (int64_t)tiles * TILE_UNITS, visit, context};
    grid_visit_sectors(grid, rect_sectors(rect_around(position_tile(centre), tiles)), kinds,
                       visit_if_in_range, &range);
}
