/* The server's clock, held as the local time at which one of its ticks began. */
#pragma once

#include <worldring/client.h>

enum { US_PER_MS = 1000, US_PER_S = 1000000 };

/* Zero is a clock that has heard nothing. */
struct wr_clock {
    uint8_t tick_hz;
    uint32_t tick;
    uint64_t began_us;
};

static inline struct wr_time wr_clock_read(const struct wr_clock *clock, uint64_t now_us)
{
    if (clock->tick_hz == 0) return (struct wr_time){0};
    uint64_t elapsed_us = (int64_t)(now_us - clock->began_us) > 0 ? now_us - clock->began_us : 0;
    uint64_t microticks = elapsed_us * clock->tick_hz;
    return (struct wr_time){clock->tick + (uint32_t)(microticks / US_PER_S),
                            (uint32_t)(microticks % US_PER_S / clock->tick_hz)};
}

/* A frame proves that its tick has begun but not how long ago, so it only moves the clock on. */
static inline void wr_clock_reach(struct wr_clock *clock, uint8_t tick_hz, uint32_t tick,
                                  uint64_t now_us)
{
    if (clock->tick_hz == 0 || (int32_t)(tick - wr_clock_read(clock, now_us).tick) > 0)
        *clock = (struct wr_clock){tick_hz, tick, now_us};
}
