/* What a server does with its store before any shard runs. */
#pragma once

#include "storage/store.h"

struct boot {
    uint32_t incarnation;      /* New, and durable. */
    ARRAY(struct record) runs; /* Every stored run, for the shards to re-arm. Free its items. */
};

/* False, with the cause in `error`, when the server cannot start on this store. */
bool boot_store(struct store *store, struct boot *boot, char *error, size_t error_size);
