/* A server's side of TLS, from memory to memory: OpenSSL is given no socket and no file. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"
#include "core/base/cursor.h"

enum { TLS_PEM_BYTES_MAX = 64 * 1024 };

/* The certificate and key that new sessions use. Any thread may call. It must outlive them. */
struct tls_identity;

struct tls_identity *tls_identity_new(void);
void tls_identity_free(struct tls_identity *identity);

/* Replaces the pair, from PEM. Sessions that have begun keep the old one. Returns NULL, or having
 * changed nothing, what is wrong. */
const char *tls_identity_set(struct tls_identity *identity, const struct buffer *chain,
                             const struct buffer *key);

/* One connection's session. One thread at a time. */
struct tls;

enum tls_status { TLS_OK, TLS_MORE, TLS_CLOSED, TLS_BROKEN };

/* The identity must have been set. */
struct tls *tls_new(struct tls_identity *identity);
void tls_free(struct tls *tls);

/* Both read from `wire`, and have used all of it when they return TLS_MORE. */
enum tls_status tls_handshake(struct tls *tls, struct reader *wire);
enum tls_status tls_read(struct tls *tls, struct reader *wire, struct writer *clear);

/* How many records it has read since the last call, with a handshake message or a key update
 * counted as many. A session that reads a few hundred between two calls breaks. */
uint32_t tls_take_records(struct tls *tls);

/* Whether it has something of its own to send: its part of the handshake, or an alert. */
bool tls_owes(const struct tls *tls);

/* Appends to `wire` what it owes, then the bytes, and if they are the `last`, a close_notify. False
 * if the session is past use. */
bool tls_write(struct tls *tls, const uint8_t *bytes, size_t size, bool last, struct buffer *wire);
