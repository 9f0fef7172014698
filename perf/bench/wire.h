/* TCP for many clients on one thread. Arriving bytes wake nobody: they are collected in a batch
 * at the time that the caller names. */
#pragma once

#include <worldring/client.h>

#include "core/base/list.h"
#include "tests/rig/tunnel.h"

struct wire;

/* One connection. It must stay where it is until the wire is closed. */
struct link {
    struct wr_client *client;
    struct tunnel *tunnel; /* NULL for plain TCP. */
    int socket;
    bool has_socket;
    bool receiving; /* The ring still holds it, so it cannot connect again yet. */
    bool narrow;    /* Set before connecting, for a small receive buffer. */
    bool deaf;
    struct list in_unsent;
};

/* For connections to "HOST:PORT" or "[IPV6]:PORT", from each of the local addresses in
 * `sources` in turn. That list ends with NULL, and may be empty. NULL on failure. */
struct wire *wire_open(const char *address, const char *const *sources, enum tunnel_kind transport);

/* Release the links afterwards. */
void wire_close(struct wire *wire);

/* Opens the link's client, without waiting. A failure, now or later, closes that client. A
 * handoff is followed. */
void wire_connect(struct wire *wire, struct link *link);

/* Sends what the client has queued. What the kernel will not take is retried in each exchange. */
void wire_send(struct wire *wire, struct link *link);

/* Stops reading from the socket, or starts again. It still sends. */
void wire_stop_reading(struct wire *wire, struct link *link);
void wire_resume_reading(struct wire *wire, struct link *link);

/* Ends the connection without a word, by a FIN or a reset, and closes its client. */
void wire_drop(struct link *link, bool reset);

/* Gives the clients a part of what has arrived, and sends their replies. It first sleeps until
 * then, unless the last part was large. */
void wire_exchange(struct wire *wire, uint64_t until_us);

void wire_release(struct link *link);
