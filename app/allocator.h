/* jemalloc, where it is linked. Sanitizer builds keep their own malloc. */
#pragma once

#include <stdint.h>

/* Gives the calling thread an arena of its own. */
void allocator_own_arena(void);

/* Bytes now allocated, or 0 if the allocator does not say. */
uint64_t allocator_live_bytes(void);
