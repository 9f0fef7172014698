#include "perf/bench/level.h"

#include <string.h>

void level_add(struct level *level, int64_t sample)
{
    *ARRAY_PUSH(&level->samples) = sample;
}

static int compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int64_t median(const int64_t *samples, uint32_t count)
{
    int64_t *sorted = memory_new(count, sizeof *sorted);
    memcpy(sorted, samples, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare);
    int64_t middle = sorted[count / 2];
    free(sorted);
    return middle;
}

bool level_drift(const struct level *level, struct drift *drift)
{
    uint32_t count = level->samples.count, quarter = count / 4;
    if (count < LEVEL_SAMPLES_MIN) return false;
    drift->warm = median(level->samples.items + quarter, quarter);
    drift->end = median(level->samples.items + count - quarter, quarter);
    return true;
}

void level_free(struct level *level)
{
    free(level->samples.items);
}
