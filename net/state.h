/* The inside of a shard. For net/ alone. */
#pragma once

#include "net/frames.h"
#include "net/load.h"
#include "net/shard.h"

struct acceptor {
    uint32_t pending;
    bool multishot;
    uint64_t paused_until_ms;
};

struct shard {
    struct realm *realm;
    struct effects effects;
    struct moment now;
    bool stopping;

    const struct net_settings *settings;
    const struct settings *game;
    const struct world *world;
    enum server_role role;
    uint32_t index;
    uint32_t ticks_per_send;

    struct io *io;
    struct store_port *store;
    struct hash_port *hasher;
    struct log_port *log;
    struct mailbox *mailbox;
    struct hub *hub;
    struct admission *admission;
    struct tls_identity *identity;

    struct acceptor acceptor;
    struct list conns;
    struct list newcomers;  /* Accepted, and waiting for their turn to be read. */
    struct list pending;    /* Neither logged in nor queued, oldest first. */
    struct list handshakes; /* With bytes of a TLS handshake, and waiting for their turn. */
    struct list unsettled;  /* Connections with something to do at the next safe point. */
    struct frames frames;
    struct net_stats stats;
    struct phases phases;
    struct load load;
    uint64_t due_ms;     /* When this wake should have come at the latest. */
    uint64_t stalled_ms; /* How much later it did. */

    uint8_t secret_seed[SHARD_SEED_BYTES];
    uint64_t secrets_drawn;
    struct wheel wheel; /* Its timers are called with the shard. */
};

static inline void shard_enter(struct shard *shard, enum phase phase)
{
    phases_enter(&shard->phases, phase, shard->io->now_ns(shard->io));
}

/* effects.c. Call after every call into the core. It makes no such call, and frees no connection.
 */
void effects_apply(struct shard *shard);

/* acceptor.c */
void acceptor_complete(struct shard *shard, const struct completion *completion);
/* For a connection from a proxy, once that has said whose it is. */
void acceptor_count_source(struct shard *shard, struct conn *conn, uint64_t source);
/* Starts reading from some of the newcomers. Returns whether others are left waiting. */
bool acceptor_let_in(struct shard *shard);
/* Returns false if it is paused, and wants to be called again before long. */
bool acceptor_arm(struct shard *shard);

/* delivery.c: gives each of the instance's viewers its frame. */
void delivery_step(struct shard *shard, const struct instance *instance);
