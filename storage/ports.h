/* The ports of a store that has a writing and a reading thread, and the order that they keep.
 *
 *   submit --> writer --> poll      Commits.
 *   submit --> reader --> poll      Reads.
 *   submit --> writer --> reader    A read made while its shard has commits out queues behind them.
 */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "storage/handoff.h"
#include "storage/refuse.h"

enum { CACHE_LINE_BYTES = 64, GROUP_OPS_MAX = 8 * STORE_BATCH_OPS_MAX };

struct shard_port {
    /* The shard's. */
    _Alignas(CACHE_LINE_BYTES) struct store_port port;
    struct ports *ports;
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

struct store_thread {
    pthread_t id;
    struct bell bell;
    bool started;
};

struct ports {
    struct shard_port *each; /* One for each shard, and a last for ports_call(). */
    uint32_t count;
    uint32_t
        first_gathered; /* Moves on, so that a full group does not always leave out the same. */
    void (*wake)(void *context, uint32_t shard);
    void *context;

    pthread_mutex_t call_lock;
    struct bell call_bell;
    struct store_thread writer, reader;
    atomic_bool closing;
};

void ports_init(struct ports *ports, uint32_t shards, void (*wake)(void *context, uint32_t shard),
                void *context);

/* Each thread is given `store`, waits on its bell when idle, and returns once `closing` is set. */
bool ports_start(struct ports *ports, void *(*writer)(void *), void *(*reader)(void *), void *store,
                 struct refusal why);

/* Ends the threads, and frees the requests that are left. */
void ports_close(struct ports *ports);

/* As `port` and `call` in storage/store.h. */
struct store_port *ports_of_shard(struct ports *ports, uint32_t shard);
void ports_call(struct ports *ports, struct store_request *request);

/* For the writer. Gives `stage` the commits of the next group, in order, of up to GROUP_OPS_MAX
 * ops. False if none was waiting. */
bool ports_gather(struct ports *ports, void (*stage)(void *context, struct store_request *commit),
                  void *context);

/* For the writer, once the group is durable. Refusals wait for that too: a conflict may be with a
 * write of the same group. */
void ports_report(struct ports *ports);

/* Empties `answers`, and wakes whoever polls the port if there were any. */
void port_deliver(struct shard_port *port, struct store_queue *answers);

/* New threads, a library's among them, inherit the mask. Returns the one to put back. */
sigset_t signals_leave_to_caller(void);
