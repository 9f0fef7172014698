/* A timer wheel with one slot a slice. Timers are embedded in what they time. */
#pragma once

#include <stdint.h>

#include "core/base/list.h"

enum { SLICE_MS = 5, WHEEL_SLOTS = 1024 };

/* The time, as the caller read it. */
struct moment {
    uint64_t ms;     /* Monotonic, from the start of the server, the same on every shard. */
    int64_t wall_ms; /* Since 1970. */
};

struct timer {
    struct list link;
    uint64_t due_ms;
    void (*fire)(void *context, struct timer *timer);
};

struct wheel {
    uint64_t slice; /* Slots up to this one have been emptied into `due`. */
    struct list due, slots[WHEEL_SLOTS];
};

void wheel_init(struct wheel *wheel, uint64_t now_ms);

/* Arms or moves a timer. It fires in the first slice that starts at or after `due_ms`. */
void wheel_arm(struct wheel *wheel, struct timer *timer, uint64_t due_ms);

/* Disarms one due timer and calls it with `context`. Returns false when none is due. */
bool wheel_fire(struct wheel *wheel, uint64_t now_ms, void *context);

/* When to call wheel_fire() next: never after a timer is due, and at most a lap away. */
uint64_t wheel_next_ms(const struct wheel *wheel);

static inline void timer_cancel(struct timer *timer)
{
    list_remove(&timer->link);
}

static inline bool timer_armed(const struct timer *timer)
{
    return list_linked(&timer->link);
}
