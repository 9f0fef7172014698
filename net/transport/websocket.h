/* A server's side of WebSocket framing (RFC 6455). The payloads of binary messages are one byte
 * stream, which is passed on as it comes, so no message is ever held whole. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

enum { WEBSOCKET_HEADER_BYTES_MAX = 14, WEBSOCKET_FRAME_BYTES_MAX = 1 << 20 };

enum websocket_status { WEBSOCKET_OPEN, WEBSOCKET_CLOSED, WEBSOCKET_BROKEN };

/* Zero is a new one. */
struct websocket {
    struct buffer pong; /* A whole frame, for the newest ping that is unanswered. */
    uint8_t header[WEBSOCKET_HEADER_BYTES_MAX];
    uint8_t header_size;
    bool fragmented;    /* A message has begun and not ended. */
    uint16_t complaint; /* The close code that broken input has earned, or 0. */
    uint32_t payload_size, payload_read;
    struct buffer control; /* The payload so far of a control frame. */
};

void websocket_free(struct websocket *websocket);

/* Appends what the bytes carry to `stream`. Call it only while it returns WEBSOCKET_OPEN. */
enum websocket_status websocket_read(struct websocket *websocket, const uint8_t *bytes, size_t size,
                                     struct buffer *stream);

/* Makes any bytes one binary message, in place. Adds a pong if one is owed, and if they are the
 * `last`, a close frame. */
void websocket_wrap(struct websocket *websocket, struct buffer *bytes, bool last);
