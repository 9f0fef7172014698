/* worldring serve. Whatever can be refused is tried before the data folder is opened. */
#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/config.h"
#include "app/cores.h"
#include "app/courier.h"
#include "app/log.h"
#include "core/base/id.h"
#include "core/script/scripts.h"
#include "net/listener.h"
#include "storage/boot.h"
#include "storage/rocks.h"
#include "storage/rocks/lender.h"
#include "storage/sources_reader.h"
#include "storage/world_reader.h"

enum {
    DESCRIPTORS_SPARE = 32,
    DESCRIPTORS_PER_SHARD = 3 + ACCEPTS_MAX, /* A listener, a ring, a bell, and the overshoot. */
    DESCRIPTORS_TO_REFUSE = 16,              /* For telling newcomers that the server is full. */
    DESCRIPTORS_MAX = 1 << 22,
};

struct server {
    struct config config;
    struct log log;
    struct world *world;
    struct admission admission;
    struct listener_options listening;
    int *listeners;
    struct cores *cores;
    struct hasher *hasher;
    struct courier *courier;
    struct store *store;
    struct lender *lender;
    struct boot boot;
    char error[PATH_MAX + 512];
};

static void print_problem(void *context, const char *problem)
{
    (void)context;
    fprintf(stderr, "%s\n", problem);
}

static bool budget_descriptors(struct server *server)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    struct rlimit raised = {MIN(limit.rlim_max, DESCRIPTORS_MAX), limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;

    uint32_t cores = server->config.cores;
    uint32_t have = (uint32_t)MIN(limit.rlim_cur, DESCRIPTORS_MAX);
    uint32_t reserved = DESCRIPTORS_SPARE + ROCKS_OPEN_FILES_MAX + cores * DESCRIPTORS_PER_SHARD;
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
    server->cores =
        cores_open(config->cores, server->listeners, server->error, sizeof server->error);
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

/* Nothing that is not on disk has been confirmed, so stopping dead loses nothing promised. */
static void store_failed(void *context, const char *cause)
{
    (void)context;
    fprintf(stderr, "worldring: stopping, since the store cannot write: %s\n", cause);
    _exit(EXIT_FAILURE);
}

static bool open_bus(struct server *server)
{
    server->courier = courier_open(NULL, server->error, sizeof server->error);
    return server->courier != NULL;
}

static bool open_store(struct server *server)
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
        .fail = store_failed,
    };
    server->store = rocks_open(&options, server->error, sizeof server->error);
    return server->store &&
           boot_store(server->store, &server->boot, server->error, sizeof server->error);
}

static void start(struct server *server)
{
    const struct config *config = &server->config;
    struct shard_options common = {
        .realm = {.world = server->world,
                  .settings = &config->game,
                  .incarnation = server->boot.incarnation,
                  .runs = server->boot.runs.items,
                  .run_count = server->boot.runs.count},
        .settings = &config->net,
        .log = &server->log.port,
        .admission = &server->admission,
        .hub = courier_start(server->courier, config->cores, server->boot.incarnation, cores_wake,
                             server->cores),
    };
    server->lender = lender_open(server->store, config->data);
    cores_start(server->cores, &common, server->store, server->hasher);

    log_format(&server->log, LOG_INFO, "serving \"%s\": data in %s, cores %u, connections up to %u",
               server->world->title, config->data, config->cores,
               server->admission.connections_max);
    log_format(&server->log, LOG_INFO, "this start is incarnation %u", server->boot.incarnation);
    char address[ADDRESS_TEXT_BYTES];
    listener_name(&server->listening, address);
    printf("listening on %s\n", address);
    fflush(stdout);
}

static void log_problem(void *context, const char *problem)
{
    log_format(context, LOG_ERROR, "%s", problem);
}

/* Tried here first, so that a mistake costs the shards nothing. */
static void reload(struct server *server)
{
    const struct config *config = &server->config;
    struct sources sources = {0};
    if (sources_read(config->world, &sources, log_problem, &server->log) &&
        scripts_check(server->world, &config->game, &sources, log_problem, &server->log)) {
        uint32_t cores = cores_reload(server->cores, &sources);
        log_format(&server->log, cores == config->cores ? LOG_INFO : LOG_ERROR,
                   "scripts reloaded on %u of %u cores", cores, config->cores);
    } else {
        log_format(&server->log, LOG_ERROR,
                   "scripts not reloaded: the old ones go on. "
                   "Changes to world.json and maps need a restart");
    }
    sources_free(&sources);
}

static void run_until_stopped(struct server *server, const sigset_t *signals)
{
    for (;;) {
        int signal;
        CHECK(sigwait(signals, &signal) == 0);
        if (signal == SIGTERM || signal == SIGINT) break;
        if (signal == SIGHUP)
            reload(server);
        else
            cores_report(server->cores, stdout, signal == SIGUSR2, server->store);
    }
    log_format(&server->log, LOG_INFO, "stopping");
    if (!cores_stop(server->cores, server->config.shutdown_s)) {
        log_format(&server->log, LOG_ERROR, "not done saving after %u s; stopping regardless",
                   server->config.shutdown_s);
        _exit(EXIT_FAILURE);
    }
    log_format(&server->log, LOG_INFO, "stopped");
}

static void close_server(struct server *server)
{
    if (server->lender) lender_close(server->lender);
    if (server->store) server->store->close(server->store);
    if (server->hasher) hasher_close(server->hasher);
    if (server->courier) courier_close(server->courier);
    if (server->cores) cores_close(server->cores);
    for (uint32_t i = 0; server->listeners && i < server->config.cores; i++)
        close(server->listeners[i]);
    free(server->listeners);
    free(server->admission.addresses);
    free(server->boot.runs.items);
    world_free(server->world);
}

/* Before any thread starts, so that all inherit the mask and only sigwait() sees them. A signal
 * that the parent had ignored, as a shell does for a background job, is taken back. */
static void take_signals(sigset_t *signals)
{
    static const int handled[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(handled); i++) sigaddset(signals, handled[i]);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    for (size_t i = 0; i < COUNT_OF(handled); i++) signal(handled[i], SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
}

int command_serve(int argc, char **argv)
{
    struct server server = {0};
    int status = config_load(&server.config, argc, argv);
    if (status != CONFIG_READY) return status;
    if (server.config.cores == 0) server.config.cores = MIN(cores_available(), SHARDS_MAX);
    server.log = log_make(server.config.log_level);
    server.world = world_read(server.config.world, print_problem, NULL);
    if (!server.world || !scripts_check(server.world, &server.config.game, &server.world->scripts,
                                        print_problem, NULL)) {
        world_free(server.world);
        return EXIT_BAD_INPUT;
    }

    CHECK(sodium_init() >= 0);
    sigset_t signals;
    take_signals(&signals);
    bool ready = budget_descriptors(&server) && open_listeners(&server) && open_threads(&server) &&
                 open_bus(&server) && open_store(&server);
    if (ready) {
        start(&server);
        run_until_stopped(&server, &signals);
    } else {
        fprintf(stderr, "worldring: %s\n", server.error);
    }
    close_server(&server);
    return ready ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}
