/* Little-endian reading and writing that checks first and stays failed. After a failure, reads
 * return zeros and writes do nothing, so a caller tests `failed` once, at the end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/base/text.h"

enum { VARINT_BYTES_MAX = 5 };

struct reader {
    const uint8_t *bytes;
    size_t size, at;
    bool failed;
};

struct writer {
    uint8_t *bytes;
    size_t capacity, size;
    bool failed;
};

/* Returns the next `size` bytes in place, or NULL. */
static inline const uint8_t *read_span(struct reader *r, size_t size)
{
    if (r->failed || !r->bytes || r->size - r->at < size) {
        r->failed = true;
        return NULL;
    }
    r->at += size;
    return r->bytes + r->at - size;
}

static inline uint64_t read_fixed(struct reader *r, unsigned size)
{
    const uint8_t *bytes = read_span(r, size);
    uint64_t value = 0;
    for (unsigned i = 0; bytes && i < size; i++) value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline uint8_t read_u8(struct reader *r)
{
    return (uint8_t)read_fixed(r, 1);
}

static inline uint16_t read_u16(struct reader *r)
{
    return (uint16_t)read_fixed(r, 2);
}

static inline uint32_t read_u32(struct reader *r)
{
    return (uint32_t)read_fixed(r, 4);
}

static inline int32_t read_i32(struct reader *r)
{
    return (int32_t)read_u32(r);
}

static inline uint64_t read_u64(struct reader *r)
{
    return read_fixed(r, 8);
}

/* Seven bits a byte, low bits first. Fails above `max`, and on any but the shortest form. */
static inline uint32_t read_varint(struct reader *r, uint32_t max)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < VARINT_BYTES_MAX; i++) {
        uint8_t byte = read_u8(r);
        value |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte & 0x80) continue;
        if (value > max || (byte == 0 && i > 0)) break;
        return (uint32_t)value;
    }
    r->failed = true;
    return 0;
}

static inline int32_t read_signed_varint(struct reader *r)
{
    uint32_t zigzag = read_varint(r, UINT32_MAX);
    return (int32_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

static inline void read_bytes(struct reader *r, void *out, size_t size)
{
    const uint8_t *bytes = read_span(r, size);
    if (bytes)
        memcpy(out, bytes, size);
    else
        memset(out, 0, size);
}

/* A varint length and valid text, into `capacity` bytes that include the terminator. */
static inline void read_text(struct reader *r, char *out, size_t capacity)
{
    size_t size = read_varint(r, (uint32_t)capacity - 1);
    read_bytes(r, out, size);
    if (!text_valid(out, size)) r->failed = true;
    out[r->failed ? 0 : size] = '\0';
}

/* Returns room for the next `size` bytes, or NULL. */
static inline uint8_t *write_span(struct writer *w, size_t size)
{
    if (w->failed || w->capacity - w->size < size) {
        w->failed = true;
        return NULL;
    }
    w->size += size;
    return w->bytes + w->size - size;
}

static inline void write_fixed(struct writer *w, uint64_t value, unsigned size)
{
    uint8_t *bytes = write_span(w, size);
    for (unsigned i = 0; bytes && i < size; i++) bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline void write_u8(struct writer *w, uint8_t value)
{
    write_fixed(w, value, 1);
}

static inline void write_u16(struct writer *w, uint16_t value)
{
    write_fixed(w, value, 2);
}

static inline void write_u32(struct writer *w, uint32_t value)
{
    write_fixed(w, value, 4);
}

static inline void write_i32(struct writer *w, int32_t value)
{
    write_u32(w, (uint32_t)value);
}

static inline void write_u64(struct writer *w, uint64_t value)
{
    write_fixed(w, value, 8);
}

static inline void write_varint(struct writer *w, uint32_t value)
{
    for (; value >= 0x80; value >>= 7) write_u8(w, (uint8_t)(value | 0x80));
    write_u8(w, (uint8_t)value);
}

static inline void write_signed_varint(struct writer *w, int32_t value)
{
    write_varint(w, (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0));
}

static inline void write_bytes(struct writer *w, const void *bytes, size_t size)
{
    uint8_t *out = write_span(w, size);
    if (out && size > 0) memcpy(out, bytes, size);
}

static inline void write_text(struct writer *w, const char *text)
{
    size_t size = strlen(text);
    write_varint(w, (uint32_t)size);
    write_bytes(w, text, size);
}
