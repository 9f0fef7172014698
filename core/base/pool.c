#include "core/base/pool.h"

#include <string.h>

#include "core/base/check.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum { CHUNK_OBJECTS = 64 };

static void push_free(struct pool *pool, void *object)
{
    memcpy(object, &pool->first_free, sizeof pool->first_free);
    pool->first_free = object;
    ASAN_POISON_MEMORY_REGION(object, pool->object_bytes);
}

void *pool_take(struct pool *pool)
{
    if (!pool->first_free) {
        char *chunk = memory_new(CHUNK_OBJECTS, pool->object_bytes);
        *ARRAY_PUSH(&pool->chunks) = chunk;
        for (size_t i = CHUNK_OBJECTS; i-- > 0;) push_free(pool, chunk + i * pool->object_bytes);
    }
    void *object = pool->first_free;
    ASAN_UNPOISON_MEMORY_REGION(object, pool->object_bytes);
    memcpy(&pool->first_free, object, sizeof pool->first_free);
    pool->used++;
    return memset(object, 0, pool->object_bytes);
}

void pool_give(struct pool *pool, void *object)
{
    CHECK(pool->used > 0);
    pool->used--;
    push_free(pool, object);
}

void pool_free(struct pool *pool)
{
    CHECK(pool->used == 0);
    for (uint32_t i = 0; i < pool->chunks.count; i++) free(pool->chunks.items[i]);
    free(pool->chunks.items);
}
