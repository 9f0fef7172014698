/* What the bots count. */
#pragma once

#include <stdbool.h>

#include "perf/bench/histogram.h"

/* Half-open. Zero is empty. */
struct window {
    uint64_t from_us, to_us;
};

static inline bool window_contains(struct window window, uint64_t us)
{
    return us >= window.from_us && us < window.to_us;
}

struct tally {
    /* Of inputs that were due in the measured window, whenever their fate was learnt. */
    uint64_t inputs_due, inputs_acknowledged, inputs_stale;
    struct histogram latency_us, ack_us, send_delay_us;
    uint64_t latency_unseen;

    /* Of the views checked, which begin with the window and may outlast it. */
    uint64_t views_checked, views_silent, view_errors;
    uint64_t view_entities, view_bots, view_bots_walking;

    uint64_t transitions; /* Begun in the window. */

    /* Of the whole run. */
    uint64_t transition_errors, disconnects, check_bytes;
};
