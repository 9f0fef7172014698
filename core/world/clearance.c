#include "core/world/clearance.h"

#include <stdlib.h>

static struct position shifted(struct position at, int32_t dx, int32_t dy)
{
    return (struct position){at.x + dx, at.y + dy, at.z};
}

static bool clear_around(const struct terrain *terrain, struct position at)
{
    struct cell first = position_tile(shifted(at, -CLEARANCE_UNITS, -CLEARANCE_UNITS));
    struct cell last = position_tile(shifted(at, CLEARANCE_UNITS, CLEARANCE_UNITS));
    struct rect tiles = {first.x, first.y, last.x + 1, last.y + 1};
    RECT_EACH (tile, tiles)
        if (terrain_blocked(terrain, tile)) return false;
    return true;
}

/* A square slides along the line. It is too small for a tile to fit between the tracks of its two
 * outer corners, so those and its two ends are all that need a look. */
bool clearance_along(const struct terrain *terrain, struct position from, struct position to)
{
    int32_t dx = CLEARANCE_UNITS, dy = (to.x < from.x) == (to.y < from.y) ? -dx : dx;
    return clear_around(terrain, from) && clear_around(terrain, to) &&
           terrain_passable(terrain, shifted(from, dx, dy), shifted(to, dx, dy)) &&
           terrain_passable(terrain, shifted(from, -dx, -dy), shifted(to, -dx, -dy));
}

/* How far a coordinate must move, and which way, to be clear of its tile's edges. */
static int32_t shortfall(int32_t coordinate)
{
    int32_t within = coordinate & (TILE_UNITS - 1);
    return MIN(MAX(within, CLEARANCE_UNITS), TILE_UNITS - 1 - CLEARANCE_UNITS) - within;
}

struct position clearance_inset(struct position at)
{
    int32_t dx = shortfall(at.x), dy = shortfall(at.y), most = MAX(abs(dx), abs(dy));
    return shifted(at, ((dx > 0) - (dx < 0)) * most, ((dy > 0) - (dy < 0)) * most);
}
