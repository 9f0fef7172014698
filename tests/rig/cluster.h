/* Several rigs as one pool: the same stored rows and wall clock, and a lease each. This stands for
 * the registry and each server's pool thread. Run it through any of its servers.
 *
 * rig_start() registers a server, and rig_stop() gives its lease up. rig_crash() is a kill: the
 * lease stays until it runs out. Set `paused` for a SIGSTOP. A server that finds its lease gone
 * stops dead. */
#pragma once

#include "core/pool.h"
#include "net/bus/switchboard.h"
#include "tests/rig/rig.h"

enum { CLUSTER_SERVERS_MAX = 8, CLUSTER_BEAT_MS = 1000, CLUSTER_FIRST_PORT = 7001 };

struct lease {
    struct rig *server; /* Which may have been started again since. */
    struct pool_member member;
    bool plays; /* A login server is no member. */
    uint64_t expires_ms;
};

struct cluster {
    uint32_t lease_ms;
    struct switchboard *board; /* Stands for NATS. Each server that is up has a `link` of it. */
    bool store_down;           /* Requests wait, and leases are neither renewed nor revoked. */
    void (*fenced)(struct rig *server); /* May be NULL. Called before such a server stops. */

    struct rig *servers[CLUSTER_SERVERS_MAX];
    uint32_t count;
    struct rig *running; /* The server that is awake, or was last. */
    uint64_t now_ms;
    uint32_t horizon;
    ARRAY(struct lease) leases;
    uint32_t fenced_stops;
};

/* Of servers that are not yet started, each as from rig_new(). Set their roles first. */
struct cluster *cluster_new(const char *world_json, uint32_t servers);
void cluster_free(struct cluster *cluster);

/* Makes a rig that is down one more of the cluster's, which will free it. */
struct rig *cluster_add(struct cluster *cluster, struct rig *server);

/* Starts all that are down, and runs until they know of each other. */
void cluster_start(struct cluster *cluster);

/* Ends the lease of the server's last start now. The others hear of it with their next beats. */
void cluster_revoke(struct rig *server);

/* Whether that incarnation can still commit. */
bool cluster_leased(const struct cluster *cluster, uint32_t incarnation);

/* Has every server that runs renew its lease and read the pool now, as it does once a second. */
void cluster_beat(struct cluster *cluster);

/* The server that advertises this port, or NULL. */
struct rig *cluster_find(const struct cluster *cluster, uint16_t port);

/* For rig.c. */
void cluster_register(struct rig *server, struct server_pool *first);
void cluster_skip(struct cluster *cluster, uint64_t ms);
void cluster_step(struct cluster *cluster);
