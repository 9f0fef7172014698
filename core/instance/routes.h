/* One shard's searches for ways round walls, first come first served, under a budget for each tick.
 *
 * Every search starts in a quick lane, with few nodes. Only a player's goes on to the slow lane, so
 * a goal that cannot be reached delays neither creatures nor short walks. */
#pragma once

#include "core/base/list.h"
#include "core/base/pool.h"
#include "core/settings.h"
#include "core/world/navigator.h"

struct realm;
struct unit;

struct lane {
    struct navigator *navigator;
    struct list queue;     /* Of units, each at most once. */
    struct unit *searcher; /* The first of the queue, once its search has begun. */
};

struct routes {
    struct lane quick, slow;
    struct pool pool;
    uint64_t tick;
    uint32_t budget; /* Left in that tick. */
};

void routes_init(struct routes *routes, const struct settings *settings);
void routes_free(struct routes *routes);

/* The unit waits, until its walker has a route to its goal or its intent has become INTENT_STAND.
 */
void routes_ask(struct realm *realm, struct unit *unit);

/* Gives it back the route that it had on another shard. */
void routes_resume(struct realm *realm, struct unit *unit, const struct route *route);

/* Drops the unit's route, or its wish for one. */
void routes_drop(struct realm *realm, struct unit *unit);

/* Spends what is left of this tick's budget. */
void routes_search(struct realm *realm);
