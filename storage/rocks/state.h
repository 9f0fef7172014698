/* What the store's threads share. */
#pragma once

#include "storage/ports.h"
#include "storage/rocks/database.h"
#include "storage/rocks/folder.h"

enum { FINAL_RESERVE_DIVISOR = 4 }; /* Commits that use the reserve leave this fraction of it. */

struct rocks {
    struct store store;
    struct rocks_options options; /* Without its folder, which was only lent. */
    struct folder folder;
    rocksdb_t *db;
    struct ports ports;
};

static inline uint64_t rocks_reserve_bytes(const struct rocks_options *options)
{
    return (uint64_t)options->reserve_mib << 20;
}

/* Takes over a locked folder, which it closes if it fails. */
struct store *rocks_open_in(const struct rocks_options *options, struct folder folder,
                            struct refusal why);

/* The bodies of the two threads. Each takes the store, and returns once it is closing. */
void *rocks_run_writer(void *store);
void *rocks_run_reader(void *store);
