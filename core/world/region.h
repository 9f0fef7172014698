/* A map's named areas, and which of them a tile is in. */
#pragma once

#include "core/base/memory.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/space/position.h"

enum {
    REGIONS_MAX = 4096,
    REGION_PATCHES_MAX = 16384,
    REGION_DEPTH_MAX = 16, /* The longest chain of parents, the region itself included. */
    LIGHT_NONE = -1,       /* No override. */
};

struct region {
    char label[LABEL_BYTES_MAX + 1];
    const struct region *parent; /* NULL, or another of the same map. */
    int32_t priority;
    int16_t light; /* 0 to 255, or LIGHT_NONE. */

    /* Set by regions_index(). */
    uint32_t depth; /* 0 without a parent. */
    uint64_t area_tiles;
};

/* One rectangle of a region. It is not empty, and lies within TILES_LIMIT. */
struct region_patch {
    struct rect tiles;
    uint32_t region; /* Its index. */
};

/* Zero has none. A reader fills in the two arrays, in file order, and then calls regions_index().
 */
struct regions {
    ARRAY(struct region) all;
    ARRAY(struct region_patch) patches;
    struct region_index *index;
};

/* Returns NULL, or a region whose parents form a loop or too long a chain. Then there is no index.
 */
const struct region *regions_index(struct regions *regions);

void regions_free(struct regions *regions);

/* Of those that cover the tile: the highest priority, then the deepest, then the smallest, then the
 * first. NULL if none does. */
const struct region *regions_at(const struct regions *regions, struct cell tile);

/* NULL for an unknown label. */
const struct region *regions_find(const struct regions *regions, const char *label);

/* The deepest region that is, or is an ancestor of, both. Any of the three may be NULL. */
const struct region *region_shared(const struct region *a, const struct region *b);

/* Its own light or else its nearest ancestor's, or LIGHT_NONE. Takes NULL. */
int16_t region_light(const struct region *region);
