/* One live copy of one map. It steps once a tick while it has players, and otherwise costs nothing
 * but its sectors' timers. */
#pragma once

#include "core/mail.h"
#include "core/space/grid.h"
#include "core/stats.h"
#include "core/view/view.h"

struct realm;

enum intent_kind { INTENT_STAND, INTENT_WALK, INTENT_GO_TO };

struct intent {
    enum intent_kind kind;
    uint8_t heading;
    struct position goal;
};

/* Embedded in its session. */
struct player {
    struct instance *instance; /* NULL while it is in none. */
    struct intent intent;
    bool intent_new; /* Not yet applied by a step. */
    bool stepped;    /* It has been through a step of this instance. */
    uint16_t sequence;
    uint32_t index; /* In the instance's players. */
    struct viewer viewer;
    struct entity entity;
};

enum ground_mode {
    GROUND_LAZY,     /* Sectors are read one by one, and evicted. */
    GROUND_READING,  /* All of it is being read at once. */
    GROUND_RESIDENT, /* All of it is in memory, and stays. */
};

struct instance {
    uint64_t id;
    const struct map *map;
    struct instance *next_floor;
    struct rect sectors; /* The map's. */
    int32_t view_radius, load_radius;
    uint16_t walk_speed; /* Units a tick. */

    uint64_t tick;     /* Of the last step. */
    uint32_t phase_ms; /* How far into each tick it steps. */
    struct timer step;

    struct grid grid;
    struct view view;
    ARRAY(struct player *) players; /* Bounded by the group's seats. */

    struct place ground;
    enum ground_mode ground_mode;
    struct store_request *ground_read; /* In GROUND_READING, like the next two. */
    struct key *ground_after;
    struct timer ground_retry;
};

struct instance *instance_new(struct realm *realm, const struct seat *seat, const struct map *map);
void instance_free(struct realm *realm, struct instance *instance);

/* The player's entity has its id, name, position and heading, and its viewer has a connection. */
void instance_enter(struct realm *realm, struct instance *instance, struct player *player);
void instance_leave(struct realm *realm, struct player *player);

/* The next step applies the last intent given before it. */
static inline void player_intend(struct player *player, struct intent intent, uint16_t sequence)
{
    player->intent = intent;
    player->intent_new = true;
    player->sequence = sequence;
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
