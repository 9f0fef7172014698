#include "net/phases.h"

#include "core/base/check.h"

enum { SPLIT_BITS = 2, SPLIT = 1 << SPLIT_BITS };

static uint32_t bucket_of(uint64_t us)
{
    if (us < SPLIT) return (uint32_t)us;
    uint32_t shift = (uint32_t)(63 - __builtin_clzll(us)) - SPLIT_BITS;
    return MIN(shift * SPLIT + (uint32_t)(us >> shift), PHASE_BUCKETS - 1);
}

uint64_t phase_bucket_us(uint32_t bucket)
{
    if (bucket < SPLIT) return bucket;
    return ((uint64_t)(SPLIT + bucket % SPLIT + 1) << (bucket / SPLIT - 1)) - 1;
}

void phase_record(struct phase_histogram *histogram, uint64_t ns)
{
    uint64_t us = ns / 1000;
    histogram->counts[bucket_of(us)]++;
    histogram->ticks++;
    histogram->sum_us += us;
    histogram->max_us = MAX(histogram->max_us, us);
}

void phases_wake(struct phases *phases, uint64_t tick, uint64_t now_ns)
{
    phases->current = PHASE_INPUT;
    phases->since_ns = now_ns;
    if (tick == phases->tick) return;

    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        if (phase == PHASE_TOTAL) phases->busy_ns += phases->spent_ns[phase];
        if (phases->stepped) phase_record(&phases->histograms[phase], phases->spent_ns[phase]);
        phases->spent_ns[PHASE_TOTAL] += phases->spent_ns[phase];
        phases->spent_ns[phase] = 0;
    }
    phases->tick = tick;
    phases->stepped = false;
}

uint64_t phase_percentile_us(const struct phase_histogram *histogram, uint32_t percent)
{
    uint64_t seen = 0;
    for (uint32_t bucket = 0; bucket < PHASE_BUCKETS - 1; bucket++) {
        seen += histogram->counts[bucket];
        if (seen * 100 >= histogram->ticks * percent)
            return MIN(phase_bucket_us(bucket), histogram->max_us);
    }
    return histogram->max_us;
}

void phase_merge(struct phase_histogram *into, const struct phase_histogram *from)
{
    for (uint32_t bucket = 0; bucket < PHASE_BUCKETS; bucket++)
        into->counts[bucket] += from->counts[bucket];
    into->ticks += from->ticks;
    into->sum_us += from->sum_us;
    into->max_us = MAX(into->max_us, from->max_us);
}
