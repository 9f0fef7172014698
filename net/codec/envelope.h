/* The length prefix, which both directions share. */
#pragma once

#include "net/codec/codec.h"

/* With DECODE_OK, `*body` reads the first message of the stream, from its type on, and `*used` is
 * that message's size with its prefix. */
enum decode_status envelope_open(const uint8_t *bytes, size_t size, uint32_t length_max,
                                 struct reader *body, size_t *used);

/* Starts a message. Pass what this returns to envelope_end() once the fields are written. */
size_t envelope_begin(struct writer *writer, uint8_t type);
void envelope_end(struct writer *writer, size_t start);

static inline uint32_t varint_size(uint32_t value)
{
    return (uint32_t)(31 - __builtin_clz(value | 1)) / 7 + 1;
}
