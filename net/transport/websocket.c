#include "net/transport/websocket.h"

#include "core/base/check.h"
#include "core/base/text.h"
#include "net/transport/octets.h"

enum opcode { CONTINUATION = 0, TEXT = 1, BINARY = 2, CLOSE = 8, PING = 9, PONG = 10 };
enum { FINAL = 0x80, RESERVED_BITS = 0x70, OPCODE_BITS = 0x0f, CONTROL_BIT = 0x08 };
enum { MASKED = 0x80, LENGTH_BITS = 0x7f, SHORT_BYTES_MAX = 125, LENGTH_16 = 126, LENGTH_64 = 127 };
enum { MASK_BYTES = 4 };
enum {
    CODE_NORMAL = 1000,
    CODE_PROTOCOL = 1002,
    CODE_UNSUPPORTED = 1003,
    CODE_BAD_TEXT = 1007,
    CODE_TOO_BIG = 1009,
    CODE_LAST_REGISTERED = 1014,
    CODE_FIRST_OWN = 3000, /* Of libraries and applications. */
    CODE_LAST_OWN = 4999,
};

void websocket_free(struct websocket *websocket)
{
    buffer_free(&websocket->pong);
    buffer_free(&websocket->control);
}

/* How many bytes of length follow the two that every header has. */
static unsigned extension_size(unsigned length_bits)
{
    return length_bits == LENGTH_64 ? 8 : length_bits == LENGTH_16 ? 2 : 0;
}

static unsigned length_bits_for(uint64_t size)
{
    return size > UINT16_MAX ? LENGTH_64 : size > SHORT_BYTES_MAX ? LENGTH_16 : (unsigned)size;
}

static bool has_header(const struct websocket *websocket)
{
    return websocket->header_size ==
           2 + extension_size(websocket->header[1] & LENGTH_BITS) + MASK_BYTES;
}

/* Judges a header's first two bytes. This and the next two return a close code, or 0. */
static uint16_t check_kind(const struct websocket *websocket)
{
    uint8_t first = websocket->header[0], second = websocket->header[1];
    if (first & RESERVED_BITS || !(second & MASKED)) return CODE_PROTOCOL;
    switch (first & OPCODE_BITS) {
    case CONTINUATION: return websocket->fragmented ? 0 : CODE_PROTOCOL;
    case BINARY: return websocket->fragmented ? CODE_PROTOCOL : 0;
    case TEXT: return CODE_UNSUPPORTED;
    case CLOSE:
    case PING:
    case PONG:
        return first & FINAL && (second & LENGTH_BITS) <= SHORT_BYTES_MAX ? 0 : CODE_PROTOCOL;
    default: return CODE_PROTOCOL;
    }
}

static uint16_t take_length(struct websocket *websocket)
{
    unsigned bits = websocket->header[1] & LENGTH_BITS, extension = extension_size(bits);
    struct reader reader = {.bytes = websocket->header + 2, .size = extension};
    uint64_t size = extension ? read_big_endian(&reader, extension) : bits;
    if (length_bits_for(size) != bits) return CODE_PROTOCOL;
    if (size > WEBSOCKET_FRAME_BYTES_MAX) return CODE_TOO_BIG;
    websocket->payload_size = (uint32_t)size;
    return 0;
}

static uint16_t check_close(const struct buffer *payload)
{
    if (payload->size == 0) return 0;
    struct reader reader = {.bytes = payload->bytes, .size = payload->size};
    uint64_t code = read_big_endian(&reader, 2);
    if (reader.failed || !((code >= CODE_NORMAL && code <= CODE_UNSUPPORTED) ||
                           (code >= CODE_BAD_TEXT && code <= CODE_LAST_REGISTERED) ||
                           (code >= CODE_FIRST_OWN && code <= CODE_LAST_OWN)))
        return CODE_PROTOCOL;
    const char *reason = (const char *)payload->bytes + reader.at;
    return text_valid(reason, reader.size - reader.at) ? 0 : CODE_BAD_TEXT;
}

static void read_header(struct websocket *websocket, struct reader *reader)
{
    while (reader->at < reader->size && !has_header(websocket) && !websocket->complaint) {
        websocket->header[websocket->header_size++] = read_u8(reader);
        if (websocket->header_size == 2) websocket->complaint = check_kind(websocket);
        if (has_header(websocket)) websocket->complaint = take_length(websocket);
    }
}

static void read_payload(struct websocket *websocket, struct reader *reader, struct buffer *to)
{
    uint32_t size =
        (uint32_t)MIN(reader->size - reader->at, websocket->payload_size - websocket->payload_read);
    if (size == 0) return;
    const uint8_t *mask = websocket->header + websocket->header_size - MASK_BYTES;
    uint8_t *out = buffer_reserve(to, size);
    read_bytes(reader, out, size);
    for (uint32_t i = 0; i < size; i++) out[i] ^= mask[(websocket->payload_read + i) % MASK_BYTES];
    to->size += size;
    websocket->payload_read += size;
}

/* The RFC lets a newer ping's answer stand for older ones, which bounds what is owed. */
static void owe_pong(struct websocket *websocket)
{
    const struct buffer *ping = &websocket->control;
    websocket->pong.size = 0;
    buffer_append(&websocket->pong, (uint8_t[]){FINAL | PONG, (uint8_t)ping->size}, 2);
    buffer_append(&websocket->pong, ping->bytes, ping->size);
}

static enum websocket_status end_frame(struct websocket *websocket)
{
    enum opcode opcode = websocket->header[0] & OPCODE_BITS;
    if (opcode == CLOSE) {
        websocket->complaint = check_close(&websocket->control);
        return websocket->complaint ? WEBSOCKET_BROKEN : WEBSOCKET_CLOSED;
    }
    if (opcode == PING) owe_pong(websocket);
    if (!(opcode & CONTROL_BIT)) websocket->fragmented = !(websocket->header[0] & FINAL);
    websocket->control.size = websocket->payload_read = websocket->header_size = 0;
    return WEBSOCKET_OPEN;
}

enum websocket_status websocket_read(struct websocket *websocket, const uint8_t *bytes, size_t size,
                                     struct buffer *stream)
{
    struct reader reader = {.bytes = bytes, .size = size};
    enum websocket_status status = WEBSOCKET_OPEN;
    while (status == WEBSOCKET_OPEN && reader.at < size) {
        read_header(websocket, &reader);
        if (websocket->complaint) return WEBSOCKET_BROKEN;
        if (!has_header(websocket)) break;
        bool is_control = websocket->header[0] & CONTROL_BIT;
        read_payload(websocket, &reader, is_control ? &websocket->control : stream);
        if (websocket->payload_read == websocket->payload_size) status = end_frame(websocket);
    }
    return status;
}

void websocket_wrap(struct websocket *websocket, struct buffer *bytes, bool last)
{
    if (bytes->size > 0) {
        unsigned bits = length_bits_for(bytes->size);
        uint8_t header[WEBSOCKET_HEADER_BYTES_MAX] = {FINAL | BINARY, (uint8_t)bits};
        struct writer writer = {.bytes = header, .capacity = sizeof header, .size = 2};
        write_big_endian(&writer, bytes->size, extension_size(bits));
        buffer_prepend(bytes, header, writer.size);
    }
    buffer_append(bytes, websocket->pong.bytes, websocket->pong.size);
    websocket->pong.size = 0;
    if (!last) return;
    uint16_t code = websocket->complaint ? websocket->complaint : CODE_NORMAL;
    buffer_append(bytes, (uint8_t[]){FINAL | CLOSE, 2, (uint8_t)(code >> 8), (uint8_t)code}, 4);
}
