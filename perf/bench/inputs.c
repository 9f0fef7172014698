#include "perf/bench/inputs.h"

#include "core/base/check.h"

void inputs_add(struct inputs *inputs, struct input input)
{
    inputs->kept[inputs->count++ % INPUTS_KEPT] = input;
}

uint32_t inputs_kept_from(const struct inputs *inputs, uint32_t number)
{
    return inputs->count - MIN(inputs->count - number, INPUTS_KEPT);
}

const struct input *inputs_at(const struct inputs *inputs, uint32_t number)
{
    CHECK(number < inputs->count);
    return &inputs->kept[inputs_kept_from(inputs, number) % INPUTS_KEPT];
}

bool inputs_heading_taken(const struct inputs *inputs, uint8_t heading)
{
    uint32_t first = inputs->count - MIN(inputs->count, INPUTS_DISTINCT);
    return inputs_shown_by(inputs, first, heading) != first;
}

/* The SDK's sequences count from 1, modulo 2^16. */
uint32_t inputs_acknowledged_by(const struct inputs *inputs, uint16_t sequence)
{
    uint16_t later = (uint16_t)(inputs->count - sequence);
    return later < inputs->count - inputs->settled ? inputs->count - later : inputs->settled;
}

/* Oldest first, so that a viewer who is far behind is not credited with a later twin. */
uint32_t inputs_shown_by(const struct inputs *inputs, uint32_t seen, uint8_t heading)
{
    for (uint32_t number = inputs_kept_from(inputs, seen); number < inputs->count; number++)
        if (inputs->kept[number % INPUTS_KEPT].heading == heading) return number + 1;
    return seen;
}
