#include "net/ring.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/check.h"

enum { CACHE_LINE_BYTES = 64 };

/* Each side writes one cache line, and reads the other's only when its own copy has run out. */
struct side {
    alignas(CACHE_LINE_BYTES) _Atomic uint32_t count;
    uint32_t other_count;
};

struct ring {
    struct side pushed, popped;
    uint32_t capacity;
    size_t item_bytes;
    unsigned char items[];
};

struct ring *ring_new(uint32_t capacity, size_t item_bytes)
{
    CHECK(capacity > 0 && (capacity & (capacity - 1)) == 0);
    size_t lines = (sizeof(struct ring) + capacity * item_bytes) / CACHE_LINE_BYTES + 1;
    struct ring *ring = aligned_alloc(CACHE_LINE_BYTES, lines * CACHE_LINE_BYTES);
    CHECK(ring);
    *ring = (struct ring){.capacity = capacity, .item_bytes = item_bytes};
    return ring;
}

static unsigned char *slot(struct ring *ring, uint32_t count)
{
    return ring->items + (count & (ring->capacity - 1)) * ring->item_bytes;
}

bool ring_push(struct ring *ring, const void *item)
{
    struct side *side = &ring->pushed;
    uint32_t count = atomic_load_explicit(&side->count, memory_order_relaxed);
    if (count - side->other_count == ring->capacity) {
        side->other_count = atomic_load_explicit(&ring->popped.count, memory_order_acquire);
        if (count - side->other_count == ring->capacity) return false;
    }
    memcpy(slot(ring, count), item, ring->item_bytes);
    atomic_store_explicit(&side->count, count + 1, memory_order_release);
    return true;
}

bool ring_pop(struct ring *ring, void *item)
{
    struct side *side = &ring->popped;
    uint32_t count = atomic_load_explicit(&side->count, memory_order_relaxed);
    if (count == side->other_count) {
        side->other_count = atomic_load_explicit(&ring->pushed.count, memory_order_acquire);
        if (count == side->other_count) return false;
    }
    memcpy(item, slot(ring, count), ring->item_bytes);
    atomic_store_explicit(&side->count, count + 1, memory_order_release);
    return true;
}
