/* A link over core NATS. It has threads of its own, so a NATS server that is slow, frozen or gone
 * never holds up the hub. It reconnects for ever, and keeps nothing back for after an outage. */
#pragma once

#include <stddef.h>

#include "core/base/log.h"
#include "net/bus/link.h"

enum { NATS_BACKLOG_MAX = 4096 }; /* Packets in each direction. The rest are dropped. */

/* Texts are only borrowed. Any but `url` and `prefix` may be NULL or empty. */
struct nats_options {
    const char *url;    /* nats://HOST:PORT or tls://HOST:PORT; several, with commas between. */
    const char *prefix; /* Of the subject. Worlds that share a NATS server each need their own. */
    const char *name;   /* Of this connection, for NATS's monitoring. */
    const char *user, *password, *token;
    const char *ca_file, *certificate_file, *key_file; /* Each requires TLS. */

    struct log_port *log;
    void *context;
    void (*wake)(void *context); /* A packet has come, or the connection has changed. */
};

/* NULL, with one line in `error`, if the options are wrong, the server refuses the credentials or
 * the TLS handshake fails, or this build has no NATS. A server that cannot be reached is no error:
 * the link starts out down. */
struct link *nats_link_open(const struct nats_options *options, char *error, size_t error_size);
