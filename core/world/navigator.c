/* The navigator of tiles. A search passes through the phases below. Each call of a phase does a
 * small, bounded piece of work and returns its cost, so a search can pause between any two. */
#include "core/world/navigator.h"

#include "core/world/astar.h"
#include "core/world/clearance.h"

enum {
    LEG_UNITS_MAX = ROUTE_LEG_TILES_MAX * TILE_UNITS,
    BEELINE_LEGS_MAX = 4,
    SHORE_TILES_MAX = 16,
    /* A leg's tiles, and the two extra waypoints at each end of a way. */
    LOOKAHEAD_MAX = ROUTE_LEG_TILES_MAX + 4,

    /* What other work costs, measured against a node. */
    LEG_COST = 2,
    TRACED_PER_UNIT = 4,
};

enum phase { BEELINE, SHORE, SEARCH, TRACE, SMOOTH, ENDED };

struct tile_navigator {
    struct navigator navigator;
    uint32_t nodes_max;

    const struct terrain *terrain;
    struct position from, to;
    enum phase phase;
    struct route route;

    struct cell target;  /* The goal's tile, or for one outside the map, a tile just outside. */
    int32_t shore_tiles; /* How far the nearest open tile is from the target, on the longer axis. */
    struct astar astar;
    struct cell best; /* The nearest to the goal so far. Tracing takes it back to the start. */

    /* The rest of the way, the next point last. A walker can go from each to the one after. */
    ARRAY(struct position) waypoints;
    uint32_t lookahead; /* How many of them the next try at a leg takes in. */
};

static struct position route_last(const struct tile_navigator *self)
{
    return self->route.count > 0 ? self->route.points[self->route.count - 1] : self->from;
}

/* Most chases are over open ground, and need no search. */
static uint32_t try_beeline(struct tile_navigator *self)
{
    struct position from = self->from, to = self->to;
    self->phase = SHORE;

    /* Rounding its ends may stretch a leg by under two units. */
    int32_t legs = 1;
    while (!position_within(from, to, legs * (LEG_UNITS_MAX - 2)))
        if (++legs > BEELINE_LEGS_MAX) return 0;

    bool there = position_equal(from, to) && !terrain_blocked(self->terrain, self->target);
    if (there || clearance_along(self->terrain, from, to)) {
        for (int32_t i = 1; i <= legs; i++)
            self->route.points[self->route.count++] = (struct position){
                from.x + (to.x - from.x) * i / legs, from.y + (to.y - from.y) * i / legs, from.z};
        self->phase = ENDED;
    }
    return (uint32_t)legs * LEG_COST;
}

static bool ring_blocked(const struct terrain *terrain, struct cell centre, int32_t radius)
{
    if (radius == 0) return terrain_blocked(terrain, centre);
    for (int32_t i = -radius; i < radius; i++)
        if (!terrain_blocked(terrain, (struct cell){centre.x + i, centre.y - radius}) ||
            !terrain_blocked(terrain, (struct cell){centre.x + radius, centre.y + i}) ||
            !terrain_blocked(terrain, (struct cell){centre.x - i, centre.y + radius}) ||
            !terrain_blocked(terrain, (struct cell){centre.x - radius, centre.y - i}))
            return false;
    return true;
}

/* A click on a wall or a lake would flood the map, unless the search knew how near it can get. */
static uint32_t find_shore(struct tile_navigator *self)
{
    int32_t radius = self->shore_tiles;
    if (radius < SHORE_TILES_MAX && ring_blocked(self->terrain, self->target, radius)) {
        self->shore_tiles++;
    } else {
        astar_begin(&self->astar, self->terrain, self->best, self->target);
        self->phase = SEARCH;
    }
    return 1 + (uint32_t)radius;
}

static int64_t distance_squared(struct cell a, struct cell b)
{
    int64_t dx = a.x - b.x, dy = a.y - b.y;
    return dx * dx + dy * dy;
}

static void end_search(struct tile_navigator *self)
{
    self->phase = TRACE;
    if (self->shore_tiles == 0 && cell_equal(self->best, position_tile(self->to))) {
        *ARRAY_PUSH(&self->waypoints) = self->to;
        *ARRAY_PUSH(&self->waypoints) = clearance_inset(self->to);
    } else {
        self->route.end = ROUTE_NEAREST;
        self->route.cut = self->astar.visited >= self->nodes_max;
        if (cell_equal(self->best, self->astar.start)) self->phase = ENDED;
    }
}

static uint32_t search(struct tile_navigator *self)
{
    struct cell tile, goal = position_tile(self->to);
    enum astar_result result =
        self->astar.visited < self->nodes_max ? astar_step(&self->astar, &tile) : ASTAR_EXHAUSTED;
    if (result == ASTAR_EXHAUSTED) end_search(self);
    if (result != ASTAR_VISITED) return 1;

    if (distance_squared(tile, goal) < distance_squared(self->best, goal)) self->best = tile;
    if (rect_contains(rect_around(self->target, self->shore_tiles), tile)) end_search(self);
    return 1;
}

static uint32_t trace(struct tile_navigator *self)
{
    for (int i = 0; i < TRACED_PER_UNIT; i++) {
        *ARRAY_PUSH(&self->waypoints) = tile_centre(self->best, self->from.z);
        if (cell_equal(self->best, self->astar.start)) {
            *ARRAY_PUSH(&self->waypoints) = clearance_inset(self->from);
            self->lookahead = LOOKAHEAD_MAX;
            self->phase = SMOOTH;
            break;
        }
        self->best = astar_before(&self->astar, self->best);
    }
    return 1;
}

static void add_point(struct tile_navigator *self, struct position point)
{
    if (position_equal(point, route_last(self))) return;
    if (self->route.count < ROUTE_POINTS_MAX) {
        self->route.points[self->route.count++] = point;
    } else {
        self->route.end = ROUTE_CONTINUES;
        self->phase = ENDED;
    }
}

/* Tries one leg, the longest first. */
static uint32_t smooth(struct tile_navigator *self)
{
    struct position last = route_last(self);
    const struct position *end = self->waypoints.items + self->waypoints.count;
    uint32_t taken = MIN(self->lookahead, self->waypoints.count);
    while (taken > 1 && !position_within(last, *(end - taken), LEG_UNITS_MAX)) taken--;

    if (taken > 1 && !clearance_along(self->terrain, last, *(end - taken))) {
        self->lookahead = taken - 1;
    } else {
        self->lookahead = LOOKAHEAD_MAX;
        self->waypoints.count -= taken;
        if (self->waypoints.count == 0) self->phase = ENDED;
        add_point(self, *(end - taken));
    }
    return LEG_COST;
}

static uint32_t work(struct tile_navigator *self)
{
    switch (self->phase) {
    case BEELINE: return try_beeline(self);
    case SHORE: return find_shore(self);
    case SEARCH: return search(self);
    case TRACE: return trace(self);
    case SMOOTH: return smooth(self);
    case ENDED: break;
    }
    return 0;
}

static void begin(struct navigator *navigator, const struct terrain *terrain, struct position from,
                  struct position to)
{
    struct tile_navigator *self = CONTAINER_OF(navigator, struct tile_navigator, navigator);
    struct cell goal = position_tile(to);
    struct rect bounds = terrain->bounds;
    self->terrain = terrain;
    self->from = from;
    self->to = (struct position){to.x, to.y, from.z};
    self->phase = BEELINE;
    self->route.count = 0;
    self->route.end = ROUTE_ARRIVES;
    self->route.cut = false;
    self->target = (struct cell){MIN(MAX(goal.x, bounds.left - 1), bounds.right),
                                 MIN(MAX(goal.y, bounds.top - 1), bounds.bottom)};
    self->shore_tiles = 0;
    self->best = position_tile(from);
    self->waypoints.count = 0;
}

static bool advance(struct navigator *navigator, uint32_t *budget, struct route *route)
{
    struct tile_navigator *self = CONTAINER_OF(navigator, struct tile_navigator, navigator);
    while (self->phase != ENDED) {
        if (*budget == 0) return false;
        uint32_t cost = work(self);
        *budget -= MIN(cost, *budget);
    }
    *route = self->route;
    return true;
}

static void release(struct navigator *navigator)
{
    struct tile_navigator *self = CONTAINER_OF(navigator, struct tile_navigator, navigator);
    astar_free(&self->astar);
    free(self->waypoints.items);
    free(self);
}

struct navigator *navigator_of_tiles(uint32_t nodes_max)
{
    struct tile_navigator *self = NEW(struct tile_navigator);
    self->navigator = (struct navigator){begin, advance, release};
    self->nodes_max = MIN(nodes_max, ASTAR_NODES_MAX);
    self->phase = ENDED;
    return &self->navigator;
}
