/* Which server takes what nobody is asking for. Each works that out from the pool by itself. They
 * may disagree for a moment, which the claims settle. */
#include <string.h>

#include "core/directory/claim.h"

static bool inherits(const struct pool_member *member)
{
    return member->status != MEMBER_DRAINING;
}

/* Names outlast restarts, so their order does too. */
static uint32_t rank_of(const struct server_pool *pool, const struct pool_member *member)
{
    uint32_t rank = 0;
    for (const struct pool_member *other = pool->members; other < pool->members + pool->count;
         other++) {
        int order = strcmp(other->name, member->name);
        rank += inherits(other) && (order ? order < 0 : other->incarnation < member->incarnation);
    }
    return rank;
}

struct share heirs_share(const struct realm *realm)
{
    const struct server_pool *pool = &realm->pool;
    const struct pool_member *self = pool_find(pool, realm->incarnation);
    struct share share = {.rank = self && inherits(self) ? rank_of(pool, self) : UINT32_MAX};
    for (uint32_t i = 0; i < pool->count; i++) share.heirs += inherits(&pool->members[i]);
    return share.heirs ? share : (struct share){.rank = 0, .heirs = 1};
}

static bool is_ready(const struct server_pool *pool, uint32_t rank)
{
    for (const struct pool_member *member = pool->members; member < pool->members + pool->count;
         member++)
        if (member->status == MEMBER_OPEN && member->healthy && rank_of(pool, member) == rank)
            return true;
    return false;
}

/* An open map moves to its heir when it is next empty, but only once for each change of the pool:
 * the heir's world may not have it. */
static void tend(struct realm *realm, struct claim *claim, uint32_t heir_rank)
{
    if (claim->state != CLAIM_HELD) {
        if (claim->heir || !claim->holder) claim_seek(realm, claim);
        return;
    }
    if (claim->heir || !claim->may_yield || claim->copy->seats_taken > 0 ||
        !is_ready(&realm->pool, heir_rank))
        return;
    claim->may_yield = false;
    copy_let_go(realm, claim->copy);
}

static uint64_t fingerprint(const struct server_pool *pool)
{
    uint64_t sum = 1;
    for (uint32_t i = 0; i < pool->count; i++) {
        struct random mixer = {(uint64_t)pool->members[i].incarnation << 1 |
                               inherits(&pool->members[i])};
        sum += random_next(&mixer);
    }
    return sum;
}

/* The standing copies of each kind are dealt round. */
void heirs_review(struct realm *realm)
{
    if (!claims_needed(realm) || realm->stopping) return;
    bool changed = fingerprint(&realm->pool) != realm->directory.pool_fingerprint;
    realm->directory.pool_fingerprint = fingerprint(&realm->pool);
    if (changed) patrol_begin(realm);

    const struct world *world = realm->world;
    struct share share = heirs_share(realm);
    uint32_t open_maps = 0, towns = 0;
    for (const struct group *group = world->groups; group < world->groups + world->group_count;
         group++) {
        if (!group->standing) continue;
        uint32_t heir_rank = (group->kind == MAP_OPEN ? open_maps++ : towns++) % share.heirs;
        if (copies_home(realm, group->label, 0) != realm->shard) continue;

        struct claim *claim = claim_find(realm, group, 0);
        if (!claim) claim = claim_new(realm, group, 0);
        claim->heir = heir_rank == share.rank;
        if (changed) {
            claim->holder = 0;
            claim->may_yield = group->kind == MAP_OPEN;
        }
        tend(realm, claim, heir_rank);
    }
}
