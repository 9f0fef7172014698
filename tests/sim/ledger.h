/* The simulator's own copy of what is durable, kept from the commits that the store has applied. */
#pragma once

#include <string.h>

#include "core/base/table.h"
#include "core/store/request.h"

struct rig;

struct row {
    struct record record;
    uint64_t census; /* The last that found it in memory. */

    /* For gold: as of the last answer that its shard took, and by how much that one changed it. */
    int64_t answered, answered_change;
    uint64_t answered_version;
};

/* One key of a commit. A record's `kind` is 0 where there is none. */
struct rewrite {
    struct record before, after;
};

/* What is stored in one container or sector. */
struct holding {
    uint32_t items, creatures;
};

/* Fills one rewrite for each op. Fails the run if an id comes to be in two places, or comes back.
 */
void ledger_apply(const struct store_request *commit, struct rewrite *rewrites);

/* Each is NULL if there is none. The last finds accounts, characters, items, creatures, runs and
 * bands. */
struct row *ledger_row(const struct key *key);
const struct record *ledger_record(struct key key);
struct row *ledger_find(uint64_t id);

/* Each is 0 if there is none. The first is an incarnation. */
uint32_t ledger_holder(uint64_t account);
uint64_t ledger_band_of(uint64_t character, enum band_kind kind);

struct row *ledger_purse(enum place_kind kind, uint64_t owner);

/* Names a place, for ledger_holding(). A container has the one sector 0,0. */
uint64_t ledger_place(const struct place *place);
struct holding ledger_holding(uint64_t place, struct cell sector);

const struct table *ledger_rows(void);

/* The store must have exactly these rows. It is read through a server that is down. */
void ledger_compare_with_store(struct rig *server);

/* One line about a row, good until the next call. */
const char *record_describe(const struct record *record);

static inline bool record_is_gold(const struct record *record)
{
    return record->kind == RECORD_VARIABLE && !place_is_ground(&record->variable.place) &&
           strcmp(record->variable.place.label, PLACE_PURSE) == 0 &&
           strcmp(record->variable.name, VARIABLE_GOLD) == 0;
}

/* NULL unless it is an item, a creature or a variable. */
const struct place *record_place(const struct record *record);

static inline const struct record *rewrite_either(const struct rewrite *rewrite)
{
    return rewrite->after.kind ? &rewrite->after : &rewrite->before;
}

void ledger_free(void);
