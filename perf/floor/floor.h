/* The floor: a server that does the I/O of a game and nothing else.
 *
 * One thread wakes every 5 ms, reads what has arrived, and gives a tenth of its connections their
 * tick. It speaks enough of proto.txt for the benchmark's bots, and acknowledges their inputs in
 * padded frames of a set size and rate. It has no world, views, store, tickets, rate limits or
 * timeouts, and does not check the order of requests. */
#pragma once

#include "core/base/random.h"
#include "perf/floor/io.h"
#include "perf/floor/options.h"

enum { SOCKETS_MAX = 65536, SLICES = 10, SLICE_MS = TICK_MS / SLICES };

enum conn_state { CONN_LOBBY, CONN_WORLD, CONN_CLOSING };

struct conn {
    uint8_t *output, *input; /* `input` holds the start of a request that came in pieces. */
    uint32_t output_size, input_size;
    enum conn_state state;
    int32_t frames_owed;
    uint16_t ack;
    bool has_ack, receiving, sending;
};

struct floor {
    struct options options;
    struct io io;
    struct random random;
    uint32_t output_capacity;
    uint64_t now_ms; /* At the last wake, from the start. */
    uint64_t steps, steps_late;
    uint64_t last_id;
    int sockets_end;
    struct conn conns[SOCKETS_MAX]; /* By descriptor. */
};
