/* A* over tiles, a node at a time: eight directions, and no corner cut. */
#pragma once

#include "core/base/memory.h"
#include "core/world/terrain.h"

enum { ASTAR_NODES_MAX = 1 << 24, ASTAR_BUCKETS = 4096, ASTAR_RANKS = 64 };

/* Zero is idle. It keeps its memory from one search to the next. */
struct astar {
    const struct terrain *terrain;
    struct cell start, goal;
    uint32_t visited;

    /* What is known of the tiles met so far, hashed by place. */
    ARRAY(struct astar_block) blocks;
    uint32_t buckets[ASTAR_BUCKETS];

    /* The frontier: a stack of entries for each estimate of the whole way's cost. */
    ARRAY(struct astar_entry) entries;
    uint32_t tops[ASTAR_RANKS];
    uint64_t ranks_used; /* A bit for each. */
    uint32_t rank;       /* The cheapest. Dearer ones follow it, round the ring. */
};

enum astar_result { ASTAR_VISITED, ASTAR_BUSY, ASTAR_EXHAUSTED };

/* Takes constant time. `start` may be blocked. */
void astar_begin(struct astar *astar, const struct terrain *terrain, struct cell start,
                 struct cell goal);

/* Does one node's worth of work. On ASTAR_VISITED the shortest way to `*tile` has become known. The
 * goal only steers: the caller says when to stop, by ASTAR_NODES_MAX visits at the latest. */
enum astar_result astar_step(struct astar *astar, struct cell *tile);

/* The tile before a visited one, other than the start, on the shortest way to it. */
struct cell astar_before(struct astar *astar, struct cell tile);

void astar_free(struct astar *astar);
