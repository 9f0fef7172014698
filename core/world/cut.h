/* How an open map is cut into zones: a grid of rectangles of sectors, as even as can be, numbered
 * row by row. Nothing stored depends on it. */
#pragma once

#include "core/space/position.h"

enum {
    ZONES_MAX = 256,
    /* A player who deals with something over a border is handed to that zone, which can own only
     * those within a sector of it. */
    ZONED_REACH_TILES_MAX = 24,
};

/* Zero is a map that is whole. Otherwise it has 2 to ZONES_MAX zones, and no more columns or rows
 * than it has sectors. */
struct cut {
    uint16_t columns, rows;
};

static inline uint32_t cut_zones(struct cut cut)
{
    return (uint32_t)cut.columns * cut.rows;
}

/* For both, `sectors` are the map's. A sector outside them counts as the nearest inside. */
struct rect cut_rect(struct cut cut, struct rect sectors, uint32_t zone);
uint32_t cut_zone_at(struct cut cut, struct rect sectors, struct cell sector);
