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

#include "core/base/buffer.h"
#include "core/base/id.h"
#include "core/instance/instance.h"

enum {
    /* Nobody is handed over for pacing this near a border, or this soon after the last time. */
    ZONE_MARGIN_TILES = 4,
    ZONE_STAY_MS = 1000,
    /* Or sooner, a stride from the end of the range. */
    ZONE_OVERDUE_TILES = SECTOR_TILES - ZONE_MARGIN_TILES,
    ZONE_FAREWELL_BITS = 8,
};

enum urge { URGE_NONE, URGE_DUE, URGE_OVERDUE };

struct summons {
    uint64_t victim, killer, until_ms;
};

struct farewell {
    uint64_t id, term;
};

struct zone {
    struct instance *instance;
    struct seat seat;
    uint32_t number;
    struct rect home, range, band;
    struct timer chores;
    bool stepped; /* Since the last chores. */

    /* zone/border */
    struct border *borders;            /* To each zone of the map, itself included. */
    ARRAY(struct border *) neighbours; /* Those whose bands meet its range. */
    struct list borders_due;

    /* zone/reflection */
    struct list reflections, walking;
    struct farewell farewells[1 << ZONE_FAREWELL_BITS]; /* The latest, by a hash of the id. */

    /* zone/migration */
    struct list strays;
    struct buffer packing;

    /* zone/booking: those of other zones' deals. */
    struct list bookings_waiting;
    uint32_t bookings;

    /* zone/summons: one for a corpse at most. */
    ARRAY(struct summons) summons;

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

static inline uint32_t zone_of_sector(const struct instance *instance, struct cell sector)
{
    return cut_zone_at(instance->map->cut, instance->sectors, sector);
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

/* Of any zone of the instance's map. */
struct rect zone_range(const struct instance *instance, uint32_t number);
struct rect zone_band(const struct instance *instance, uint32_t number);

/* How far outside the home, along either axis. At most 0 inside it. */
int32_t zone_depth_tiles(const struct zone *zone, struct position at);

/* Whether a unit of a zone should go to the one in whose home it stands. */
enum urge zone_urge(const struct realm *realm, const struct unit *unit);

void zone_init(struct instance *instance, const struct seat *seat, uint32_t number);
void zone_free(struct realm *realm, struct zone *zone);

/* Its part in a step: before anything moves, and before the view is published. */
void zone_begin_step(struct realm *realm, struct zone *zone);
void zone_end_step(struct realm *realm, struct zone *zone);

/* When it begins to step again. */
void zone_wake(struct realm *realm, struct zone *zone);

/* Has its chores done in the next slice: parcels are sent, and if it is deserted, its changes
 * reported and its strays handed over. */
void zone_rouse(struct realm *realm, struct zone *zone);

/* Whether it neither steps nor has anything to finish or to send. */
bool zone_is_still(const struct zone *zone);
