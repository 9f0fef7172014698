/* One zone of a map that is cut. It is an instance like any other, and knows the rest of its map
 * only by the parcels that cross its borders (zone/border.h).
 *
 * Three rectangles of sectors, each inside the next, say what it has:
 *
 *   home   It alone reads and writes their ground, and fills their dens.
 *   range  One sector more. Its players and creatures may be anywhere in it, so that a crossing can
 *          wait for a good moment.
 *   band   Whatever can be seen or loaded from the range. Other zones report what they own there.
 *
 * All zones of a map share the copy's id, as the floors of a dungeon do. */
#pragma once

#include "core/base/id.h"
#include "core/instance/instance.h"

struct zone {
    struct instance *instance;
    struct seat seat;
    uint32_t number;
    struct rect home, range, band;
    struct timer chores;
    bool stepped; /* Since the last chores. */
    bool closing; /* Its copy has ended, and it only finishes its deals. */

    /* zone/border */
    struct border *borders;            /* To each zone of the map, itself included. */
    ARRAY(struct border *) neighbours; /* Those whose bands meet its range. */
    struct list borders_due;

    /* zone/reflection */
    struct list walking;

    /* zone/migration */
    struct list strays;

    /* instance/surroundings: when each door last moved, so that all zones agree on the latest. */
    uint64_t *door_stamps;
};

/* The zones of a copy are dealt round the shards, from the one that its id names. */
static inline uint32_t zone_shard(uint64_t instance, uint32_t zone, uint32_t shards)
{
    return (id_shard(instance, shards) + zone) % shards;
}

/* 0 on a map that is whole. */
static inline uint32_t zone_at(const struct map *map, struct position at)
{
    return cut_zone_at(map->cut, rect_sectors(map->terrain.bounds), position_sector(at));
}

/* Whether the sector is in the home, or in the range. A whole map has all of them. */
static inline bool instance_owns(const struct instance *instance, struct cell sector)
{
    return !instance->zone || rect_contains(instance->zone->home, sector);
}

static inline bool instance_reaches(const struct instance *instance, struct cell sector)
{
    return !instance->zone || rect_contains(instance->zone->range, sector);
}

/* The range of any zone of the instance's map. */
struct rect zone_range(const struct instance *instance, uint32_t number);

void zone_init(struct instance *instance, const struct seat *seat, uint32_t number);
void zone_free(struct realm *realm, struct zone *zone);

/* Its part in a step: before anything moves, and before the view is published. */
void zone_begin_step(struct realm *realm, struct zone *zone);
void zone_end_step(struct realm *realm, struct zone *zone);

/* Has the chores done in the next slice, for what cannot wait for a step. */
void zone_rouse(struct realm *realm, struct zone *zone);

/* Whether it neither steps nor has a commit to wait for. */
bool zone_is_still(const struct zone *zone);
