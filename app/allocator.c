#include "app/allocator.h"

#include <stddef.h>

#ifdef WORLDRING_JEMALLOC
#include <jemalloc/jemalloc.h>

void allocator_own_arena(void)
{
    unsigned arena;
    size_t size = sizeof arena;
    if (mallctl("arenas.create", &arena, &size, NULL, 0) == 0)
        mallctl("thread.arena", NULL, NULL, &arena, sizeof arena);
}

uint64_t allocator_live_bytes(void)
{
    uint64_t epoch = 1;
    size_t bytes = 0, size = sizeof bytes;
    mallctl("epoch", NULL, NULL, &epoch, sizeof epoch);
    mallctl("stats.allocated", &bytes, &size, NULL, 0);
    return bytes;
}
#else
/* Weak, since not every sanitizer has it. */
size_t sanitizer_live_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

void allocator_own_arena(void)
{
}

uint64_t allocator_live_bytes(void)
{
    return sanitizer_live_bytes ? sanitizer_live_bytes() : 0;
}
#endif
