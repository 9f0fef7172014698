/* What the store's threads share.
 *
 *   submit --> writer --> poll      Commits.
 *   submit --> reader --> poll      Reads.
 *   submit --> writer --> reader    A read made while its shard has commits out queues behind them.
 */
#pragma once

#include <pthread.h>

#include "storage/rocks/database.h"
#include "storage/rocks/folder.h"
#include "storage/rocks/handoff.h"

enum {
    CACHE_LINE_BYTES = 64,
    FINAL_RESERVE_DIVISOR = 4, /* Commits that use the reserve leave this fraction of it. */
};

struct rocks_port {
    /* The shard's. */
    _Alignas(CACHE_LINE_BYTES) struct store_port port;
    struct rocks *rocks;
    uint32_t shard;
    struct store_queue for_writer, for_reader, unpolled;

    _Alignas(CACHE_LINE_BYTES) struct handoff to_writer;
    struct handoff to_reader, to_shard;
    atomic_uint commits_out; /* Submitted, and not yet durable or refused. */

    /* The writer's. */
    _Alignas(CACHE_LINE_BYTES) struct store_queue ungrouped;
    struct store_queue grouped;

    /* The reader's. */
    struct store_queue unread;
};

struct rocks_thread {
    pthread_t id;
    struct bell bell;
    bool started;
};

struct rocks {
    struct store store;
    struct rocks_options options; /* Without its folder, which was only lent. */
    struct folder folder;
    rocksdb_t *db;

    struct rocks_port *ports; /* One for each shard, and a last for `call`. */
    uint32_t port_count;
    pthread_mutex_t call_lock;
    struct bell call_bell;

    struct rocks_thread writer, reader;
    atomic_bool closing;
};

static inline uint64_t rocks_reserve_bytes(const struct rocks_options *options)
{
    return (uint64_t)options->reserve_mib << 20;
}

/* Empties `answers`, and wakes whoever polls the port if there were any. */
static inline void rocks_deliver(struct rocks_port *port, struct store_queue *answers)
{
    struct rocks *rocks = port->rocks;
    if (!handoff_give(&port->to_shard, answers)) return;
    if (port->shard < rocks->options.shards)
        rocks->options.wake(rocks->options.context, port->shard);
    else
        bell_ring(&rocks->call_bell);
}

/* Takes over a locked folder, which it closes if it fails. */
struct store *rocks_open_in(const struct rocks_options *options, struct folder folder,
                            struct refusal why);

/* The bodies of the two threads. Each takes the store, and returns once it is closing. */
void *rocks_run_writer(void *store);
void *rocks_run_reader(void *store);
