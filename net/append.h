/* Encoding straight onto the end of a buffer. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/check.h"
#include "core/base/cursor.h"

/* `room` must be enough for all that is written before append_end(). */
static inline struct writer append_begin(struct buffer *buffer, size_t room)
{
    return (struct writer){.bytes = buffer_reserve(buffer, room), .capacity = room};
}

/* Returns how many bytes were added. */
static inline uint32_t append_end(struct buffer *buffer, const struct writer *writer)
{
    CHECK(!writer->failed);
    buffer->size += (uint32_t)writer->size;
    return (uint32_t)writer->size;
}
