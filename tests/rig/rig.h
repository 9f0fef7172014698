/* A whole server on one thread: the real shards over a fake network, store, hasher and clock.
 * Time passes only in rig_run(). */
#pragma once

#include "net/shard.h"
#include "storage/fake.h"
#include "tests/rig/network.h"

struct bot;
struct cluster;

struct rig_shard {
    struct rig *rig;
    struct shard *shard;
    struct shard_wait wait;
    bool frozen;       /* Set it to stall this shard alone. */
    bool answers_held; /* Set it to keep the store's answers from this shard. */
    struct hash_port hasher;
    ARRAY(struct hash_job *) jobs;
    struct store_port store, *real_store;
    uint32_t requests_out;
};

struct rig {
    /* These take effect at rig_start(). */
    uint32_t shard_count, ring_capacity, sockets_max;
    uint64_t seed;
    enum server_role role;
    struct settings game;
    struct net_settings net;
    struct tls_identity *identity; /* NULL until rig_certify(). */

    struct cluster *cluster; /* NULL for a server that is alone. */
    uint32_t number;         /* Among its servers. */
    uint32_t incarnation;    /* Of its last start. */
    uint16_t port;           /* That it advertises there. */
    bool leaving;            /* It is stopping or draining. */
    bool paused;             /* Its store still answers, but nothing else of it runs. */

    struct world *world;
    struct store *store;
    struct network network;
    struct admission admission;
    struct post *post;
    struct hub *hub;
    struct link *link;        /* In a cluster, while the server is up. */
    struct rig_shard *shards; /* NULL while the server is down. */
    uint32_t running;         /* The shard that is awake, or was last. */
    bool hasher_stalled;
    struct log_port log;
    uint32_t complaints; /* Warnings and errors logged. With RIG_LOG set, every line is printed. */
    char complaint[LOG_LINE_BYTES_MAX + 1]; /* The last. */
    ARRAY(struct bot *) bots;
};

/* Not yet started. It has two shards, and lets guests in and clients check their views. With
 * NULL, the caller sets `world`. */
struct rig *rig_new(const char *world_json);

/* Crashes the server if it is up, and frees the bots. */
void rig_free(struct rig *rig);
void rig_free_bots(struct rig *rig);

/* While the server is down. */
void rig_set_world(struct rig *rig, const char *world_json);

/* While the server is down. Gives it a certificate. */
void rig_certify(struct rig *rig);

/* Makes this the world's one script, scripts/test.lua. While the server is up that is a reload,
 * which may fail. */
bool rig_set_script(struct rig *rig, const char *lua);

/* Makes it its cluster's `running`, before a call of one's own into one of its shards. */
void rig_turn_to(struct rig *rig);

void rig_start(struct rig *rig);

/* Gives a shard a decree, as an operator's visit does. */
void rig_decree(struct rig *rig, uint32_t shard, struct decree *decree);

/* Each begins a clean shutdown. It has ended when post_quiet(). */
void rig_begin_stop(struct rig *rig);
void rig_begin_drain(struct rig *rig);

/* A clean shutdown. Each returns how long it took, in milliseconds, and aborts if it never ends. */
uint64_t rig_stop(struct rig *rig);
uint64_t rig_drain(struct rig *rig);

/* Forgets whatever is not durable. */
void rig_crash(struct rig *rig);

/* Slice by slice, serving the bots. While the server is down, only the wall clock moves. This and
 * rig_skip() apply to the whole of a cluster. */
void rig_run(struct rig *rig, uint64_t ms);

/* One wake of each of this server's shards that is due. For cluster.c. */
void rig_wake(struct rig *rig);

/* Moves the clocks on, with nothing run meanwhile. */
void rig_skip(struct rig *rig, uint64_t ms);

/* Runs until the condition holds, and aborts if a minute is not enough. */
#define RIG_UNTIL(rig, condition)                                                                  \
    for (int slices_run = 0; !(condition); slices_run++) {                                         \
        CHECK(slices_run < 60000 / SLICE_MS && "in time: " #condition);                            \
        rig_run(rig, SLICE_MS);                                                                    \
    }

/* Of all shards together. */
struct realm_stats rig_stats(const struct rig *rig);
struct net_stats rig_net_stats(const struct rig *rig);

/* Calls `visit` with every sound stored row under a prefix. */
void rig_each_row(struct rig *rig, struct key prefix,
                  void (*visit)(void *context, const struct record *row), void *context);

/* How many stored rows have this item's id, and the last of them if `row` is not NULL. */
uint32_t rig_find_item(struct rig *rig, uint64_t id, struct item_record *row);

/* The prefix of every item. */
struct key rig_items(void);
