/* The shards' threads, one for each core, and their rings. Called from the main thread.
 *
 * They start in two steps, so that a kernel that refuses io_uring is found before the data folder
 * is touched. */
#pragma once

#include "app/hasher.h"
#include "app/report.h"
#include "storage/store.h"

struct cores;

/* How many CPUs the process was given. */
uint32_t cores_available(void);

/* Starts the threads, which open their rings and wait. NULL, with one line in `error`, on failure.
 */
struct cores *cores_open(uint32_t count, const int *listeners, char *error, size_t error_size);

/* `common` has all that the shards share. What it points to must last until they have stopped. */
void cores_start(struct cores *cores, const struct shard_options *common, struct store *store,
                 struct hasher *hasher);

/* From any thread. `context` is the cores. */
void cores_wake(void *context, uint32_t shard);

void cores_report(struct cores *cores, FILE *out, bool with_sectors, struct store *store);

/* Has every shard load these scripts, and returns how many could. */
uint32_t cores_reload(struct cores *cores, const struct sources *sources);

/* Has every shard save and close its sessions. False if they are not done in time. */
bool cores_stop(struct cores *cores, uint32_t timeout_s);

/* After cores_stop(), or without cores_start(). Nothing may wake them any more. */
void cores_close(struct cores *cores);
