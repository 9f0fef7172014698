/* Builds the geometry of a map, whatever file it comes from, and keeps what core/world/world.h
 * promises of it. Call these in order; portals come after the walls of every map.
 * Each returns NULL, or the cause of a problem, which reads on from the name of what was given. */
#pragma once

#include "core/world/world.h"

/* What a whole world may spend, so that no file takes long to read or much memory to hold. */
enum {
    LAYOUT_WALL_SECTORS_MAX = 1 << 20,
    LAYOUT_START_TILES_MAX = 1 << 26,
    LAYOUT_SEARCHED_TILES_MAX = 1 << 28,
    LAYOUT_DENS_MAX = 1 << 22,
};

/* How far one search for an open tile may go. */
enum { LAYOUT_SEARCH_TILES_MAX = 2048 };

/* Zero is a world with nothing spent. */
struct layout {
    uint64_t wall_sectors;   /* Each wall counts every sector that it touches. */
    uint64_t start_tiles;    /* Looked at in search of an open one. */
    uint64_t searched_tiles; /* Likewise, for all else. */
    uint64_t dens;
};

const char *layout_bounds(struct map *map, struct rect tiles);

/* Instead of the bounds: moves a whole terrain into the map. */
const char *layout_terrain(struct layout *layout, struct map *map, struct terrain *terrain);

const char *layout_wall(struct layout *layout, struct map *map, struct rect tiles);
const char *layout_start(struct layout *layout, struct map *map, struct rect tiles, int32_t z);

/* Its tiles are inside the map. `*walled_in` is set if the cause is that it has no open tile. */
const char *layout_spawner(struct layout *layout, struct map *map, struct spawner spawner,
                           bool *walled_in);

/* The next of the portals that the caller has made room for. */
const char *layout_portal(struct map *map, struct portal portal);
const char *layout_arrival(struct portal *portal, struct position arrival);

/* Moves a tile of the map to the nearest open one. False if none is within the range either way. */
bool layout_nearest_open(struct layout *layout, const struct map *map, int32_t range_tiles,
                         struct cell *tile);

static inline struct cell layout_middle(struct rect tiles)
{
    return (struct cell){tiles.left + (tiles.right - tiles.left) / 2,
                         tiles.top + (tiles.bottom - tiles.top) / 2};
}
