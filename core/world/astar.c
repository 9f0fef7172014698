#include "core/world/astar.h"

#include <string.h>

enum { BLOCK_SHIFT = 3, BLOCK_SIDE = 1 << BLOCK_SHIFT, BLOCK_NODES = BLOCK_SIDE * BLOCK_SIDE };
enum { STRAIGHTS = 4, STEPS = 8, STALE_PER_STEP_MAX = 8 };

/* Within 0.2% of 1 to the root of 2, and small enough to rank the frontier without a heap. */
enum { STRAIGHT_COST = 12, DIAGONAL_COST = 17 };
_Static_assert(2 * DIAGONAL_COST < ASTAR_RANKS,
               "a step raises an estimate by up to twice its cost");

#define NONE UINT32_MAX

/* Diagonal i lies between straights i and i + 1. */
static const struct cell steps[STEPS] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                         {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

enum state { UNKNOWN, WALL, OPEN, QUEUED, VISITED };

/* A node's number is its block's, times BLOCK_NODES, plus its place there. */
struct astar_block {
    struct cell place;
    uint32_t next; /* In its bucket. */
    uint8_t states[BLOCK_NODES];
    uint8_t arrivals[BLOCK_NODES]; /* The step that led here. With the cost, set once QUEUED. */
    uint32_t costs[BLOCK_NODES];
};

struct astar_entry {
    uint32_t node, below;
};

static uint32_t bucket_of(struct cell place)
{
    return ((uint32_t)place.x * 0x9e3779b1U + (uint32_t)place.y * 0x85ebca6bU) /
           (UINT32_MAX / ASTAR_BUCKETS + 1);
}

static uint32_t find_block(struct astar *astar, struct cell place)
{
    /* Buckets are never cleared. One is this search's if it leads to a block that belongs in it. */
    const struct astar_block *blocks = astar->blocks.items;
    uint32_t bucket = bucket_of(place), first = astar->buckets[bucket];
    if (first >= astar->blocks.count || bucket_of(blocks[first].place) != bucket) first = NONE;
    for (uint32_t i = first; i != NONE; i = blocks[i].next)
        if (cell_equal(blocks[i].place, place)) return i;

    astar->buckets[bucket] = astar->blocks.count;
    struct astar_block *block = ARRAY_PUSH(&astar->blocks);
    block->place = place;
    block->next = first;
    memset(block->states, UNKNOWN, sizeof block->states);
    return astar->blocks.count - 1;
}

static struct astar_block *block_of(const struct astar *astar, uint32_t node)
{
    return &astar->blocks.items[node / BLOCK_NODES];
}

static struct cell tile_of(const struct astar *astar, uint32_t node)
{
    struct cell place = block_of(astar, node)->place;
    return (struct cell){place.x * BLOCK_SIDE + (int32_t)(node % BLOCK_SIDE),
                         place.y * BLOCK_SIDE + (int32_t)(node % BLOCK_NODES / BLOCK_SIDE)};
}

/* `near` is NONE, or a node that is likely to share its block. May move the blocks. */
static inline uint32_t node_of(struct astar *astar, struct cell tile, uint32_t near)
{
    struct cell place = {tile.x >> BLOCK_SHIFT, tile.y >> BLOCK_SHIFT};
    bool shared = near != NONE && cell_equal(block_of(astar, near)->place, place);
    uint32_t block = shared ? near / BLOCK_NODES : find_block(astar, place);
    return block * BLOCK_NODES + (uint32_t)tile.y % BLOCK_SIDE * BLOCK_SIDE +
           (uint32_t)tile.x % BLOCK_SIDE;
}

static struct cell step_from(struct cell tile, uint32_t step)
{
    return (struct cell){tile.x + steps[step].x, tile.y + steps[step].y};
}

/* NONE for a blocked tile. */
static inline uint32_t open_node(struct astar *astar, struct cell tile, uint32_t near)
{
    uint32_t node = node_of(astar, tile, near);
    uint8_t *state = &block_of(astar, node)->states[node % BLOCK_NODES];
    if (*state == UNKNOWN) *state = terrain_blocked(astar->terrain, tile) ? WALL : OPEN;
    return *state == WALL ? NONE : node;
}

static uint32_t rank_of(const struct astar *astar, struct cell tile, uint32_t cost)
{
    uint32_t across = (uint32_t)abs(astar->goal.x - tile.x);
    uint32_t down = (uint32_t)abs(astar->goal.y - tile.y);
    uint32_t rest =
        MAX(across, down) * STRAIGHT_COST + MIN(across, down) * (DIAGONAL_COST - STRAIGHT_COST);
    return (cost + rest) % ASTAR_RANKS;
}

/* Queues a node, unless a way to it as cheap is known. Any earlier entry for it goes stale. */
static inline void offer(struct astar *astar, uint32_t node, struct cell tile, uint32_t cost,
                         uint32_t step)
{
    struct astar_block *block = block_of(astar, node);
    uint32_t i = node % BLOCK_NODES;
    if (block->states[i] >= QUEUED && block->costs[i] <= cost) return;
    block->states[i] = QUEUED;
    block->arrivals[i] = (uint8_t)step;
    block->costs[i] = cost;

    uint32_t rank = rank_of(astar, tile, cost);
    uint32_t below = astar->ranks_used >> rank & 1 ? astar->tops[rank] : NONE;
    astar->ranks_used |= UINT64_C(1) << rank;
    astar->tops[rank] = astar->entries.count;
    *ARRAY_PUSH(&astar->entries) = (struct astar_entry){node, below};
}

/* Of the cheapest, the newest: on open ground that runs straight at the goal. */
static uint32_t take(struct astar *astar)
{
    uint64_t ahead = astar->ranks_used >> astar->rank << astar->rank;
    astar->rank = (uint32_t)__builtin_ctzll(ahead ? ahead : astar->ranks_used);
    struct astar_entry entry = astar->entries.items[astar->tops[astar->rank]];
    astar->tops[astar->rank] = entry.below;
    if (entry.below == NONE) astar->ranks_used &= ~(UINT64_C(1) << astar->rank);
    return entry.node;
}

/* Many ways are equally short. The one along the line from start to goal smooths best. */
static bool prefers_diagonal(const struct astar *astar, struct cell tile)
{
    int64_t across = abs(astar->goal.x - astar->start.x),
            down = abs(astar->goal.y - astar->start.y);
    int64_t lean = abs(astar->goal.y - tile.y) * across - abs(astar->goal.x - tile.x) * down;
    return across > down ? lean > 0 : lean < 0;
}

static void expand(struct astar *astar, uint32_t node, struct cell tile)
{
    uint32_t around[STEPS];
    for (uint32_t i = 0; i < STRAIGHTS; i++) around[i] = open_node(astar, step_from(tile, i), node);
    for (uint32_t i = 0; i < STRAIGHTS; i++) {
        bool cuts_corner = around[i] == NONE || around[(i + 1) % STRAIGHTS] == NONE;
        around[STRAIGHTS + i] =
            cuts_corner ? NONE : open_node(astar, step_from(tile, STRAIGHTS + i), node);
    }

    uint32_t cost = block_of(astar, node)->costs[node % BLOCK_NODES];
    uint32_t first = prefers_diagonal(astar, tile) ? 0 : STRAIGHTS; /* The last offered wins. */
    for (uint32_t i = 0; i < STEPS; i++) {
        uint32_t step = (first + i) % STEPS;
        if (around[step] == NONE) continue;
        offer(astar, around[step], step_from(tile, step),
              cost + (step < STRAIGHTS ? STRAIGHT_COST : DIAGONAL_COST), step);
    }
}

void astar_begin(struct astar *astar, const struct terrain *terrain, struct cell start,
                 struct cell goal)
{
    astar->terrain = terrain;
    astar->start = start;
    astar->goal = goal;
    astar->visited = 0;
    astar->blocks.count = 0;
    astar->entries.count = 0;
    astar->ranks_used = 0;
    astar->rank = rank_of(astar, start, 0);
    offer(astar, node_of(astar, start, NONE), start, 0, 0);
}

enum astar_result astar_step(struct astar *astar, struct cell *tile)
{
    for (int i = 0; i < STALE_PER_STEP_MAX; i++) {
        if (!astar->ranks_used) return ASTAR_EXHAUSTED;
        uint32_t node = take(astar);
        uint8_t *state = &block_of(astar, node)->states[node % BLOCK_NODES];
        if (*state == VISITED) continue;
        *state = VISITED;
        astar->visited++;
        *tile = tile_of(astar, node);
        expand(astar, node, *tile);
        return ASTAR_VISITED;
    }
    return ASTAR_BUSY;
}

struct cell astar_before(struct astar *astar, struct cell tile)
{
    uint32_t node = node_of(astar, tile, NONE);
    struct cell step = steps[block_of(astar, node)->arrivals[node % BLOCK_NODES]];
    return (struct cell){tile.x - step.x, tile.y - step.y};
}

void astar_free(struct astar *astar)
{
    free(astar->blocks.items);
    free(astar->entries.items);
}
