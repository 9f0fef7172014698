/* What a zone knows of the entities that other zones own in its band. Each stands in its grid, and
 * is carried forward by reckoning, so views, searches and broadcasts need no second case. Only its
 * owner changes it: whatever would do so here becomes an errand.
 *
 * The reflection of a player watches the zone's sectors as a player does, so they are loaded and
 * their creatures awake. */
#pragma once

#include "core/zone/border.h"

enum { BETWEEN_OWNERS_MS_MAX = 2000 };

struct reflection {
    struct unit unit; /* Only its `instance` and its `entity` mean anything. */
    uint32_t owner;   /* A zone. It is this one while the entity is on its way here. */
    uint64_t tick;    /* At which it was at `origin`. */
    struct position origin;
    bool held_back;      /* At the edge of the map, and so not where clients reckon it. */
    bool doubted;        /* During a refresh, until that names it. */
    struct timer expiry; /* Armed between owners, in case the next never speaks of it. */
    struct list in_zone, in_walking;
    char name[NAME_BYTES_MAX + 1];
};

/* NULL for an entity that is the zone's own, and for NULL. */
static inline struct reflection *reflection_of(struct entity *entity)
{
    return entity && entity->reflected ? CONTAINER_OF(entity, struct reflection, unit.entity)
                                       : NULL;
}

void reflections_update(struct realm *realm, struct zone *zone, const struct parcel *parcel);

/* Puts each that walks where it should be at the instance's tick. */
void reflections_step(struct realm *realm, struct zone *zone);

/* Stands in for an entity that has just been handed to `glimpse->heir`. */
void reflection_leave_behind(struct realm *realm, struct zone *zone, const struct glimpse *glimpse,
                             const char *name, struct span fields);

/* The entity has gone in that term, so what an earlier owner has yet to say of it is void. If this
 * is forgotten first, such a word leaves a ghost until its time between owners is up. */
void reflection_bid_farewell(struct zone *zone, uint64_t id, uint64_t term);

/* Makes way for the entity itself. Does nothing if there is none. */
void reflection_displace(struct realm *realm, struct zone *zone, uint64_t id);

void reflections_free(struct realm *realm, struct zone *zone);
