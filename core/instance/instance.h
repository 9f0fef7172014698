/* One live copy of one map, or one zone of it. It steps once a tick while it has an audience, and
 * otherwise costs nothing but its sectors' timers. */
#pragma once

#include "core/instance/player.h"
#include "core/mail.h"
#include "core/script/hooks.h"
#include "core/space/grid.h"
#include "core/stats.h"

enum ground_mode {
    GROUND_LAZY,     /* Sectors are read one by one, and evicted. */
    GROUND_READING,  /* All of it is being read at once. */
    GROUND_RESIDENT, /* All of it is in memory, and stays. */
};

struct instance {
    uint64_t id;
    const struct map *map;
    struct instance *first_floor, *next_floor;
    struct zone *zone;   /* NULL unless the map is cut. */
    struct rect sectors; /* The map's. */
    int32_t view_radius, load_radius;
    uint16_t walk_speed; /* Units a tick. */

    uint64_t tick;     /* Of the last step. */
    uint32_t phase_ms; /* How far into each tick it steps. */
    struct timer step;
    struct random random;

    struct grid grid;
    struct view view;
    ARRAY(struct player *) players; /* Bounded by the group's seats. */
    uint32_t audience;              /* Those, and the reflections of players. */

    /* instance/surroundings */
    struct terrain terrain; /* The map's, and the shut doors. */
    bool *doors_open;
    uint8_t daylight;

    /* creature/creature. The setting `instance_creatures` bounds these. */
    struct list creatures, creatures_due;
    uint32_t creature_count;
    ARRAY(struct creature *) awake;
    struct table dens; /* The set of those that have a creature, in whichever zone. */
    bool dens_owed;    /* In some sector. */

    /* combat/casts */
    struct list casts;

    /* item/deal */
    struct list deals;
    uint32_t incoming; /* As in a sector. */
    struct player *keeper;

    struct playbook scripts;

    /* instance/ground */
    struct list decayed; /* The timers of items that are due to go. */
    struct place ground;
    enum ground_mode ground_mode;
    struct store_request *ground_read; /* In GROUND_READING, like the next two. */
    struct key *ground_after;
    struct timer ground_retry;
};

/* `first_floor` is NULL for the first of its site. */
struct instance *instance_new(struct realm *realm, const struct seat *seat, const struct map *map,
                              uint32_t zone, struct instance *first_floor);
void instance_free(struct realm *realm, struct instance *instance);

/* For player.c. The last to be dismissed is pinned until the instance's commits are durable. A zone
 * also commits with no player of its own, so the end of its site waits for it instead. */
void instance_admit(struct realm *realm, struct instance *instance, struct player *player);
void instance_dismiss(struct realm *realm, struct instance *instance, struct player *player);

void instance_gain_audience(struct realm *realm, struct instance *instance);
void instance_lose_audience(struct realm *realm, struct instance *instance);

/* Brings the tick of a deserted instance up to the time. */
void instance_keep_time(const struct realm *realm, struct instance *instance);

/* Every entity comes and goes by these. Its sector must be open. */
void instance_add(struct realm *realm, struct instance *instance, struct entity *entity);
void instance_remove(struct realm *realm, struct instance *instance, struct entity *entity);

/* The same, for one that only changes zone, or is a reflection: neither scripts nor neighbours hear
 * that it has come or gone. */
void instance_put(struct realm *realm, struct instance *instance, struct entity *entity);
void instance_lift(struct realm *realm, struct instance *instance, struct entity *entity);

/* NULL unless the id is the instance's own. */
static inline struct entity *instance_own(const struct instance *instance, uint64_t id)
{
    struct entity *entity = grid_find(&instance->grid, id);
    return entity && !entity->reflected ? entity : NULL;
}

/* Whether that many more entities may be made. Each counts a refusal. Players, loot and what is
 * already stored are never asked about, and only take up room. */
bool instance_has_room(struct realm *realm, const struct instance *instance, uint32_t entities);
bool sector_has_room(struct realm *realm, const struct sector *sector, uint32_t entities);

/* Runs the scripts that wait, and stores what they and the rules have left due. So that no loop has
 * the world change under it, this is the only place where notices reach scripts; it must not be
 * called from a script. */
void instance_settle(struct realm *realm, struct instance *instance);

/* Whether no player is in it, or looks into it from another zone. Then it does not step. */
static inline bool instance_deserted(const struct instance *instance)
{
    return instance->audience == 0;
}

/* NULL unless the id is a player or a creature of the instance, or the reflection of one. */
static inline struct unit *instance_unit(const struct instance *instance, uint64_t id)
{
    return unit_of(grid_find(&instance->grid, id));
}

/* The tick whose position it has. */
static inline uint64_t unit_tick(const struct unit *unit)
{
    return MAX(unit->instance->tick, unit->walked_tick);
}

/* Whether another zone has already walked it through this step. */
static inline bool unit_is_early(const struct unit *unit)
{
    return unit->walked_tick >= unit->instance->tick;
}

/* The map's sectors within `radius` of one. */
static inline struct rect instance_around(const struct instance *instance, struct cell sector,
                                          int32_t radius)
{
    return rect_clip(rect_around(sector, radius), instance->sectors);
}

/* When the last step was due. */
uint64_t instance_step_due_ms(const struct instance *instance, uint32_t tick_hz);

struct sector_stats instance_sector_stats(const struct instance *instance,
                                          const struct sector *sector);
