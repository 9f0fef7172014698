/* RocksDB, tuned and seen as rows. */
#pragma once

#include <rocksdb/c.h>

#include "storage/refuse.h"
#include "storage/rocks.h"
#include "storage/rows.h"

/* Close these with rocksdb_close(). The second writes nothing to the folder. */
rocksdb_t *database_open(const struct rocks_options *options, bool create, struct refusal why);
rocksdb_t *database_open_to_read(const char *folder, struct refusal why);

/* One thread's view of the database. Its puts and erases are staged: its own gets see them at once,
 * and everything else only after draft_write(). */
struct draft {
    struct rows rows;
    rocksdb_t *db;
    rocksdb_writebatch_wi_t *staged;
    rocksdb_readoptions_t *reading;
    rocksdb_writeoptions_t *writing;
    const rocksdb_snapshot_t *moment; /* NULL until it is frozen. */
    char *value;                      /* The last one read. */
};

void draft_init(struct draft *draft, rocksdb_t *db, struct log_port *log);
void draft_free(struct draft *draft);

/* From now on it sees no later write, and its scans leave the cache to the players. */
void draft_freeze(struct draft *draft);

/* Writes what is staged, atomically, and syncs it. Returns NULL, or what went wrong. */
char *draft_write(struct draft *draft);
