/* Finds ways, a little at a time. One navigator runs one search at once, on one shard. The grid's
 * is A*; a navigation mesh could stand behind the same calls. */
#pragma once

#include "core/world/terrain.h"

enum { ROUTE_POINTS_MAX = 32, ROUTE_LEG_TILES_MAX = 8 };

enum route_end {
    ROUTE_ARRIVES,   /* Its last point is the goal. */
    ROUTE_CONTINUES, /* The way has more points than fit: search again from the last. */
    ROUTE_NEAREST,   /* No way was found. It ends as near to the goal as the search came. */
};

/* Points to walk to in turn, without the start; there may be none. Each leg is at most
 * ROUTE_LEG_TILES_MAX long, and a walker who strays an eighth of a tile from it meets no wall,
 * apart from any that the start or the goal is itself that close to. All have the start's z. */
struct route {
    struct position points[ROUTE_POINTS_MAX];
    uint32_t count;
    enum route_end end;
    bool cut; /* The search visited as many nodes as it may. */
};

struct navigator {
    /* Abandons any earlier search. The terrain must last until this one has ended or is abandoned,
     * and may change meanwhile, at the cost of a poor route. The start may be on a blocked tile,
     * and the goal anywhere within UNITS_LIMIT. */
    void (*begin)(struct navigator *navigator, const struct terrain *terrain, struct position from,
                  struct position to);

    /* Does at most about `*budget` units of work, and subtracts what it did, stopping at 0. A unit
     * is what one node costs. Returns true, with `route` filled in, once the search has ended. */
    bool (*advance)(struct navigator *navigator, uint32_t *budget, struct route *route);

    void (*free)(struct navigator *navigator);
};

/* A* over tiles, in eight directions, cutting no corner. A search visits at most `nodes_max` tiles.
 * Its memory grows with the largest search so far, and is kept. */
struct navigator *navigator_of_tiles(uint32_t nodes_max);
