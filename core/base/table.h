/* A hash table from 64-bit keys to pointers. Zero is empty. Its order depends on the keys alone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct table_entry {
    uint64_t key;
    void *value; /* NULL marks a free entry. */
};

struct table {
    struct table_entry *entries;
    uint32_t count, capacity; /* The capacity is zero or a power of two. */
};

static inline uint32_t table_home(const struct table *table, uint64_t key)
{
    key = (key ^ key >> 29) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(key >> 32) & (table->capacity - 1);
}

static inline void *table_get(const struct table *table, uint64_t key)
{
    if (table->count == 0) return NULL;
    for (uint32_t i = table_home(table, key);; i = (i + 1) & (table->capacity - 1)) {
        const struct table_entry *entry = &table->entries[i];
        if (!entry->value || entry->key == key) return entry->value;
    }
}

/* The key must be absent. */
void table_put(struct table *table, uint64_t key, void *value);

/* Returns what the key held, or NULL. The table shrinks as it empties. */
void *table_remove(struct table *table, uint64_t key);

/* Leaves the table empty. The values are the caller's. */
void table_free(struct table *table);

/* Returns the first value at or after `*cursor` and moves the cursor past it, or NULL. */
void *table_next(const struct table *table, uint32_t *cursor);

/* Sets `value`, a declared pointer, to each value. The body must not put or remove. */
#define TABLE_EACH(value, table)                                                                   \
    for (uint32_t value##_cursor = 0; ((value) = table_next(table, &value##_cursor));)
