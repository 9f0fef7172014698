#include "core/base/memory.h"

#include "core/base/check.h"

void *memory_new(size_t count, size_t size)
{
    void *memory = calloc(MAX(count, 1), size);
    CHECK(memory);
    return memory;
}

void *memory_grow(void *items, uint32_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity) return items;
    CHECK(needed <= UINT32_MAX / 2);
    uint32_t grown = MAX(*capacity, 4);
    while (grown < needed) grown *= 2;
    items = realloc(items, grown * size);
    CHECK(items);
    *capacity = grown;
    return items;
}

void memory_wipe(void *bytes, size_t size)
{
    volatile uint8_t *at = bytes;
    for (size_t i = 0; i < size; i++) at[i] = 0;
}
