/* Rows in memory, in a skip list. */
#pragma once

#include "core/base/random.h"
#include "storage/rows.h"

enum { MEMORY_LEVELS_MAX = 12 }; /* Each has a quarter of the rows below: enough for 16 million. */

struct memory_rows {
    struct rows rows;
    struct random random;
    struct memory_row *first[MEMORY_LEVELS_MAX];
};

void memory_rows_init(struct memory_rows *memory);
void memory_rows_free(struct memory_rows *memory);

/* Flips one bit of a value, always the same. False if the key is absent. */
bool memory_rows_damage(struct memory_rows *memory, const struct key *key);

uint32_t memory_rows_count(struct memory_rows *memory, const struct key *prefix);
