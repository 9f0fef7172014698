/* Objects of one size for one shard. Grows by chunks, and poisons free slots under ASan.
 * The limits on what is pooled bound it. */
#pragma once

#include "core/base/memory.h"

struct pool {
    size_t object_bytes;
    uint32_t used;
    void *first_free;
    ARRAY(void *) chunks;
};

#define POOL_OF(type) ((struct pool){.object_bytes = sizeof(type)})

/* Zeroed. */
__attribute__((returns_nonnull)) void *pool_take(struct pool *pool);
void pool_give(struct pool *pool, void *object);

/* Every object must have been given back. */
void pool_free(struct pool *pool);
