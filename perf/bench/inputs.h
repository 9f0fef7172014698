/* A bot's latest inputs, numbered from 0. Zero is empty. A heading is all that another player
 * learns of an input, so recent ones are kept distinct, and each names its input. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { INPUTS_KEPT = 64, INPUTS_DISTINCT = 16 };

struct input {
    uint64_t due_us;
    uint8_t heading;
};

struct inputs {
    uint32_t count;
    uint32_t settled; /* Those before this one were acknowledged, or went stale. */
    struct input kept[INPUTS_KEPT];
};

void inputs_add(struct inputs *inputs, struct input input);

/* `number`, or the first after it that is still kept. */
uint32_t inputs_kept_from(const struct inputs *inputs, uint32_t number);

/* For an input that is no longer kept, the oldest that is. */
const struct input *inputs_at(const struct inputs *inputs, uint32_t number);

/* Whether one of the last INPUTS_DISTINCT has it. */
bool inputs_heading_taken(const struct inputs *inputs, uint8_t heading);

/* These two return the number after the last input that is now known to have taken effect, or to
 * have been superseded by one that did. The first is for the bot itself. The second is for a viewer
 * that had seen those before `seen`, and is now shown `heading`. */
uint32_t inputs_acknowledged_by(const struct inputs *inputs, uint16_t sequence);
uint32_t inputs_shown_by(const struct inputs *inputs, uint32_t seen, uint8_t heading);
