/* The store on RocksDB, with its own threads. */
#pragma once

#include "core/base/log.h"
#include "storage/store.h"

/* The most file descriptors that the store holds at once, tables and logs together. */
enum { ROCKS_OPEN_FILES_MAX = 128 };

struct rocks_options {
    const char *folder; /* Created if missing. */
    uint32_t shards;
    uint32_t reserve_mib; /* Free disk below which commits are refused. */
    uint32_t cache_mib;
    struct log_port *log;

    /* Both are called on the store's threads, until `close` returns. */
    void *context;
    void (*wake)(void *context, uint32_t shard); /* That shard has answers to poll. */
    /* A write failed, and whether it is on disk is unknown. Must not return. */
    void (*fail)(void *context, const char *cause);
};

/* NULL, with one plain line in `error`, when the folder is locked, damaged, newer or unusable. Such
 * a folder is left as it was. */
struct store *rocks_open(const struct rocks_options *options, char *error, size_t error_size);

/* The store as it is now, whatever is committed later. It is read on the caller's thread, has no
 * ports, and its commits fail. Close it before `store`. For any thread. */
struct store *rocks_still(struct store *store);

/* What RocksDB holds in its write buffers, block cache and table indexes. For any thread. */
uint64_t rocks_memory_bytes(struct store *store);

/* Which commits the free disk allows: all, those that may use the reserve, or none. */
enum disk_state { DISK_OK, DISK_LOW, DISK_FULL };

struct disk_health {
    enum disk_state state;
    uint64_t free_bytes;
};

/* Measured now, by the rule that commits are held to. For any thread. */
struct disk_health rocks_health(struct store *store);
