/* Builds the geometry of a map, whatever file it comes from, and keeps what core/world/world.h
 * promises of it. Call these in order; portals come after the walls of every map.
 * Each returns NULL, or the cause of a problem, which reads on from the name of what was given. */
#pragma once

#include "core/world/world.h"

/* What a whole world may spend, so that no file takes long to read or much memory to hold. */
enum { LAYOUT_WALL_SECTORS_MAX = 1 << 20, LAYOUT_START_TILES_MAX = 1 << 26 };

/* Zero is a world with nothing spent. */
struct layout {
    uint64_t wall_sectors; /* Each wall counts every sector that it touches. */
    uint64_t start_tiles;  /* Looked at in search of an open one. */
};

const char *layout_bounds(struct map *map, struct rect tiles);
const char *layout_wall(struct layout *layout, struct map *map, struct rect tiles);
const char *layout_start(struct layout *layout, struct map *map, struct rect tiles, int32_t z);

/* The next of the portals that the caller has made room for. */
const char *layout_portal(struct map *map, struct portal portal);
const char *layout_arrival(struct portal *portal, struct position arrival);
