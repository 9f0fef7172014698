/* The compound types of proto.txt, on top of the cursors. */
#pragma once

#include "core/base/cursor.h"
#include "core/protocol/message.h"

#define READ_TEXT(reader, array) read_text(reader, array, sizeof(array))

static inline void read_require(struct reader *r, bool condition)
{
    if (!condition) r->failed = true;
}

static inline bool coordinate_valid(int32_t units)
{
    return units >= -UNITS_LIMIT && units < UNITS_LIMIT;
}

static inline int32_t read_coordinate(struct reader *r)
{
    int32_t units = read_i32(r);
    read_require(r, coordinate_valid(units));
    return units;
}

static inline struct position read_position(struct reader *r)
{
    struct position at;
    at.x = read_coordinate(r);
    at.y = read_coordinate(r);
    at.z = read_coordinate(r);
    return at;
}

static inline void write_position(struct writer *w, struct position at)
{
    write_i32(w, at.x);
    write_i32(w, at.y);
    write_i32(w, at.z);
}

/* A var size and that many bytes, left in place. Empty after a failure. */
static inline struct span read_sized(struct reader *r, uint32_t size_max)
{
    uint32_t size = read_varint(r, size_max);
    const uint8_t *bytes = read_span(r, size);
    return (struct span){bytes, bytes ? size : 0};
}

static inline void write_sized(struct writer *w, struct span span)
{
    write_varint(w, span.size);
    write_bytes(w, span.bytes, span.size);
}
