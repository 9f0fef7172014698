/* A sparse index of entities by sector and kind, and by id. Owned by one instance. */
#pragma once

#include "core/base/pool.h"
#include "core/base/table.h"
#include "core/space/sector.h"

#define KIND_BIT(kind) (1U << (kind))
enum { KINDS_ALL = (1 << ENTITY_KINDS) - 1, KINDS_UNITS = KINDS_ALL - KIND_BIT(ENTITY_ITEM) };

struct grid {
    struct pool *sector_pool; /* Set this; zero the rest. */
    struct table sectors, entities;
};

typedef void grid_visitor(void *context, struct entity *entity);

/* Frees the sectors. The entities are their owners'. */
void grid_free(struct grid *grid);

static inline struct sector *grid_sector(const struct grid *grid, struct cell cell)
{
    return table_get(&grid->sectors, cell_key(cell));
}

/* Returns the sector, creating it if need be. */
struct sector *grid_open(struct grid *grid, struct cell cell);

/* The sector must be empty. */
void grid_close(struct grid *grid, struct sector *sector);

/* The reverse look-up: an entity knows its sector. NULL if the id is not here. */
static inline struct entity *grid_find(const struct grid *grid, uint64_t id)
{
    return table_get(&grid->entities, id);
}

void grid_add(struct grid *grid, struct entity *entity);
void grid_remove(struct grid *grid, struct entity *entity);

/* Returns whether the entity changed sector. */
bool grid_move(struct grid *grid, struct entity *entity, struct position to);

/* Each visits the entities whose kind has its bit in `kinds`, once each. The visitor must not
 * change the grid. A range is a straight line that ignores z, its limit included. */
void grid_visit_sectors(const struct grid *grid, struct rect sectors, unsigned kinds,
                        grid_visitor *visit, void *context);
void grid_visit_near(const struct grid *grid, struct position centre, uint32_t range_tiles,
                     unsigned kinds, grid_visitor *visit, void *context);
