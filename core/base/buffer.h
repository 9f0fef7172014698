/* Growable bytes. Zero is empty. Its user states the bound. */
#pragma once

#include <string.h>

#include "core/base/memory.h"

struct buffer {
    uint8_t *bytes;
    uint32_t size, capacity;
};

/* Returns room for `size` more bytes. The caller adds to `buffer->size` what it then wrote. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (!buffer->bytes || size > buffer->capacity - buffer->size)
        buffer->bytes = memory_grow(buffer->bytes, &buffer->capacity, buffer->size + size, 1);
    return buffer->bytes + buffer->size;
}

/* `bytes` must lie outside the buffer. */
static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0) return;
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += (uint32_t)size;
}

/* Removes the first `size` bytes. */
static inline void buffer_consume(struct buffer *buffer, size_t size)
{
    buffer->size -= (uint32_t)size;
    if (size > 0 && buffer->size > 0) memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

static inline void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
