/* The io_uring back end. Open it, use it and close it on its shard's thread. */
#pragma once

#include <stdatomic.h>
#include <time.h>

#include "net/shard.h"

/* How to reach a shard's ring from elsewhere. Both last until every shard has stopped. */
struct uring_address {
    int ring; /* Set by uring_open(), for other rings. */
    int bell; /* An eventfd, for threads that have no ring. */
};

struct uring_options {
    uint32_t shard, shards;
    int listener;
    struct uring_address *addresses; /* Of every shard. */
    struct timespec origin;          /* CLOCK_MONOTONIC at the start of the server. */
};

/* NULL, with the cause and its cure in `error`, if the kernel refuses. */
struct io *uring_open(const struct uring_options *options, char *error, size_t error_size);
void uring_close(struct io *io);

/* Submits what was asked for, and waits. Returns the CPU time that took, in nanoseconds. */
uint64_t uring_wait(struct io *io, struct shard_wait wait);

/* From any thread. */
void uring_ring_bell(const struct uring_address *address);
