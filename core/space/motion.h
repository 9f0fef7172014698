/* Reckoning: the integer formula of proto.txt, shared by the server and its clients. */
#pragma once

#include "core/space/position.h"

/* Units a tick. */
struct velocity {
    int32_t x, y;
};

/* Heading 0 is +x and 64 is +y. Never longer than `speed`, in units a tick. */
struct velocity motion_velocity(uint8_t heading, uint16_t speed);

/* Where `from` is after `ticks`, which may be negative. Wraps rather than overflows. */
static inline struct position motion_reckon(struct position from, struct velocity velocity,
                                            int32_t ticks)
{
    return (struct position){(int32_t)((uint32_t)from.x + (uint32_t)velocity.x * (uint32_t)ticks),
                             (int32_t)((uint32_t)from.y + (uint32_t)velocity.y * (uint32_t)ticks),
                             from.z};
}

/* The heading that points most nearly from `from` to `to`. */
uint8_t motion_heading(struct position from, struct position to);
