/* What players and creatures have in common: they walk, cast and are hurt. */
#pragma once

#include "core/space/entity.h"

enum { COOLDOWNS_MAX = 16 };

enum intent_kind { INTENT_STAND, INTENT_WALK, INTENT_GO_TO };

struct intent {
    enum intent_kind kind;
    uint8_t heading;
    struct position goal;
};

struct walker {
    struct intent intent;
    uint16_t speed;       /* Units a tick, when it walks. */
    bool aimed;           /* Its heading was chosen for the point that it is walking to. */
    uint8_t searches;     /* After bumping into something, on the way to this goal. */
    uint8_t point;        /* The next of `route`. */
    struct route *route;  /* NULL while it heads straight for the goal. */
    struct list in_queue; /* Linked while it waits for a route. */
};

struct cooldown {
    const struct spell *spell;
    uint64_t ends_ms;
};

struct unit {
    /* What every step touches comes first. */
    struct instance *instance; /* NULL while a player is in none. */
    uint64_t walked_tick;      /* Of the zone that it came from, if that was not behind this one. */
    struct walker walker;
    struct entity entity;

    uint64_t arrived_ms; /* When it last came from another zone. */
    struct cast *cast;   /* Until it is released. */
    uint32_t power, armor;
    uint64_t fought_ms; /* When it last struck or was struck. */
    struct cooldown cooldowns[COOLDOWNS_MAX];
};

/* NULL for an item, and for NULL. */
static inline struct unit *unit_of(struct entity *entity)
{
    return entity && entity->kind != ENTITY_ITEM ? CONTAINER_OF(entity, struct unit, entity) : NULL;
}

static inline bool unit_dead(const struct unit *unit)
{
    return unit->entity.vitals.health == 0 && unit->entity.vitals.health_max > 0;
}

/* Alive, and able to be hurt. */
static inline bool unit_fights(const struct unit *unit)
{
    return unit->entity.vitals.health > 0;
}
