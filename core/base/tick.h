/* Ticks are numbered from the start of the server, alike on every shard. */
#pragma once

#include <stdint.h>

static inline uint64_t tick_at(uint64_t ms, uint32_t tick_hz)
{
    return ms * tick_hz / 1000;
}

static inline uint64_t tick_begins_ms(uint64_t tick, uint32_t tick_hz)
{
    return (tick * 1000 + tick_hz - 1) / tick_hz;
}
