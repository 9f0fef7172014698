#include "core/base/table.h"

#include "core/base/check.h"
#include "core/base/memory.h"

enum { CAPACITY_MIN = 8 };

static struct table_entry *probe(const struct table *table, uint64_t key)
{
    uint32_t i = table_home(table, key);
    while (table->entries[i].value && table->entries[i].key != key)
        i = (i + 1) & (table->capacity - 1);
    return &table->entries[i];
}

static void resize(struct table *table, uint32_t capacity)
{
    struct table old = *table;
    table->entries = memory_new(capacity, sizeof *table->entries);
    table->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value) *probe(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void table_put(struct table *table, uint64_t key, void *value)
{
    if (table->count >= table->capacity / 2) resize(table, MAX(table->capacity * 2, CAPACITY_MIN));
    struct table_entry *entry = probe(table, key);
    CHECK(value && !entry->value);
    *entry = (struct table_entry){key, value};
    table->count++;
}

void *table_remove(struct table *table, uint64_t key)
{
    if (table->count == 0) return NULL;
    struct table_entry *entry = probe(table, key);
    void *value = entry->value;
    if (!value) return NULL;

    /* Close the gap: pull back each later entry whose probe path runs through it. */
    uint32_t mask = table->capacity - 1;
    uint32_t gap = (uint32_t)(entry - table->entries);
    for (uint32_t i = (gap + 1) & mask; table->entries[i].value; i = (i + 1) & mask) {
        uint32_t home = table_home(table, table->entries[i].key);
        if (((i - home) & mask) < ((i - gap) & mask)) continue;
        table->entries[gap] = table->entries[i];
        gap = i;
    }
    table->entries[gap].value = NULL;
    table->count--;
    if (table->capacity > CAPACITY_MIN && table->count < table->capacity / 16)
        resize(table, table->capacity / 2);
    return value;
}

void table_free(struct table *table)
{
    free(table->entries);
    *table = (struct table){0};
}

void *table_next(const struct table *table, uint32_t *cursor)
{
    while (*cursor < table->capacity) {
        void *value = table->entries[(*cursor)++].value;
        if (value) return value;
    }
    return NULL;
}
