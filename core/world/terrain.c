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

bool terrain_passable(const struct terrain *terrain, struct position from, struct position to)
{
    /* Strides shorter than a tile on both axes cannot step over one. */
    int64_t dx = (int64_t)to.x - from.x, dy = (int64_t)to.y - from.y;
    int64_t strides = MAX(llabs(dx), llabs(dy)) / TILE_UNITS + 1;
    struct cell last = position_tile(from);
    for (int64_t i = 1; i <= strides; i++) {
        struct position at = to;
        if (i < strides) {
            at.x = (int32_t)(from.x + dx * i / strides);
            at.y = (int32_t)(from.y + dy * i / strides);
        }
        struct cell tile = position_tile(at);
        if (cell_equal(tile, last)) continue;
        if (terrain_blocked(terrain, tile)) return false;
        if (tile.x != last.x && tile.y != last.y &&
            (terrain_blocked(terrain, (struct cell){tile.x, last.y}) ||
             terrain_blocked(terrain, (struct cell){last.x, tile.y})))
            return false;
        last = tile;
    }
    return true;
}

void terrain_free(struct terrain *terrain)
{
    struct walls *walls;
    TABLE_EACH (walls, &terrain->walled) free(walls);
    table_free(&terrain->walled);
}
