/* The shards' threads, one for each core, and their back ends. Called from the main thread.
 *
 * They start in two steps, so that a kernel that refuses a back end is found before the data folder
 * is touched. */
#pragma once

#include "app/hasher.h"
#include "app/report.h"
#include "app/visits.h"
#include "net/backend.h"
#include "storage/store.h"

struct cores;

/* How many CPUs the process was given. */
uint32_t cores_available(void);

/* Starts the threads, which open their back ends and wait. NULL, with one line in `error`, on
 * failure.
 */
struct cores *cores_open(uint32_t count, enum backend_kind backend, const int *listeners,
                         char *error, size_t error_size);

/* Why BACKEND_AUTO came to epoll, with the cure. Otherwise NULL. */
const char *cores_refusal(const struct cores *cores);

/* `common` has all that the shards share. What it points to must last until they have stopped. */
void cores_start(struct cores *cores, const struct shard_options *common, struct store *store,
                 struct hasher *hasher);

/* From any thread. `context` is the cores. */
void cores_wake(void *context, uint32_t shard);

/* From any thread, even before the start: gives every shard this pool; says whether all that run
 * have taken the last one; and counts the accounts that have a seat or wait for one. */
void cores_set_pool(struct cores *cores, const struct server_pool *pool);
bool cores_have_pool(const struct cores *cores);
uint32_t cores_population(const struct cores *cores);

/* This and the next two are for any thread but a shard's. It lasts until cores_close(). */
struct visits *cores_visits(struct cores *cores);

/* One for each shard, which the caller frees. NULL if some shard did not answer. */
struct report *cores_report(struct cores *cores, bool with_sectors, uint32_t timeout_ms);

/* Has every shard load these scripts, and returns how many could. */
uint32_t cores_reload(struct cores *cores, const struct sources *sources);

/* As shard_drain() and shard_stop(). They return at once, and the shards are done when quiet. */
void cores_drain(struct cores *cores);
void cores_stop(struct cores *cores);
bool cores_quiet(struct cores *cores);

/* Once they are quiet. From its return, the shards use none of their ports. */
void cores_end(struct cores *cores);

/* After cores_end(), or without cores_start(). Nothing may wake them any more. */
void cores_close(struct cores *cores);
