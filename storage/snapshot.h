/* A whole store in PostgreSQL, for the commands. Calls block. */
#pragma once

#include "storage/postgres.h"

struct snapshot;

/* The store as it is at this moment, whatever its servers go on to commit. NULL if it refuses. */
struct snapshot *snapshot_open(const struct postgres_address *address, struct refusal why);

/* The same of a database that no server has used, to be filled. Nobody sees its records, and no
 * server can join, until snapshot_keep(). */
struct snapshot *snapshot_begin(const struct postgres_address *address, struct refusal why);

/* It has no ports, its commits fail, and it lasts as long as the snapshot. */
struct store *snapshot_store(struct snapshot *snapshot);

/* Whether every read so far has worked. Ask before trusting them. `why` is left alone if so. */
bool snapshot_held(const struct snapshot *snapshot, struct refusal why);

/* Adds every sound record of `from`. */
bool snapshot_fill(struct snapshot *snapshot, struct store *from, struct refusal why);

/* Makes what was added durable. `incarnation` is the last that it has used. */
bool snapshot_keep(struct snapshot *snapshot, uint32_t incarnation, struct refusal why);

/* Drops whatever was added and not kept. */
void snapshot_close(struct snapshot *snapshot);
