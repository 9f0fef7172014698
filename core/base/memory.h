/* Allocation that cannot fail: limits bound every user, so exhaustion aborts. Release with free().
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Zeroed. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);

/* Returns `items` with room for at least `needed`, doubling `*capacity` as often as that takes. */
__attribute__((returns_nonnull)) void *memory_grow(void *items, uint32_t *capacity, size_t needed,
                                                   size_t size);

/* Zeroes a secret in a way that the optimiser keeps. */
void memory_wipe(void *bytes, size_t size);

/* Asks for the bytes to be brought into the cache, without waiting for them or reading them. */
static inline void memory_prefetch(const void *bytes, size_t size)
{
    enum { LINE_BYTES = 64 };
    for (size_t at = 0; at < size; at += LINE_BYTES) __builtin_prefetch((const char *)bytes + at);
    __builtin_prefetch((const char *)bytes + size - 1);
    __asm__ volatile(""); /* gcc drops a call to a function that only prefetches. */
}

#define NEW(type) ((type *)memory_new(1, sizeof(type)))

/* A growable array. Zero is empty. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        uint32_t count, capacity;                                                                  \
    }

/* Appends an uninitialised element and yields its address, good until the next append. */
#define ARRAY_PUSH(array)                                                                          \
    ((array)->count == (array)->capacity                                                           \
         ? (void)((array)->items = memory_grow((array)->items, &(array)->capacity,                 \
                                               (array)->count + 1, sizeof *(array)->items))        \
         : (void)0,                                                                                \
     &(array)->items[(array)->count++])
