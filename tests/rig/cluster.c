#include "tests/rig/cluster.h"

#include <stdio.h>

#include "tests/rig/bot.h"

struct cluster *cluster_new(const char *world_json, uint32_t servers)
{
    struct cluster *cluster = NEW(struct cluster);
    cluster->lease_ms = 8000;
    cluster->board = switchboard_new(1);
    for (uint32_t i = 0; i < servers; i++) cluster_add(cluster, rig_new(world_json));
    return cluster;
}

struct rig *cluster_add(struct cluster *cluster, struct rig *server)
{
    CHECK(!server->shards && !server->cluster && cluster->count < CLUSTER_SERVERS_MAX);
    if (cluster->count > 0) {
        const struct rig *first = cluster->servers[0];
        server->store->close(server->store);
        server->store = fake_share(first->store);
        server->network.now.wall_ms = first->network.now.wall_ms;
    }
    server->cluster = cluster;
    server->number = cluster->count;
    server->seed += cluster->count;
    server->port = (uint16_t)(CLUSTER_FIRST_PORT + cluster->count);
    return cluster->servers[cluster->count++] = server;
}

void cluster_free(struct cluster *cluster)
{
    /* A bot may hold a wire of any server. */
    for (uint32_t i = 0; i < cluster->count; i++) rig_free_bots(cluster->servers[i]);
    for (uint32_t i = 0; i < cluster->count; i++) rig_free(cluster->servers[i]);
    switchboard_free(cluster->board);
    free(cluster->leases.items);
    free(cluster);
}

void cluster_start(struct cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->count; i++)
        if (!cluster->servers[i]->shards) rig_start(cluster->servers[i]);
    cluster_beat(cluster);
    rig_run(cluster->servers[0], 2 * CLUSTER_BEAT_MS);
}

struct rig *cluster_find(const struct cluster *cluster, uint16_t port)
{
    for (uint32_t i = 0; i < cluster->count; i++)
        if (cluster->servers[i]->port == port) return cluster->servers[i];
    return NULL;
}

static struct lease *find_lease(const struct cluster *cluster, uint32_t incarnation)
{
    for (uint32_t i = 0; i < cluster->leases.count; i++)
        if (cluster->leases.items[i].member.incarnation == incarnation)
            return &cluster->leases.items[i];
    return NULL;
}

bool cluster_leased(const struct cluster *cluster, uint32_t incarnation)
{
    return find_lease(cluster, incarnation) != NULL;
}

static bool is_current(const struct lease *lease)
{
    return lease->server->shards && lease->server->incarnation == lease->member.incarnation;
}

static void end_lease(struct cluster *cluster, struct lease *lease)
{
    if (is_current(lease)) fake_fence(lease->server->store);
    const struct lease *end = cluster->leases.items + --cluster->leases.count;
    memmove(lease, lease + 1, (size_t)(end - lease) * sizeof *lease);
}

void cluster_revoke(struct rig *server)
{
    struct lease *lease = find_lease(server->cluster, server->incarnation);
    if (lease) end_lease(server->cluster, lease);
}

static void read_pool(struct cluster *cluster, struct server_pool *pool)
{
    for (uint32_t i = cluster->leases.count; i-- > 0;)
        if (cluster->leases.items[i].expires_ms <= cluster->now_ms)
            end_lease(cluster, &cluster->leases.items[i]);

    *pool = (struct server_pool){.horizon = cluster->horizon};
    for (uint32_t i = 0; i < cluster->leases.count; i++) {
        const struct lease *lease = &cluster->leases.items[i];
        if (!lease->plays) continue;
        CHECK(pool->count < POOL_MEMBERS_MAX);
        struct pool_member *member = &pool->members[pool->count++];
        *member = lease->member;
        member->healthy = is_current(lease) && !lease->server->paused;
    }
}

void cluster_register(struct rig *server, struct server_pool *first)
{
    struct cluster *cluster = server->cluster;
    cluster->horizon = server->incarnation;
    struct lease *lease = ARRAY_PUSH(&cluster->leases);
    *lease = (struct lease){.server = server,
                            .member = {.incarnation = server->incarnation,
                                       .host = "127.0.0.1",
                                       .port = server->port,
                                       .status = MEMBER_OPEN,
                                       .capacity = server->game.players},
                            .plays = server->role != ROLE_LOGIN,
                            .expires_ms = cluster->now_ms + cluster->lease_ms};
    snprintf(lease->member.name, sizeof lease->member.name, "server-%u", server->port);
    read_pool(cluster, first);
}

static bool is_running(const struct rig *server)
{
    return server->shards && !server->paused;
}

static void renew(struct cluster *cluster, struct rig *server)
{
    struct lease *lease = find_lease(cluster, server->incarnation);
    cluster->running = server;
    if (!lease) {
        cluster->fenced_stops++;
        if (cluster->fenced) cluster->fenced(server);
        if (server->shards) rig_crash(server);
        return;
    }
    struct realm_stats stats = rig_stats(server);
    lease->expires_ms = cluster->now_ms + cluster->lease_ms;
    lease->member.players = (uint32_t)(stats.accounts + stats.queued);
    lease->member.status = server->leaving ? MEMBER_DRAINING : MEMBER_OPEN;
}

static void give_pool(struct cluster *cluster, struct rig *server)
{
    struct server_pool pool;
    read_pool(cluster, &pool);
    cluster->running = server;
    for (uint32_t i = 0; i < server->network.shards; i++) {
        shard_set_pool(server->shards[i].shard, &pool);
        server->network.endpoints[i].woken = true;
    }
}

void cluster_beat(struct cluster *cluster)
{
    if (cluster->store_down) return;
    for (uint32_t i = 0; i < cluster->count; i++)
        if (is_running(cluster->servers[i])) renew(cluster, cluster->servers[i]);
    for (uint32_t i = 0; i < cluster->count; i++)
        if (is_running(cluster->servers[i])) give_pool(cluster, cluster->servers[i]);
}

/* Leases know nothing of a skip: it is as if all had gone on renewing. */
void cluster_skip(struct cluster *cluster, uint64_t ms)
{
    for (uint32_t i = 0; i < cluster->count; i++) network_pass(&cluster->servers[i]->network, ms);
}

/* Each server has its own moment in the second, so they hear of a change at different times. */
static bool is_beat_due(const struct cluster *cluster, uint32_t index)
{
    return cluster->now_ms % CLUSTER_BEAT_MS == index * (CLUSTER_BEAT_MS / CLUSTER_SERVERS_MAX);
}

void cluster_step(struct cluster *cluster)
{
    cluster->now_ms += SLICE_MS;
    switchboard_set_time(cluster->board, cluster->now_ms);
    for (uint32_t i = 0; cluster->store_down && i < cluster->leases.count; i++)
        cluster->leases.items[i].expires_ms = cluster->now_ms + cluster->lease_ms;
    for (uint32_t i = 0; i < cluster->count; i++) {
        const struct rig *server = cluster->servers[i];
        for (uint32_t j = 0; j < server->bots.count; j++) bot_pump(server->bots.items[j]);
    }
    for (uint32_t i = 0; i < cluster->count; i++) {
        struct rig *server = cluster->servers[i];
        cluster->running = server;
        if (server->shards && !cluster->store_down)
            fake_advance(server->store, server->network.now.ms);
        if (is_running(server)) rig_wake(server);
        if (!is_running(server) || cluster->store_down || !is_beat_due(cluster, i)) continue;
        renew(cluster, server);
        if (server->shards) give_pool(cluster, server);
    }
}
