#include "core/world/terrain.h"

#include "core/base/memory.h"

/* One bit a tile. */
struct walls {
    uint32_t rows[SECTOR_TILES];
};

bool terrain_block(struct terrain *terrain, struct rect tiles)
{
    tiles = rect_clip(tiles, terrain->bounds);
    if (tiles.left >= tiles.right || tiles.top >= tiles.bottom) return true;

    struct rect sectors = rect_sectors(tiles);
    RECT_EACH (sector, sectors) {
        struct walls *walls = table_get(&terrain->walled, cell_key(sector));
        if (!walls) {
            if (terrain->walled.count == TERRAIN_WALLED_SECTORS_MAX) return false;
            walls = NEW(struct walls);
            table_put(&terrain->walled, cell_key(sector), walls);
        }
        int32_t left = sector.x * SECTOR_TILES, top = sector.y * SECTOR_TILES;
        struct rect part =
            rect_clip(tiles, (struct rect){left, top, left + SECTOR_TILES, top + SECTOR_TILES});
        uint32_t row = UINT32_MAX >> (SECTOR_TILES - (part.right - part.left))
                                         << (part.left - left);
        for (int32_t y = part.top; y < part.bottom; y++) walls->rows[y - top] |= row;
    }
    return true;
}

static inline bool has_wall(const struct terrain *terrain, struct cell tile)
{
    const struct walls *walls = table_get(&terrain->walled, cell_key(tile_sector(tile)));
    return walls && walls->rows[tile.y & (SECTOR_TILES - 1)] >> (tile.x & (SECTOR_TILES - 1)) & 1;
}

bool terrain_blocked(const struct terrain *terrain, struct cell tile)
{
    return !rect_contains(terrain->bounds, tile) || has_wall(terrain, tile) ||
           (terrain->base && has_wall(terrain->base, tile));
}

/* In half units, from the middle of the unit at `from` to its tile's edge on the way to `to`. */
static int64_t to_edge(int32_t from, int32_t to)
{
    int32_t within = from & (TILE_UNITS - 1);
    return 2 * (to < from ? within : TILE_UNITS - 1 - within) + 1;
}

/* Visits every tile after the first that the line touches, be it only at a corner. The line joins
 * the middles of two units, so it never runs along an edge, and is the same from either end.
 * Inlined, it would make every step within a tile save its registers. */
__attribute__((noinline)) static bool line_open(const struct terrain *terrain, struct position from,
                                                struct position to)
{
    struct cell tile = position_tile(from), last = position_tile(to);
    int32_t step_x = to.x < from.x ? -1 : 1, step_y = to.y < from.y ? -1 : 1;
    int64_t across = llabs((int64_t)to.x - from.x), down = llabs((int64_t)to.y - from.y);

    /* Negative if the line meets the next column before the next row, and zero at a corner. */
    int64_t lead = to_edge(from.x, to.x) * down - to_edge(from.y, to.y) * across;
    while (!cell_equal(tile, last)) {
        if (lead == 0 && terrain_blocked(terrain, (struct cell){tile.x, tile.y + step_y}))
            return false;
        if (lead <= 0) {
            tile.x += step_x;
            lead += down * 2 * TILE_UNITS;
        } else {
            tile.y += step_y;
            lead -= across * 2 * TILE_UNITS;
        }
        if (terrain_blocked(terrain, tile)) return false;
    }
    return true;
}

bool terrain_passable(const struct terrain *terrain, struct position from, struct position to)
{
    return cell_equal(position_tile(from), position_tile(to)) || line_open(terrain, from, to);
}

void terrain_free(struct terrain *terrain)
{
    struct walls *walls;
    TABLE_EACH (walls, &terrain->walled) free(walls);
    table_free(&terrain->walled);
}
