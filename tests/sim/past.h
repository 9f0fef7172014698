/* What each entity of a cut map has been, as its owners had it. What other zones and clients know
 * of it is judged by this. */
#pragma once

#include "core/instance/instance.h"

struct rig;

/* Lasts until the next begins. Meanwhile the entity goes as reckoned, within one sector. */
struct episode {
    uint64_t ms, tick; /* When it began. */
    uint64_t instance; /* 0 while it is on no cut map. */
    uint32_t zone;
    struct position at;
    struct velocity velocity;
    uint16_t speed;
    uint8_t heading;
    uint64_t looks;
};

struct past {
    uint64_t id;
    ARRAY(struct episode) episodes; /* Never empty. */
    uint64_t census;                /* The last that found its owner. */
};

/* Notes how all that the zone owns is now. */
void past_note_zone(const struct rig *server, const struct instance *zone);

/* NULL if this start of the server has never had it on a cut map. */
struct past *past_of(const struct rig *server, uint64_t id);
const struct table *past_all(const struct rig *server);

static inline const struct episode *past_latest(const struct past *past)
{
    return &past->episodes.items[past->episodes.count - 1];
}

/* As reckoned, but it stops at the limit of positions, since the clock may jump by years. */
struct position episode_at(const struct episode *episode, uint64_t tick);

/* A hash of its type, name, count, vitals and fields. */
uint64_t past_looks(const struct entity *entity);

/* Whether from tick `first` to `last` it was on that copy and within those tiles, however it was
 * reckoned from any moment between them. */
bool past_stayed(const struct past *past, uint64_t instance, struct rect tiles, uint64_t first,
                 uint64_t last);

/* Whether it has changed zone, come or gone since then. Takes NULL. */
bool past_moved_since(const struct past *past, uint64_t ms);

/* The server has ended. */
void past_forget(const struct rig *server);
