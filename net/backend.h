/* The kernel's side of a shard's `io`: what uring.c and epoll.c have in common. Open one, use it
 * and close it on its shard's thread. All the shards of a server use the same kind. */
#pragma once

#include <time.h>

#include "net/io.h"

enum backend_kind {
    BACKEND_AUTO, /* A wish, for io_uring if the kernel allows it and otherwise epoll. */
    BACKEND_URING,
    BACKEND_EPOLL,
};

/* The most that one completion of a receive carries. */
enum { BACKEND_CHUNK_BYTES = 256 };

/* How to wake a shard from elsewhere. Both last until every shard has stopped. */
struct backend_address {
    int ring; /* Set by uring_open(), for other rings. */
    int bell; /* An eventfd, for threads that have no ring. */
};

struct backend_options {
    uint32_t shard, shards;
    int listener;
    struct backend_address *addresses; /* Of every shard. */
    struct timespec origin;            /* CLOCK_MONOTONIC at the start of the server. */
};

struct backend {
    struct io io;
    struct backend_options options;
    void (*wait)(struct backend *backend, uint64_t until_ms, bool or_activity);
    void (*close)(struct backend *backend);
};

/* Starts what was asked for, and waits as a `struct shard_wait` says. `next` must have been called
 * until it had no more. Returns the CPU time that took, in nanoseconds. */
uint64_t backend_wait(struct backend *backend, uint64_t until_ms, bool or_activity);

/* From any thread. */
void backend_ring_bell(const struct backend_address *address);

/* For the back ends: sets `options`, and `finish`, `close` and the clocks of `io`. */
void backend_init(struct backend *backend, const struct backend_options *options);

/* Zero once it has passed. */
struct timespec backend_time_until(const struct backend *backend, uint64_t until_ms);
