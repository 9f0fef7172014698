/* Where a shard's time goes: for each phase, a histogram of its time in one tick. It costs a few
 * clock readings a wake and two a step, so it is always on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PHASES(X)                                                                                  \
    X(INPUT, "input")                                                                              \
    X(STORE, "store")                                                                              \
    X(STEP, "step")                                                                                \
    X(FRAMES, "frames")                                                                            \
    X(OUTPUT, "output")                                                                            \
    X(KERNEL, "kernel")                                                                            \
    X(TOTAL, "total")

enum phase {
#define X(name, text) PHASE_##name,
    PHASES(X)
#undef X
};

/* Four buckets to each doubling, so a bound is at most 25% above its samples. The last is at 33 s,
 * and takes all that is longer. */
enum { PHASE_COUNT = PHASE_TOTAL + 1, PHASE_BUCKETS = 96 };

struct phase_histogram {
    uint64_t counts[PHASE_BUCKETS];
    uint64_t ticks, sum_us, max_us;
};

/* Zero is ready. */
struct phases {
    enum phase current;
    uint64_t since_ns;
    uint64_t tick, spent_ns[PHASE_COUNT];
    uint64_t busy_ns; /* In all the ticks before this one. */
    bool stepped;     /* Only a tick in which some instance stepped is recorded. */
    struct phase_histogram histograms[PHASE_COUNT];
};

/* Starts a wake, in PHASE_INPUT. If the tick has changed, records the last one first. */
void phases_wake(struct phases *phases, uint64_t tick, uint64_t now_ns);

/* Charges the time since the last call to the phase that was current. */
static inline void phases_enter(struct phases *phases, enum phase phase, uint64_t now_ns)
{
    phases->spent_ns[phases->current] += now_ns - phases->since_ns;
    phases->stepped |= phase == PHASE_FRAMES;
    phases->current = phase;
    phases->since_ns = now_ns;
}

void phase_record(struct phase_histogram *histogram, uint64_t ns);

/* The most that a sample in this bucket can be. */
uint64_t phase_bucket_us(uint32_t bucket);

/* What `percent` of the ticks took at most, rounded up to a bucket. 0 if there were none. */
uint64_t phase_percentile_us(const struct phase_histogram *histogram, uint32_t percent);

void phase_merge(struct phase_histogram *into, const struct phase_histogram *from);
