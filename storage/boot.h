/* What a server does with its store before any shard runs. */
#pragma once

#include "storage/refuse.h"
#include "storage/store.h"

struct boot {
    uint32_t incarnation;      /* New, and durable. */
    ARRAY(struct record) runs; /* Every stored run, for the shards to re-arm. Free its items. */
};

/* Migrates an older store. False, with the cause in `error`, when the server cannot start. */
bool boot_store(struct store *store, struct boot *boot, char *error, size_t error_size);

/* The same, for a server that has its incarnation from registry_join(). */
bool boot_joined(struct store *store, uint32_t incarnation, struct boot *boot, char *error,
                 size_t error_size);

enum { SKIP_MIN = 1000, SKIP_SPREAD = 4096 };

/* For a store that has gone back to an earlier state: passes over the incarnations that were used
 * since, whose ids players and other systems have seen. `known` is the latest that its records
 * show, and `after` the last that was used. If that is 0 for unknown, it skips SKIP_MIN and some
 * more at random, so that two returns to one state part ways. A missing server record is made.
 * Returns the incarnation that it stored, or 0. */
uint32_t boot_skip(struct store *store, uint32_t known, uint32_t after, struct refusal why);
