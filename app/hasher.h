/* A pool of threads that hash and compare passwords with argon2id. */
#pragma once

#include "core/effects.h"

struct hasher;

struct hasher_options {
    uint32_t shards, jobs_per_shard; /* The core never has more than that out. */
    uint32_t threads, memory_kib, passes;
    void *context;
    void (*wake)(void *context, uint32_t shard); /* That shard has jobs to poll. */
};

/* NULL, with errno set, if a thread cannot be started. */
struct hasher *hasher_open(const struct hasher_options *options);
struct hash_port *hasher_port(struct hasher *hasher, uint32_t shard);

/* Waits for the jobs in progress, and abandons the rest. */
void hasher_close(struct hasher *hasher);
