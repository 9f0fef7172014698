/* A band and its members at one revision, as a value. A change is made on a copy, and the batch,
 * the news and the messages all come from the difference between the two. */
#pragma once

#include "core/store/request.h"

struct member {
    struct member_record row;
    uint64_t version; /* Of the row. */
    bool online;
};

/* Zero is a band that does not exist. */
struct roster {
    uint64_t revision;
    struct band_record band;
    ARRAY(struct member) members; /* By character. At most BAND_MEMBERS_MAX. */
    uint32_t online_count;
};

/* From a scan of key_band(). False, with nothing to free, if the rows make no whole roster. */
bool roster_load(struct roster *roster, const struct store_request *scan);

struct roster roster_copy(const struct roster *roster);

/* Leaves it zero. */
void roster_free(struct roster *roster);

/* NULL for a stranger. */
struct member *roster_find(const struct roster *roster, uint64_t character);

/* RANK_NONE for a stranger. */
enum rank roster_rank(const struct roster *roster, uint64_t character);

/* Adds or replaces a row, once in a revision. Its `band` and `joined` are filled in. */
void roster_put(struct roster *roster, struct member_record row);
void roster_remove(struct roster *roster, uint64_t character);

/* Goes through the characters of either roster. Start with all but the first two zero. */
struct roster_walk {
    const struct roster *from, *to;
    uint32_t from_index, to_index;
    const struct member *before, *after; /* One may be NULL. */
};

bool roster_walk(struct roster_walk *walk);

/* The same, stopping only at rows that the store would have to be told of. */
bool roster_walk_writes(struct roster_walk *walk);

/* Adds the ops that turn one into the other, provided that the first is what is stored. */
void roster_write(struct store_request *batch, const struct roster *from, const struct roster *to);
