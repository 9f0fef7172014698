/* Positions, tiles and sectors. Shifts floor, so tile -1 is in sector -1. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/check.h"

enum {
    TILE_SHIFT = 10,
    TILE_UNITS = 1 << TILE_SHIFT,
    SECTOR_SHIFT = 5,
    SECTOR_TILES = 1 << SECTOR_SHIFT,
    SECTOR_UNITS = SECTOR_TILES * TILE_UNITS,
    /* Every coordinate lies in [-TILES_LIMIT, TILES_LIMIT) tiles, so differences fit 32 bits. */
    TILES_LIMIT = 1 << 19,
    UNITS_LIMIT = TILES_LIMIT * TILE_UNITS,
    RADIUS_SECTORS_MAX = 7,
};

/* In units: 1,024 to a tile. The grid ignores z. */
struct position {
    int32_t x, y, z;
};

/* A tile or a sector. */
struct cell {
    int32_t x, y;
};

/* Tiles or sectors, half-open. Zero is empty. */
struct rect {
    int32_t left, top, right, bottom;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is the name being declared. */
#define RECT_EACH(each, rect)                                                                      \
    for (struct cell each = {(rect).left, (rect).top};                                             \
         each.x < (rect).right && each.y < (rect).bottom;                                          \
         each = each.x + 1 < (rect).right ? (struct cell){each.x + 1, each.y}                      \
                                          : (struct cell){(rect).left, each.y + 1})
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool position_equal(struct position a, struct position b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool position_valid(struct position at)
{
    return at.x >= -UNITS_LIMIT && at.x < UNITS_LIMIT && at.y >= -UNITS_LIMIT &&
           at.y < UNITS_LIMIT && at.z >= -UNITS_LIMIT && at.z < UNITS_LIMIT;
}

/* Distances are straight lines in three dimensions. */
static inline uint64_t position_distance_squared(struct position a, struct position b)
{
    int64_t dx = (int64_t)a.x - b.x, dy = (int64_t)a.y - b.y, dz = (int64_t)a.z - b.z;
    return (uint64_t)(dx * dx + dy * dy + dz * dz);
}

/* The limit is included. */
static inline bool position_within(struct position a, struct position b, int64_t range_units)
{
    return position_distance_squared(a, b) <= (uint64_t)(range_units * range_units);
}

/* Rounded down. */
static inline uint32_t position_distance(struct position a, struct position b)
{
    uint64_t squared = position_distance_squared(a, b), root = 0;
    for (uint64_t bit = UINT64_C(1) << 31; bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= squared) root |= bit;
    return (uint32_t)root;
}

static inline struct cell position_tile(struct position at)
{
    return (struct cell){at.x >> TILE_SHIFT, at.y >> TILE_SHIFT};
}

static inline struct cell tile_sector(struct cell tile)
{
    return (struct cell){tile.x >> SECTOR_SHIFT, tile.y >> SECTOR_SHIFT};
}

static inline struct cell position_sector(struct position at)
{
    return tile_sector(position_tile(at));
}

static inline struct position tile_centre(struct cell tile, int32_t z)
{
    return (struct position){tile.x * TILE_UNITS + TILE_UNITS / 2,
                             tile.y * TILE_UNITS + TILE_UNITS / 2, z};
}

static inline bool cell_equal(struct cell a, struct cell b)
{
    return a.x == b.x && a.y == b.y;
}

/* For use as a table key. */
static inline uint64_t cell_key(struct cell cell)
{
    return (uint32_t)cell.x * (UINT64_C(1) << 32) + (uint32_t)cell.y;
}

static inline bool rect_contains(struct rect rect, struct cell cell)
{
    return cell.x >= rect.left && cell.x < rect.right && cell.y >= rect.top && cell.y < rect.bottom;
}

static inline bool rect_empty(struct rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static inline bool rect_equal(struct rect a, struct rect b)
{
    return a.left == b.left && a.top == b.top && a.right == b.right && a.bottom == b.bottom;
}

static inline struct rect rect_around(struct cell centre, int32_t radius)
{
    return (struct rect){centre.x - radius, centre.y - radius, centre.x + radius + 1,
                         centre.y + radius + 1};
}

static inline struct rect rect_clip(struct rect a, struct rect b)
{
    return (struct rect){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                         MIN(a.bottom, b.bottom)};
}

/* The sectors that a rectangle of tiles touches. It must not be empty. */
static inline struct rect rect_sectors(struct rect tiles)
{
    return (struct rect){tiles.left >> SECTOR_SHIFT, tiles.top >> SECTOR_SHIFT,
                         ((tiles.right - 1) >> SECTOR_SHIFT) + 1,
                         ((tiles.bottom - 1) >> SECTOR_SHIFT) + 1};
}
