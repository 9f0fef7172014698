#include "tests/sim/servers.h"

#include "tests/sim/checks.h"
#include "tests/sim/cuts.h"
#include "tests/sim/limits.h"
#include "tests/sim/mail.h"
#include "tests/sim/past.h"
#include "tests/sim/store.h"

enum { SOCKETS_PER_SERVER = 1 << 20, LEASE_MS_MIN = 3000, LEASE_MS_SPREAD = 5000 };

static int64_t started_wall_ms[SIM_SERVERS_MAX];

void server_start(struct rig *server)
{
    ledger_compare_with_store(server);
    started_wall_ms[server->number] = sim_wall_ms();
    rig_start(server);
    /* As after a long life. Otherwise neighbouring zones would mostly step in the same slice. */
    for (uint32_t i = 0; i < server->shard_count; i++)
        sim_realm(server, i)->sites.phases_given = draw(SECOND_MS / SLICE_MS);
    TRACE("server %u starts as incarnation %u, with %u shards", server->number, server->incarnation,
          server->shard_count);
}

int64_t server_started_wall_ms(const struct rig *server)
{
    return started_wall_ms[server->number];
}

static void take_stock(const struct rig *server)
{
    struct realm_stats realm = rig_stats(server);
    struct net_stats net = rig_net_stats(server);
    struct hub_stats hub = hub_stats(server->hub);
    uint64_t *tallies = sim.outcome->tallies;
#define X(name) tallies[TALLY_##name] += realm.name;
    REALM_TALLIES(X)
#undef X
#define X(name) tallies[TALLY_##name] += net.name;
    NET_TALLIES(X)
#undef X
#define X(name) tallies[TALLY_##name] += hub.name;
    HUB_TALLIES(X)
#undef X
#define X(name, reason) tallies[TALLY_##name] += net.closes[reason];
    CLOSE_TALLIES(X)
#undef X
}

void server_end(struct rig *server)
{
    TRACE("server %u ends", server->number);
    take_stock(server);
    rig_crash(server);
    store_forget(server);
    mail_forget(server);
    plans_forget(server);
    past_forget(server);
    checks_forget(server);
    cuts_change();
}

void server_end_stopped(struct rig *server)
{
    struct realm_stats stats = rig_stats(server);
    REQUIRE(stats.sessions + stats.accounts + server->network.sockets_open == 0,
            "a clean stop left a session, an account or a socket");
    REQUIRE(stats.deals == 0, "a clean stop left a deal");
    REQUIRE(stats.store_requests == 0, "a clean stop left a request to the store");
    server_end(server);
    if (sim.cluster) cluster_revoke(server);
}

struct rig *servers_draw(void)
{
    for (uint32_t i = 0, first = draw(sim.server_count); i < sim.server_count; i++) {
        struct rig *server = sim.servers[(first + i) % sim.server_count];
        if (server->shards && !server->paused) return server;
    }
    return NULL;
}

/* A user's script may refuse a request by raising an error, so there it is only reported. */
static void read_log(struct log_port *port, enum log_level level, const char *line)
{
    TRACE("server %u: log: %s", CONTAINER_OF(port, struct rig, log)->number, line);
    if (level != LOG_ERROR || !strstr(line, "scripts/") || strstr(line, "on purpose")) return;
    /* A budget that the seed has shrunk is there to be reached. */
    if (strstr(line, "out of instructions") &&
        sim.rig->game.script_instructions < settings_default().script_instructions)
        return;
    REQUIRE(!sim.playground->built_in, "a script failed: %s", line);
    if (!sim.outcome->script_error[0]) TEXT_COPY(sim.outcome->script_error, line);
}

static struct rig *add_server(void)
{
    struct rig *server = rig_new(NULL);
    server->world = sim.playground->world;
    server->seed = random_next(&sim.random);
    server->log.write = read_log;
    server->shard_count = 1 + draw(SIM_SHARDS_MAX);
    server->network.last_socket = (int)(sim.server_count * SOCKETS_PER_SERVER);
    return sim.servers[sim.server_count++] = server;
}

static void form_pool(void)
{
    sim.cluster = cluster_new(NULL, 0);
    sim.cluster->lease_ms = LEASE_MS_MIN + draw(LEASE_MS_SPREAD + 1);
    TRACE("lease_ms = %u", sim.cluster->lease_ms);
    cluster_add(sim.cluster, sim.rig)->role = ROLE_LOGIN;
    for (uint32_t games = 2 + draw(SIM_SERVERS_MAX - 2); games > 0; games--) {
        struct rig *server = cluster_add(sim.cluster, add_server());
        server->role = ROLE_GAME;
        server->ring_capacity = sim.rig->ring_capacity;
        server->sockets_max = sim.rig->sockets_max;
        server->game = sim.rig->game;
        server->net = sim.rig->net;
    }
    TALLY(pools);
}

void servers_open(bool pooled)
{
    limits_choose(add_server(), sim.playground->world);
    cuts_choose();
    if (pooled) form_pool();
    SERVER_EACH (server) {
        store_watch(server);
        server_start(server);
    }
}

void servers_free(void)
{
    SERVER_EACH (server) {
        sim_digest(&server->network.digest, sizeof server->network.digest);
        sim.outcome->tallies[TALLY_network_mishaps] += server->network.mishaps;
        server->world = NULL;
    }
    if (sim.cluster)
        cluster_free(sim.cluster);
    else
        rig_free(sim.rig);
}
