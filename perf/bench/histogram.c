#include "perf/bench/histogram.h"

#include "core/base/check.h"

enum { STEPS = 1 << HISTOGRAM_EXACT_BITS };

/* A small float: the shift is its exponent, and what is left of the value its mantissa. */
static uint32_t bucket_of(uint32_t value)
{
    uint32_t shift = 31 - HISTOGRAM_EXACT_BITS - (uint32_t)__builtin_clz(value | STEPS);
    return shift * STEPS + (value >> shift);
}

static uint64_t last_value_of(uint32_t bucket)
{
    uint32_t shift = MAX(bucket / STEPS, 1) - 1;
    return ((uint64_t)(bucket - shift * STEPS + 1) << shift) - 1;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    value = MIN(value, UINT32_MAX);
    histogram->buckets[bucket_of((uint32_t)value)]++;
    histogram->count++;
    histogram->max = MAX(histogram->max, value);
}

uint64_t histogram_percentile(const struct histogram *histogram, uint32_t per_mille)
{
    CHECK(histogram->count > 0 && per_mille > 0 && per_mille <= 1000);
    uint64_t rank = (histogram->count * per_mille + 999) / 1000;
    uint32_t bucket = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < rank;) seen += histogram->buckets[++bucket];
    return MIN(last_value_of(bucket), histogram->max);
}
