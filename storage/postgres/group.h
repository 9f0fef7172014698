/* Many commits as one change: for each key that they touch, the version that it must be at and the
 * value that it is left with. The verdicts hold if the database makes that change. */
#pragma once

#include "core/base/log.h"
#include "storage/postgres/values.h"
#include "storage/store.h"

struct group_key {
    const struct key *key;
    uint64_t before, after; /* Versions. */
    bool known;             /* Whether `before` is. */
    bool damaged;
    bool needed;                   /* By a commit that passes. */
    const struct store_op *change; /* The last put or delete of those commits, or NULL. */
};

/* Zero is empty. Holds up to GROUP_OPS_MAX ops. */
struct group {
    ARRAY(struct store_request *) commits; /* In order, and only lent. */
    ARRAY(struct group_key) touched;       /* In key order. */
    struct column keys, versions, values;  /* The change, for worldring_swap(). */
};

/* Passes every commit, taking the first that touches a key at its word, and makes the change.
 * False if they cannot all pass. Call it first. */
bool group_guess(struct group *group);

/* Sets `keys` to every key that the commits touch. */
void group_list_keys(struct group *group);

/* Gives each commit its verdict by the stored keys and values in `rows`, and makes the change of
 * those that pass. False if none does. */
bool group_judge(struct group *group, const PGresult *rows, struct log_port *log);

/* Gives every commit this verdict instead. */
void group_refuse(struct group *group, enum store_status status);

void group_free(struct group *group);

/* A version as worldring_swap() takes it. `bytes` holds it. */
struct raw version_bytes(uint64_t version, uint64_t *bytes);
