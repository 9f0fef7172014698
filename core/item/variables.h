/* The stored variables of one place: a character's, a dungeon's, or the gold in a purse.
 *
 * Unlike an item, a variable takes a new write while earlier ones are on their way, or two kills in
 * one tick could count only once. Each write has a version of its own and expects that of the one
 * before, so if a write fails, the store refuses everything that was built on it.
 *
 * Those of a map that is cut are *shared*: each shard with zones of it has a copy, which may be
 * stale. No two writes of those have one version, so the store also refuses whatever was built on a
 * stale value. */
#pragma once

#include "core/store/request.h"

enum { VARIABLES_MAX = 512 };

/* Gives versions that grow, and that are `shard` modulo `shards`, so that no other gives them.
 * Ids would not do: a write must have a higher version than the row, whichever shard wrote that. */
struct version_clock {
    uint64_t last;
    uint32_t shard, shards;
};

struct variable_row {
    struct value value;
    uint64_t version;
};

struct variable {
    char name[LABEL_BYTES_MAX + 1];
    struct variable_row hoped; /* As the writes under way will leave it. */
    struct variable_row known; /* As the store had it, after this shard's writes up to the next. */
    uint64_t known_as_of;
    uint64_t versions_used, versions_void;
    uint32_t writes;
    bool damaged; /* Its value is unknown, and no deal may read or write it. */
};

/* Zero, with a place, is empty. */
struct variables {
    struct place place;
    ARRAY(struct variable *) all;
    struct version_clock *clock; /* NULL unless they are shared. */
    uint64_t scan_as_of;         /* When the scan of shared ones began, by the clock, or 0. */
};

/* What a deal saw of one variable, and what it makes of it. */
struct variable_change {
    struct variables *variables;
    char name[LABEL_BYTES_MAX + 1];
    struct value before, after;
    bool assigned;          /* If only the value that it had. */
    uint64_t version_after; /* Set by variable_commit(). */
};

bool value_equal(const struct value *a, const struct value *b);

void variables_load(struct variables *variables, const struct record *row);

/* Takes the key of any damaged row of the owner. */
void variables_load_damaged(struct variables *variables, const struct key *key);
bool variables_damaged(const struct variables *variables, const char *name);

/* Around the loads of a scan, which may come while writes are under way. What a `whole` scan did
 * not find has been deleted. */
void variables_begin_scan(struct variables *variables);
void variables_end_scan(struct variables *variables, bool whole);

void variables_clear(struct variables *variables);

/* VALUE_NONE for one that is not set. */
const struct value *variables_get(const struct variables *variables, const char *name);

static inline bool variable_written(const struct variable_change *change)
{
    return !value_equal(&change->before, &change->after);
}

/* Whether what the deal saw rests on a write that the store has yet to answer, or it assigned a
 * shared variable what may only seem to be its value. */
bool variable_in_doubt(const struct variable_change *change);

/* The variable must still be as `before`. Adds its write, or else its precondition, to the batch.
 */
void variable_commit(struct variable_change *change, struct store_request *batch);

/* With the store's answer, in the order of the commits. */
void variable_settle(const struct variable_change *change, bool stored);
