/* A client's side of WebSocket and TLS, from memory to memory, for the tests and the benchmark. It
 * shares no code with the server's, trusts any certificate, and aborts on a frame that is wrong. */
#pragma once

#include <openssl/types.h>
#include <stdbool.h>

#include "core/base/buffer.h"

enum tunnel_kind { TUNNEL_TCP, TUNNEL_WS, TUNNEL_TLS, TUNNEL_WSS, TUNNEL_KINDS };
enum { WS_FINAL = 0x80, WS_TEXT = 1, WS_BINARY = 2, WS_CLOSE = 8, WS_PING = 9, WS_PONG = 10 };

/* The example of RFC 6455, without the empty line that ends it, and the proof that answers it. */
#define WS_REQUEST                                                                                 \
    "GET /chat HTTP/1.1\r\nHost: server.example.com\r\nUpgrade: websocket\r\n"                     \
    "Connection: Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"                       \
    "Sec-WebSocket-Version: 13\r\n"
#define WS_PROOF "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"

struct tunnel {
    /* The caller drains these two. */
    struct buffer to_server; /* For the socket. */
    struct buffer stream;    /* The protocol's bytes. */

    struct buffer pong;  /* The payload of the last. */
    uint16_t close_code; /* 0 until a close frame comes. */
    bool notified;       /* TLS was ended properly. */

    SSL *ssl; /* NULL without TLS. */
    bool is_websocket, upgraded;
    uint32_t mask;
    struct buffer unsent, unread; /* In the clear. */
};

struct tunnel *tunnel_new(enum tunnel_kind kind);
void tunnel_free(struct tunnel *tunnel);

void tunnel_send(struct tunnel *tunnel, const void *bytes, size_t size);
void tunnel_send_frame(struct tunnel *tunnel, uint8_t first_byte, const void *bytes, size_t size);
void tunnel_send_unframed(struct tunnel *tunnel, const void *bytes, size_t size);
void tunnel_receive(struct tunnel *tunnel, const uint8_t *bytes, size_t size);

/* "tcp", "ws", "tls" or "wss". */
const char *tunnel_kind_name(enum tunnel_kind kind);

/* Appends a new self-signed certificate for that name, and its key, in PEM. */
void tunnel_make_pair(const char *name, int32_t days, struct buffer *certificate,
                      struct buffer *key);
