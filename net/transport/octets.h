/* What the Internet's protocols need beyond cursor.h and buffer.h: big-endian numbers, pieces of
 * ASCII text, and headers. */
#pragma once

#include <strings.h>

#include "core/base/buffer.h"
#include "core/base/cursor.h"

static inline uint64_t read_big_endian(struct reader *reader, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++) value = value << 8 | read_u8(reader);
    return value;
}

static inline void write_big_endian(struct writer *writer, uint64_t value, unsigned size)
{
    while (size-- > 0) write_u8(writer, (uint8_t)(value >> 8 * size));
}

/* `bytes` must lie outside the buffer. */
static inline void buffer_prepend(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer_reserve(buffer, size);
    memmove(buffer->bytes + size, buffer->bytes, buffer->size);
    memcpy(buffer->bytes, bytes, size);
    buffer->size += (uint32_t)size;
}

/* Part of a text, with no terminator. */
struct piece {
    const char *at;
    size_t size;
};

static inline struct piece piece_of(const char *text)
{
    return (struct piece){text, strlen(text)};
}

static inline bool piece_among(char character, const char *set)
{
    return character != '\0' && strchr(set, character) != NULL;
}

/* Takes all before the first of the separators, and drops that. With none, it takes everything. */
static inline struct piece piece_cut(struct piece *rest, const char *separators)
{
    struct piece first = {rest->at, 0};
    while (first.size < rest->size && !piece_among(rest->at[first.size], separators)) first.size++;
    size_t taken = first.size + (first.size < rest->size);
    *rest = (struct piece){rest->at + taken, rest->size - taken};
    return first;
}

/* Takes the next item of a list with commas or spaces between. It is empty at the end. */
static inline struct piece piece_item(struct piece *list)
{
    struct piece item = {list->at, 0};
    while (item.size == 0 && list->size > 0) item = piece_cut(list, ", \t");
    return item;
}

/* These three ignore case. */
static inline bool piece_same(struct piece a, struct piece b)
{
    return a.size == b.size && strncasecmp(a.at, b.at, a.size) == 0;
}

static inline bool piece_is(struct piece piece, const char *text)
{
    return piece_same(piece, piece_of(text));
}

/* Drops the prefix, if it is there. */
static inline bool piece_skip(struct piece *piece, const char *prefix)
{
    size_t size = strlen(prefix);
    if (piece->size < size || strncasecmp(piece->at, prefix, size) != 0) return false;
    *piece = (struct piece){piece->at + size, piece->size - size};
    return true;
}

/* Decimal digits and nothing else. `max` is below 2^28. */
static inline bool piece_number(struct piece piece, uint32_t max, uint32_t *number)
{
    *number = 0;
    for (size_t i = 0; i < piece.size; i++) {
        if (piece.at[i] < '0' || piece.at[i] > '9') return false;
        *number = *number * 10 + (uint32_t)(piece.at[i] - '0');
        if (*number > max) return false;
    }
    return piece.size > 0;
}
