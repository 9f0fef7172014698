/* One server's bus. It stamps what the shards publish, passes that over the link if there is one,
 * and makes of everybody's bulletins one stream, which each shard reads in full. It makes no system
 * call and takes no lock. Each group of calls below belongs to one thread. */
#pragma once

#include "core/base/timer.h"
#include "net/bus/packet.h"

enum {
    HUB_STREAM_BULLETINS = 1024, /* How far it runs ahead of its slowest shard. */
    HUB_HELD_MAX = 1024,         /* Taken in, and not yet in the stream. */
    HUB_HOLD_MS = 1000,          /* The longest that one waits for its `after`. */
    HUB_BEAT_MS = 1000,
    HUB_ORIGINS_MAX = 256,
    HUB_ANSWERS_MAX = 256,
};

/* clang-format off */
#define HUB_COUNTERS(X)                                                                            \
    X(bus_sent) X(bus_unsent) X(bus_received) X(bus_rejected) X(bus_gaps) X(bus_outages)           \
    X(bus_holds_expired) X(bus_stalls)
/* clang-format on */

struct hub_stats {
#define X(name) uint64_t name;
    HUB_COUNTERS(X)
#undef X
};

struct hub;

struct hub_options {
    uint32_t shards, incarnation;
    struct link *link; /* NULL for a server that is alone. It must outlive the hub. */
    void *context;
    void (*wake_shard)(void *context, uint32_t shard); /* Its stream has more. */
    void (*wake_hub)(void *context);                   /* hub_run() has work. May be NULL. */
};

struct hub *hub_new(const struct hub_options *options);
void hub_free(struct hub *hub);

/* The hub's own thread. Returns when to run again at the latest. Run it also when woken, and when
 * the link has news. */
uint64_t hub_run(struct hub *hub, struct moment now);

/* Each shard's thread. The core has at most BULLETINS_OUT_MAX out. */
void hub_publish(struct hub *hub, uint32_t shard, const struct bulletin *bulletin);
void hub_flush(struct hub *hub, uint32_t shard);
bool hub_next(struct hub *hub, uint32_t shard, struct bulletin *bulletin);

/* The thread that looks after the pool. Once it has given a health, the hub answers every query
 * with the latest, its own server's queries too. */
void hub_set_health(struct hub *hub, uint32_t players, uint32_t capacity, uint8_t status);
void hub_query_health(struct hub *hub);
bool hub_next_health(struct hub *hub, struct health *answer);

/* Any thread. */
bool hub_linked(const struct hub *hub); /* It has a link, which is up. */
struct hub_stats hub_stats(const struct hub *hub);
