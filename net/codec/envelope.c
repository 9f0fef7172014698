#include "net/codec/envelope.h"

static bool varint_unfinished(const uint8_t *bytes, size_t size)
{
    if (size >= VARINT_BYTES_MAX) return false;
    for (size_t i = 0; i < size; i++)
        if (!(bytes[i] & 0x80)) return false;
    return true;
}

enum decode_status envelope_open(const uint8_t *bytes, size_t size, uint32_t length_max,
                                 struct reader *body, size_t *used)
{
    if (varint_unfinished(bytes, size)) return DECODE_MORE;

    struct reader stream = {.bytes = bytes, .size = size};
    uint32_t length = read_varint(&stream, UINT32_MAX);
    if (stream.failed || length == 0) return DECODE_MALFORMED;
    if (length > length_max) return DECODE_OVERSIZED;
    if (length > size - stream.at) return DECODE_MORE;

    *body = (struct reader){.bytes = bytes + stream.at, .size = length};
    *used = stream.at + length;
    return DECODE_OK;
}

/* Nearly every length fits one byte, so one is set aside and a longer body is moved up. */
size_t envelope_begin(struct writer *writer, uint8_t type)
{
    size_t start = writer->size;
    write_u8(writer, 0);
    write_u8(writer, type);
    return start;
}

void envelope_end(struct writer *writer, size_t start)
{
    if (writer->failed) return;
    uint32_t length = (uint32_t)(writer->size - start - 1);
    uint32_t prefix_size = varint_size(length);
    if (!write_span(writer, prefix_size - 1)) return;

    struct writer prefix = {.bytes = writer->bytes + start, .capacity = prefix_size};
    if (prefix_size > 1) memmove(prefix.bytes + prefix_size, prefix.bytes + 1, length);
    write_varint(&prefix, length);
}
