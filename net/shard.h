/* One core's whole server: a realm, its connections, and the traffic between them and everything
 * else. It makes no system call and reads no clock; all of that goes through its ports. */
#pragma once

#include <stdatomic.h>

#include "core/admin/decree.h"
#include "core/realm.h"
#include "net/addresses.h"
#include "net/bus/hub.h"
#include "net/io.h"
#include "net/mailbox.h"
#include "net/phases.h"
#include "net/settings.h"
#include "net/stats.h"
#include "net/transport/tls.h"

enum { SHARD_SEED_BYTES = 32, ACCEPTS_MAX = 8 };

/* Descriptors are the process's, so all shards count them together, at accept and close alone. */
struct admission {
    uint32_t connections_max; /* Past this, a newcomer is told that the server is full. */
    uint32_t sockets_max;     /* Past this, it waits in the backlog. Each shard may overshoot by
                                 ACCEPTS_MAX. */
    uint32_t backlog;         /* Of all listeners together: the most that can arrive at once. */
    _Atomic uint32_t connections, sockets;
    struct addresses *addresses;
};

/* The pointers must outlive the shard. */
struct shard_options {
    struct realm_options realm;
    const struct net_settings *settings;
    struct io *io;
    struct store_port *store;
    struct hash_port *hasher;
    struct log_port *log;
    struct post *post;
    struct hub *hub;
    struct admission *admission;
    struct tls_identity *identity;         /* NULL for a server without TLS. */
    uint8_t secret_seed[SHARD_SEED_BYTES]; /* From a secure generator. */
};

/* When to run next. */
struct shard_wait {
    uint64_t until_ms;
    bool or_activity; /* Sooner on a completion or a wake. A shard with players lets them gather. */
};

struct shard *shard_new(const struct shard_options *options);

/* Saves nothing, and closes no socket. The ports must be done with what they were lent. */
void shard_free(struct shard *shard);

/* One wake: takes in what has arrived, runs what is due, and starts the sends. */
struct shard_wait shard_run(struct shard *shard);

/* Counts CPU time that the back end spent between wakes, sending and receiving. */
void shard_charge_kernel(struct shard *shard, uint64_t ns);

/* Stops accepting, and saves and closes every session. Run all shards until post_quiet(). */
void shard_stop(struct shard *shard);

/* As shard_stop(), with realm_drain(). A later shard_stop() cuts it short. */
void shard_drain(struct shard *shard);

/* As realm_set_pool(). Run the shard soon after. */
void shard_set_pool(struct shard *shard, const struct server_pool *pool);

/* As realm_reload(). */
bool shard_reload(struct shard *shard, const struct sources *sources);

/* As realm_decree(). Its `answered` is called on this shard. Run the shard soon after. */
void shard_decree(struct shard *shard, struct decree *decree);

struct realm *shard_realm(const struct shard *shard);
struct net_stats shard_stats(const struct shard *shard);
const struct phases *shard_phases(const struct shard *shard);

/* For post_free(). */
void shard_discard(const struct envelope *envelope);
