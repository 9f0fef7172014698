/* Counts of values, in buckets at most 1/256 of their value wide. Zero is empty. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_EXACT_BITS = 8,
    HISTOGRAM_BUCKETS = (32 - HISTOGRAM_EXACT_BITS + 1) << HISTOGRAM_EXACT_BITS,
};

struct histogram {
    uint64_t count, max;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

/* A value above UINT32_MAX counts as that. */
void histogram_add(struct histogram *histogram, uint64_t value);

/* The least value that `per_mille` thousandths of the samples do not exceed, rounded up to the end
 * of its bucket. There must be a sample. */
uint64_t histogram_percentile(const struct histogram *histogram, uint32_t per_mille);
