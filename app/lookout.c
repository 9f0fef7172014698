#include "app/lookout.h"

#include <string.h>

#include "core/base/check.h"

static struct sighting *find(struct lookout *lookout, uint32_t incarnation)
{
    const struct pool_member *member = pool_find(&lookout->leases, incarnation);
    return member ? &lookout->sightings[member - lookout->leases.members] : NULL;
}

void lookout_set_leases(struct lookout *lookout, const struct server_pool *leases)
{
    struct sighting kept[POOL_MEMBERS_MAX] = {0};
    for (uint32_t i = 0; i < leases->count; i++) {
        const struct sighting *known = find(lookout, leases->members[i].incarnation);
        if (known) kept[i] = *known;
    }
    memcpy(lookout->sightings, kept, sizeof kept);
    lookout->leases = *leases;
}

void lookout_asked(struct lookout *lookout, uint64_t now_ms)
{
    for (uint32_t i = 0; i < lookout->leases.count; i++) {
        struct sighting *sighting = &lookout->sightings[i];
        /* One that is starting is not on the bus yet. */
        bool starting = lookout->leases.members[i].status == MEMBER_STARTING;
        if (!sighting->awaited) *sighting = (struct sighting){!starting, .asked_ms = now_ms};
    }
}

void lookout_heard(struct lookout *lookout, const struct health *answer)
{
    struct sighting *sighting = find(lookout, answer->incarnation);
    if (sighting && answer->status <= MEMBER_DRAINING)
        *sighting = (struct sighting){.fresh = true, .answer = *answer};
}

void lookout_forgive(struct lookout *lookout)
{
    memset(lookout->sightings, 0, sizeof lookout->sightings);
}

void lookout_view(const struct lookout *lookout, uint64_t now_ms, struct server_pool *pool)
{
    *pool = lookout->leases;
    for (uint32_t i = 0; i < pool->count; i++) {
        struct pool_member *member = &pool->members[i];
        const struct sighting *sighting = &lookout->sightings[i];
        member->healthy &= !sighting->awaited || now_ms - sighting->asked_ms < lookout->timeout_ms;
        if (!sighting->fresh) continue;
        member->players = sighting->answer.players;
        member->capacity = sighting->answer.capacity;
        /* A status only ever moves on, so the later of the two is the newer. */
        member->status = MAX(member->status, (enum member_status)sighting->answer.status);
    }
}
