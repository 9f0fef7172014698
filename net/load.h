/* How near a shard is to letting its tick slip, on the scale of LOAD_FULL.
 *
 * A sample is the share of its time that the shard worked, or how near a step came to being late,
 * whichever is more. The load is the median of the last few, so a single stall, however long, does
 * not move it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { STEP_LATE_MS = 25, LOAD_SAMPLES = 9 };

/* Zero is ready. */
struct load {
    uint32_t permille;
    uint64_t
        late_ms; /* The caller keeps here the worst lateness of a step since the last sample. */

    uint64_t tick, busy_ns; /* At the last sample. */
    uint32_t samples[LOAD_SAMPLES], next;
};

/* `busy_ns` is all the work done before this tick. Returns whether it was time for a sample: once a
 * tick, and at most about 20 times a second. */
bool load_sample(struct load *load, uint64_t tick, uint32_t tick_hz, uint64_t busy_ns);
