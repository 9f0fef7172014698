/* Which tiles of a map can be walked on. Sparse: only sectors with a wall cost memory. */
#pragma once

#include "core/base/table.h"
#include "core/space/position.h"

enum { TERRAIN_SIDE_TILES_MAX = 65536, TERRAIN_WALLED_SECTORS_MAX = 1 << 18 };

struct terrain {
    struct rect bounds;         /* In tiles. Everything outside is blocked. */
    struct table walled;        /* By sector. */
    const struct terrain *base; /* NULL, or one with no base whose walls count as well. */
};

/* Blocks the part of `tiles` that is inside the bounds. False if that would take more than
 * TERRAIN_WALLED_SECTORS_MAX sectors. */
bool terrain_block(struct terrain *terrain, struct rect tiles);

bool terrain_blocked(const struct terrain *terrain, struct cell tile);

/* Whether a walker can go straight from an open tile to `to`, cutting no blocked corner. */
bool terrain_passable(const struct terrain *terrain, struct position from, struct position to);

void terrain_free(struct terrain *terrain);
