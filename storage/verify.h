/* Checking a whole store: every record, that no id is used twice, and that whatever a record needs
 * is there. It reads the store twice, and keeps 8 bytes for each thing that a record is. */
#pragma once

#include "storage/problems.h"
#include "storage/record_kinds.h"
#include "storage/store.h"

struct census {
    uint64_t records, of_kind[RECORD_KIND_LAST + 1]; /* The sound ones. */
    uint64_t damaged;                                /* Records. */
    uint64_t unreadable;                             /* Stretches of rows. */
    uint64_t digest;                                 /* Of the sound records' keys and versions. */
    uint32_t incarnation, format;                    /* 0 without a server record. */
};

void census_add(struct census *census, const struct record *record);

enum { WHERE_BYTES = 512 };

/* Tells people where a record is, if there is a better way than by its key. */
struct locator {
    bool (*locate)(struct locator *locator, const struct key *key, char where[WHERE_BYTES]);
};

/* Nothing may write to the store meanwhile. `locator` may be NULL. */
struct census verify_store(struct store *store, struct problems *problems, struct locator *locator);
