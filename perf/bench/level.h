/* Whether a figure that is sampled at even intervals stays level. Zero is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/memory.h"

enum { LEVEL_SAMPLES_MIN = 50 };

struct level {
    ARRAY(int64_t) samples;
};

/* The medians of the samples' second quarter and of their last. The first is the warm-up. */
struct drift {
    int64_t warm, end;
};

void level_add(struct level *level, int64_t sample);

/* False if there are fewer than LEVEL_SAMPLES_MIN. */
bool level_drift(const struct level *level, struct drift *drift);

void level_free(struct level *level);
