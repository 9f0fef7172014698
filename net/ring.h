/* A bounded queue from one thread to one other, with no lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring;

/* `capacity` is a power of two. Release with free(). */
struct ring *ring_new(uint32_t capacity, size_t item_bytes);

/* Each returns false rather than wait. */
bool ring_push(struct ring *ring, const void *item);
bool ring_pop(struct ring *ring, void *item);
