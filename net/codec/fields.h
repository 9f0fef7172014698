/* The compound types of proto.txt, on top of the cursors. */
#pragma once

#include "core/base/cursor.h"
#include "core/protocol/message.h"
#include "core/world/rules.h"

#define READ_TEXT(reader, array) read_text(reader, array, sizeof(array))
#define READ_LINE(reader, array) read_line(reader, array, sizeof(array))

static inline void read_require(struct reader *r, bool condition)
{
    if (!condition) r->failed = true;
}

static inline void read_line(struct reader *r, char *out, size_t capacity)
{
    read_text(r, out, capacity);
    read_require(r, text_is_line(out));
}

static inline bool read_flag(struct reader *r)
{
    uint8_t byte = read_u8(r);
    read_require(r, byte <= 1);
    return byte == 1;
}

/* A u8 of at most `max`. 0 after a failure, so that it can bound a loop. */
static inline uint8_t read_u8_to(struct reader *r, uint8_t max)
{
    uint8_t value = read_u8(r);
    read_require(r, value <= max);
    return r->failed ? 0 : value;
}

static inline uint64_t read_amount(struct reader *r)
{
    uint64_t amount = read_u64(r);
    read_require(r, amount <= AMOUNT_MAX);
    return amount;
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

static inline struct rect read_rect(struct reader *r)
{
    struct rect rect;
    rect.left = read_i32(r);
    rect.top = read_i32(r);
    rect.right = read_i32(r);
    rect.bottom = read_i32(r);
    return rect;
}

static inline void write_rect(struct writer *w, struct rect rect)
{
    write_i32(w, rect.left);
    write_i32(w, rect.top);
    write_i32(w, rect.right);
    write_i32(w, rect.bottom);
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

/* The same, copied out. Returns the size. */
static inline uint16_t read_data(struct reader *r, uint8_t *out, uint16_t capacity)
{
    uint16_t size = (uint16_t)read_varint(r, capacity);
    read_bytes(r, out, size);
    return size;
}

static inline void read_game(struct reader *r, struct game_message *game)
{
    READ_LINE(r, game->kind);
    game->size = read_data(r, game->bytes, sizeof game->bytes);
}

static inline void write_game(struct writer *w, const struct game_message *game)
{
    write_text(w, game->kind);
    write_sized(w, (struct span){game->bytes, game->size});
}
