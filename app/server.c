#include "app/server.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "app/admin/admin.h"
#include "app/certificates.h"
#include "app/clock.h"
#include "app/cuts.h"
#include "app/database.h"
#include "storage/rocks.h"
#include "storage/rocks/lender.h"

enum {
    DESCRIPTORS_SPARE = 32,
    DESCRIPTORS_PER_SHARD = 3 + ACCEPTS_MAX, /* A listener, a ring, a bell, and the overshoot. */
    DESCRIPTORS_TO_REFUSE = 16,              /* For telling newcomers that the server is full. */
    DESCRIPTORS_MAX = 1 << 22,
    BUDGET_BYTES_PLAUSIBLE = 1024, /* A smaller number was probably meant in KiB. */
};

static bool budget_descriptors(struct server *server)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    struct rlimit raised = {MIN(limit.rlim_max, DESCRIPTORS_MAX), limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;

    uint32_t cores = server->config.cores;
    uint32_t have = (uint32_t)MIN(limit.rlim_cur, DESCRIPTORS_MAX);
    uint32_t reserved = DESCRIPTORS_SPARE + ROCKS_OPEN_FILES_MAX + cores * DESCRIPTORS_PER_SHARD;
    /* A backup that it makes opens the copy, to verify it. */
    if (server->config.admin.listen.size > 0) reserved += ADMIN_DESCRIPTORS + ROCKS_OPEN_FILES_MAX;
    if (have <= reserved + DESCRIPTORS_TO_REFUSE) {
        snprintf(server->error, sizeof server->error,
                 "the limit on open files is %u, and %u cores need more than %u: raise it with "
                 "ulimit -n",
                 have, cores, reserved + DESCRIPTORS_TO_REFUSE);
        return false;
    }
    struct admission *admission = &server->admission;
    admission->sockets_max = have - reserved;
    admission->connections_max =
        MIN(server->config.net.connections, admission->sockets_max - DESCRIPTORS_TO_REFUSE);
    admission->backlog = listener_backlog(cores);
    admission->addresses =
        addresses_new(admission->connections_max, server->config.net.connections_per_address);
    return true;
}

static bool open_identity(struct server *server)
{
    if (!server->config.tls_cert_file[0]) return true;
    server->identity = tls_identity_new();
    return certificates_load(server, server->error, sizeof server->error);
}

static bool open_listeners(struct server *server)
{
    const struct config *config = &server->config;
    server->listening = (struct listener_options){config->listen, config->listen_size,
                                                  config->cores, config->net.kernel_send_bytes};
    int *listeners = memory_new(config->cores, sizeof *listeners);
    if (!listener_open(&server->listening, listeners, server->error, sizeof server->error)) {
        free(listeners);
        return false;
    }
    server->listeners = listeners;
    return true;
}

static bool open_threads(struct server *server)
{
    const struct config *config = &server->config;
    server->cores = cores_open(config->cores, config->io, server->listeners, server->error,
                               sizeof server->error);
    if (!server->cores) return false;

    server->hasher = hasher_open(&(struct hasher_options){
        .shards = config->cores,
        .jobs_per_shard = config->game.hashes_per_core,
        .threads = config->hash_threads,
        .memory_kib = config->hash_memory_kib,
        .passes = config->hash_passes,
        .context = server->cores,
        .wake = cores_wake,
    });
    if (!server->hasher)
        snprintf(server->error, sizeof server->error, "cannot start the hashing threads: %s",
                 strerror(errno));
    return server->hasher != NULL;
}

/* Nothing that is not stored has been confirmed, so stopping dead loses nothing promised. */
static void stop_dead(void *context, const char *cause)
{
    (void)context;
    log_fatal("stopping, since the store cannot write: %s", cause);
}

static struct refusal refusal_of(struct server *server)
{
    return (struct refusal){server->error, sizeof server->error};
}

/* Completes the name and the address by which the pool knows this server. */
static bool find_identity(struct server *server)
{
    struct pool_config *pool = &server->config.pool;
    const struct listener_options *listening = &server->listening;
    struct endpoint *at = &pool->advertise;
    char host[HOST_BYTES_MAX + 1], port[sizeof "65535"];
    CHECK(getnameinfo((const struct sockaddr *)&listening->address, listening->address_size, host,
                      sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) == 0);
    if (!at->host[0]) TEXT_COPY(at->host, host);
    if (!at->port) at->port = (uint16_t)strtoul(port, NULL, 10);
    if (!pool->name[0])
        snprintf(pool->name, sizeof pool->name, "%.*s-%u",
                 (int)(sizeof pool->name - sizeof "-65535"), at->host, at->port);

    bool is_any = strcmp(at->host, "0.0.0.0") == 0 || strcmp(at->host, "::") == 0;
    return server->role != ROLE_GAME || !is_any ||
           refuse(refusal_of(server), "clients cannot be sent to %s: give --advertise", at->host);
}

static bool open_bus(struct server *server)
{
    const struct config *config = &server->config;
    struct nats_options nats = {
        .url = config->nats.url,
        .prefix = config->nats_prefix,
        .name = config->pool.name,
        .user = config->nats.user,
        .password = config->nats.password,
        .token = config->nats_token,
        .ca_file = config->nats.tls_ca_file,
        .certificate_file = config->nats.tls_cert_file,
        .key_file = config->nats.tls_key_file,
        .log = &server->log.port,
    };
    server->courier = courier_open(server->role == ROLE_WHOLE ? NULL : &nats, server->error,
                                   sizeof server->error);
    return server->courier != NULL;
}

static bool join_pool(struct server *server)
{
    const struct config *config = &server->config;
    struct membership_options options = {
        .registry = {.address = database_address(config),
                     .is_login = server->role == ROLE_LOGIN,
                     .name = config->pool.name,
                     .host = config->pool.advertise.host,
                     .port = config->pool.advertise.port,
                     .capacity = config->game.players,
                     .servers_max = config->pool.game_servers_max,
                     .protocol = PROTOCOL_VERSION,
                     .lease_ms = config->pool.lease_ms,
                     .log = &server->log.port},
        .beat_ms = config->pool.beat_ms,
        .query_timeout_ms = config->pool.query_timeout_ms,
        .cores = server->cores,
        .log = &server->log,
        .fenced = stop_dead,
    };
    server->membership = membership_join(&options, server->error, sizeof server->error);
    if (server->membership) membership_view(server->membership, &server->joined);
    return server->membership != NULL;
}

static bool open_postgres(struct server *server)
{
    struct postgres_options options = {
        .address = database_address(&server->config),
        .incarnation = server->joined.incarnation,
        .shards = server->config.cores,
        .log = &server->log.port,
        .context = server->cores,
        .wake = cores_wake,
        .fail = stop_dead,
    };
    server->store = postgres_open(&options, server->error, sizeof server->error);
    return server->store && boot_joined(server->store, options.incarnation, &server->boot,
                                        server->error, sizeof server->error);
}

static bool open_rocks(struct server *server)
{
    const struct config *config = &server->config;
    struct rocks_options options = {
        .folder = config->data,
        .shards = config->cores,
        .reserve_mib = config->reserve_mib,
        .cache_mib = config->cache_mib,
        .log = &server->log.port,
        .context = server->cores,
        .wake = cores_wake,
        .fail = stop_dead,
    };
    server->store = rocks_open(&options, server->error, sizeof server->error);
    return server->store &&
           boot_store(server->store, &server->boot, server->error, sizeof server->error);
}

static bool open_admin(struct server *server)
{
    if (server->config.admin.listen.size == 0) return true;
    server->admin = admin_open(server, refusal_of(server));
    return server->admin != NULL;
}

static bool open_store(struct server *server)
{
    if (server->role == ROLE_WHOLE) return open_rocks(server);
    return join_pool(server) && open_postgres(server);
}

bool server_open(struct server *server)
{
    return budget_descriptors(server) && open_identity(server) && open_listeners(server) &&
           open_threads(server) && (server->role == ROLE_WHOLE || find_identity(server)) &&
           open_admin(server) && open_bus(server) && open_store(server) &&
           (!server->admin || admin_prepare(server->admin, refusal_of(server)));
}

static void log_info(void *context, const char *line)
{
    log_format(context, LOG_INFO, "%s", line);
}

static void announce_budget(struct server *server)
{
    uint32_t bytes = server->config.net.budget_bytes;
    if (bytes >= BUDGET_BYTES_PLAUSIBLE)
        log_format(&server->log, LOG_INFO, "each client has a budget of %u bytes a second", bytes);
    else if (bytes > 0)
        log_format(&server->log, LOG_WARNING,
                   "limits.budget_bytes is only %u bytes a second: all but a player's own sector "
                   "will be seconds out of date",
                   bytes);
}

static void announce_backend(struct server *server)
{
    const char *refusal = cores_refusal(server->cores);
    if (refusal)
        log_format(&server->log, LOG_WARNING, "using epoll, since %s", refusal);
    else
        log_format(&server->log, LOG_INFO, "using %s",
                   server->config.io == BACKEND_EPOLL ? "epoll" : "io_uring");
}

static void announce_transports(struct server *server)
{
    const struct config *config = &server->config;
    log_format(&server->log, LOG_INFO, "taking TCP and WebSocket, %s TLS",
               config->net.require_tls ? "only with"
               : server->identity      ? "with or without"
                                       : "without");
    if (config->net.require_tls || listener_is_loopback(&server->listening)) return;
    bool takes_passwords = config->game.passwords && server->role != ROLE_GAME;
    log_format(&server->log, LOG_WARNING,
               "%s can cross the network in the clear: set transport.require_tls, unless only a "
               "proxy that ends TLS can reach this port",
               takes_passwords ? "passwords" : "login secrets");
}

static void announce(struct server *server)
{
    const struct config *config = &server->config;
    if (config->world_is_sample)
        log_format(&server->log, LOG_WARNING, "there is no ./world, so this is the sample in %s",
                   config->world);
    log_format(&server->log, LOG_INFO, "serving \"%s\": data in %s, cores %u, connections up to %u",
               server->world->title, server->membership ? "PostgreSQL" : config->data,
               config->cores, server->admission.connections_max);
    log_format(&server->log, LOG_INFO, "this start is incarnation %u", server->boot.incarnation);
    announce_backend(server);
    if (server->role != ROLE_LOGIN) cuts_describe(server->world, log_info, &server->log);
    announce_transports(server);
    announce_budget(server);
    char address[ADDRESS_TEXT_BYTES];
    listener_name(&server->listening, address);
    log_flush(&server->log); /* Whoever reads the next line finds those above in the log. */
    if (server->admin) admin_announce(server->admin);
    printf("listening on %s\n", address);
    fflush(stdout);
}

void server_start(struct server *server)
{
    const struct config *config = &server->config;
    server->hub = courier_start(server->courier, config->cores, server->boot.incarnation,
                                cores_wake, server->cores);
    struct shard_options common = {
        .realm = {.world = server->world,
                  .settings = &config->game,
                  .incarnation = server->boot.incarnation,
                  .runs = server->boot.runs.items,
                  .run_count = server->boot.runs.count,
                  .role = server->role,
                  .pool = server->membership ? &server->joined.pool : NULL},
        .settings = &config->net,
        .log = &server->log.port,
        .admission = &server->admission,
        .hub = server->hub,
        .identity = server->identity,
    };
    if (!server->membership) server->lender = lender_open(server->store, config->data);
    cores_start(server->cores, &common, server->store, server->hasher);
    if (server->membership) membership_open(server->membership, server->hub);
    server->started_ms = clock_ms();
    server->stage = STAGE_SERVING;
    announce(server);
}

struct report_sources server_sources(const struct server *server)
{
    return (struct report_sources){server->store, server->hub, server->membership, &server->log};
}

void server_close(struct server *server)
{
    if (server->lender) lender_close(server->lender); /* This ends a backup under way. */
    if (server->admin) admin_close(server->admin);
    if (server->store) server->store->close(server->store);
    if (server->membership) membership_leave(server->membership);
    if (server->hasher) hasher_close(server->hasher);
    if (server->courier) courier_close(server->courier);
    if (server->cores) cores_close(server->cores);
    for (uint32_t i = 0; server->listeners && i < server->config.cores; i++)
        close(server->listeners[i]);
    tls_identity_free(server->identity);
    free(server->listeners);
    free(server->admission.addresses);
    free(server->boot.runs.items);
}
