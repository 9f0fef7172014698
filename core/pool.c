#include "core/pool.h"

#include <stddef.h>

const struct pool_member *pool_find(const struct server_pool *pool, uint32_t incarnation)
{
    for (uint32_t i = 0; i < pool->count; i++)
        if (pool->members[i].incarnation == incarnation) return &pool->members[i];
    return NULL;
}

bool pool_is_gone(const struct server_pool *pool, uint32_t incarnation)
{
    return incarnation <= pool->horizon && !pool_find(pool, incarnation);
}

/* Ties are broken at random, so that choosers who know the same do not all choose the same. */
const struct pool_member *pool_choose(const struct server_pool *pool, const uint32_t *expected,
                                      uint32_t except, struct random *random)
{
    const struct pool_member *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    uint32_t ties = 0;
    for (uint32_t i = 0; i < pool->count; i++) {
        const struct pool_member *member = &pool->members[i];
        if (!member->healthy || member->status != MEMBER_OPEN || member->incarnation == except)
            continue;
        uint64_t seats = (uint64_t)member->players + (expected ? expected[i] : 0);
        uint64_t rank = seats < member->capacity ? seats : UINT64_MAX;
        if (rank > best_rank) continue;
        ties = rank < best_rank ? 1 : ties + 1;
        best_rank = rank;
        if (random_below(random, ties) == 0) best = member;
    }
    return best;
}
