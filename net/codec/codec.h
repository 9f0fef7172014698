/* Messages to and from the bytes of proto.txt. No allocation, no I/O, no state. */
#pragma once

#include "core/base/cursor.h"
#include "core/protocol/message.h"

enum {
    /* The most that a length prefix may say. */
    REQUEST_BYTES_MAX = 1024,
    MESSAGE_BYTES_MAX = 32 << 20,
    /* Room that is enough to encode any request, and any message apart from its span. */
    ENCODED_BYTES_MAX = 1024,
    TRUTH_ENTITY_BYTES = 20,
};

enum decode_status {
    DECODE_OK,
    DECODE_MORE, /* The bytes so far are the start of a message. */
    DECODE_SKIP, /* A server message of a later version: pass over `*used` bytes. */
    DECODE_MALFORMED,
    DECODE_OVERSIZED,
};

/* Each decodes the first message of a stream. With DECODE_OK and DECODE_SKIP, `*used` is its size,
 * prefix included. The outcome is the same however much more of the stream is given. Only the
 * fields of the message's type are written. */
enum decode_status request_decode(const uint8_t *bytes, size_t size, struct request *request,
                                  size_t *used);

/* The same, with a lower limit on the length. */
enum decode_status request_decode_within(const uint8_t *bytes, size_t size, uint32_t length_max,
                                         struct request *request, size_t *used);

/* Spans point into `bytes`. A frame's blocks are left for frame.h to read. */
enum decode_status message_decode(const uint8_t *bytes, size_t size, struct message *message,
                                  size_t *used);

/* Each appends one message with its length prefix, reading only the fields of its type. */
void request_encode(struct writer *writer, const struct request *request);
void message_encode(struct writer *writer, const struct message *message);

/* The same bytes as message_encode() gives for a FRAME. Called for every viewer every tick. */
void frame_encode(struct writer *writer, const struct frame *frame);

/* One entry of VIEW_TRUTH. */
void truth_write(struct writer *writer, uint64_t id, struct position at);
uint64_t truth_read(struct reader *reader, struct position *at);
