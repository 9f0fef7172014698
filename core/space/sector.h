/* 32x32 tiles of one instance. Each part is kept by the module that its comment names. */
#pragma once

#include "core/base/memory.h"
#include "core/base/timer.h"
#include "core/space/entity.h"

enum sector_state { SECTOR_UNLOADED, SECTOR_LOADING, SECTOR_READY };

/* How many ways there are to thin a view, and to slow a sector: see net/outlook.h. */
enum { TIERS = 6, SLOW_PACES = 4 };

/* Bytes that a frame builder has encoded, good while `stamp` is its current one. */
struct encoding {
    uint64_t stamp;
    uint32_t offset, size;
};

struct sector {
    /* space/grid */
    struct cell cell;
    uint32_t counts[ENTITY_KINDS];
    struct list entities[ENTITY_KINDS];

    /* view/view */
    uint64_t changed_step;
    uint32_t first_change, first_crossing;
    uint32_t slot_count; /* Handed out so far, the free ones included. */
    ARRAY(uint32_t) free_slots;

    /* Whoever builds frames. */
    struct encoding changes, bodies[TIERS], refresh, membership, catch_ups[SLOW_PACES];

    /* instance/ground */
    struct instance *instance;
    enum sector_state state;
    uint32_t watchers; /* Players who have it within their load radius. */
    uint32_t holds;    /* Unfinished deals that write to it. */
    uint32_t rows;     /* Stored or on their way, usable or not. They count against its limit. */
    uint32_t incoming; /* Entities that commits under way will add. */
    struct store_request *read;
    struct list in_queue, waiters;
    struct timer timer; /* Retries a failed read while watched, and evicts while not. */

    /* creature/creature */
    uint32_t viewers; /* Players who have it in view. */
    bool dens_owed;   /* A den here was left empty for lack of room. */
};

static inline uint32_t sector_population(const struct sector *sector)
{
    return sector->counts[ENTITY_PLAYER] + sector->counts[ENTITY_CREATURE] +
           sector->counts[ENTITY_ITEM];
}
