/* What lies between a socket's bytes and the protocol's: any of a PROXY header, TLS and WebSocket,
 * told apart by the first bytes. It belongs to one connection, and changes shard with it. */
#pragma once

#include "net/settings.h"
#include "net/stats.h"
#include "net/transport/tls.h"
#include "net/transport/websocket.h"

enum { TRANSPORT_OPENING_BYTES_MAX = 32 * 1024 };

enum transport_stage {
    STAGE_PROXY,
    STAGE_FIRST_BYTES, /* Of the connection, and again of what TLS carries. */
    STAGE_HANDSHAKE,
    STAGE_UPGRADE,
    STAGE_OPEN,
    STAGE_OVER, /* It carries no more messages, though it may owe some last bytes. */
};

/* After any but the first, further input is ignored. */
enum transport_status { TRANSPORT_OK, TRANSPORT_CLOSED, TRANSPORT_BROKEN, TRANSPORT_NEEDS_TLS };

struct transport {
    enum transport_stage stage;
    bool is_websocket, deaf;
    struct tls *tls;
    struct buffer answer; /* To the opening, and not yet sent. */
    struct websocket websocket;
    struct buffer opening;  /* Received, and not yet enough to act on. */
    uint32_t opening_bytes; /* All that came before STAGE_OPEN. */
    uint64_t source;        /* The peer, or from STAGE_FIRST_BYTES on, whom its header named. */
};

/* What the shard lends for one call. */
struct transport_host {
    const struct net_settings *settings;
    struct tls_identity *identity; /* NULL if the server has no certificate. */
    struct net_stats *stats;
    struct buffer *stream; /* Takes the protocol's bytes. */
};

struct transport *transport_new(uint64_t peer, bool proxied);
void transport_free(struct transport *transport);

enum transport_status transport_receive(struct transport *transport,
                                        const struct transport_host *host, const uint8_t *bytes,
                                        size_t size);

/* A handshake is costly, so transport_receive() only keeps its bytes for a call of this. */
enum transport_status transport_handshake(struct transport *transport,
                                          const struct transport_host *host);

/* Fills `wire`, which is empty, with what is owed and then `messages`, which it empties. Until it
 * is open it leaves them waiting. After the `last` it says goodbye. False if it is past use. */
bool transport_wrap(struct transport *transport, struct buffer *messages, bool last,
                    struct buffer *wire);

/* Whether transport_wrap() has bytes to give even without messages. */
bool transport_owes(const struct transport *transport, bool last);

static inline bool transport_opening(const struct transport *transport)
{
    return transport->stage < STAGE_OPEN;
}

static inline bool transport_awaits_turn(const struct transport *transport)
{
    return transport->stage == STAGE_HANDSHAKE && transport->opening.size > 0;
}

/* It has turned out to be plain TCP, and can be done without. */
static inline bool transport_is_bare(const struct transport *transport)
{
    return transport->stage == STAGE_OPEN && !transport->tls && !transport->is_websocket;
}
