/* What the bots count. */
#pragma once

#include <stdbool.h>

#include "perf/bench/histogram.h"
#include "perf/bench/visit.h"

/* Half-open. Zero is empty. */
struct window {
    uint64_t from_us, to_us;
};

static inline bool window_contains(struct window window, uint64_t us)
{
    return us >= window.from_us && us < window.to_us;
}

static inline bool window_is_past(struct window window, uint64_t us)
{
    return window.to_us && us >= window.to_us;
}

struct tally {
    /* Of inputs that were due in the measured window, whenever their fate was learnt. */
    uint64_t inputs_due, inputs_acknowledged, inputs_stale;
    struct histogram latency_us, ack_us, send_delay_us;
    uint64_t latency_unseen;
    struct histogram across_us; /* The part of the latency that was seen over a border. */
    struct histogram town_us;   /* That of --town, which is no part of it. */

    /* Of the views checked, which begin with the window and may outlast it. */
    uint64_t views_checked, views_silent, view_errors;
    uint64_t view_entities, view_positions, view_bots, view_bots_walking;

    /* Of trips, moves and logouts that were due in the window, and sectors that came into view. */
    struct histogram transition_us, confirm_us, load_us;
    struct histogram handoff_us; /* Until the first frame at the other server. */
    uint64_t moves_refused, relogins;
    uint64_t casts, casts_refused; /* Answered in the window. */

    /* Of a storm or a stampede. */
    uint64_t arrivals, arrivals_failed, stalled, stalled_dropped;
    struct histogram rush_us; /* The latency of the inputs that were due while it lasted. */

    struct {
        uint64_t endings[ENDINGS], resumes;
        uint64_t fell_behind; /* Dropped as slow readers, without having stalled. */
        uint64_t crossings;   /* Portals to another core. */
        uint64_t misplaced;   /* Items that were not as confirmed when their bot came back. */
    } soak;

    /* Of the muster: the bots that observers should have seen, and the differences. */
    uint64_t rest_sightings, rest_errors;

    /* Of the whole run. False despawns and the muster's differences are view errors too. */
    uint64_t transition_errors, disconnects, false_despawns;
};
