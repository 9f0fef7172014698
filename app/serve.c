/* worldring serve and worldring login: a server's life, from its configuration to its last signal.
 */
#include <signal.h>
#include <sodium.h>

#include "app/certificates.h"
#include "app/clock.h"
#include "app/commands.h"
#include "app/server.h"
#include "core/base/id.h"
#include "core/script/scripts.h"
#include "storage/sources_reader.h"
#include "storage/world_reader.h"

enum { QUIET_LOOK_NS = 5 * 1000 * 1000 };

static void print_problem(void *context, const char *problem)
{
    (void)context;
    fprintf(stderr, "%s\n", problem);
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

static void reload_certificate(struct server *server)
{
    if (certificates_load(server->identity, &server->config, server->error, sizeof server->error))
        log_format(&server->log, LOG_INFO, "certificate reloaded");
    else
        log_format(&server->log, LOG_ERROR, "certificate not reloaded, so the old one stays: %s",
                   server->error);
}

/* Returns whether the signal asks the server to stop. */
static bool take_signal(struct server *server, int signal)
{
    if (signal == SIGHUP && server->identity) reload_certificate(server);
    if (signal == SIGHUP && server->role != ROLE_LOGIN) reload(server);
    if (signal == SIGUSR1 || signal == SIGUSR2)
        report_print(
            stdout, cores_report(server->cores, signal == SIGUSR2), server->config.cores,
            (struct report_sources){server->store, server->hub, server->membership, &server->log});
    return signal == SIGTERM || signal == SIGINT;
}

enum outcome { OUTCOME_QUIET, OUTCOME_TIME_UP, OUTCOME_TOLD_TO_STOP };

static enum outcome run_until(struct server *server, const sigset_t *signals, uint64_t deadline_ms)
{
    while (!cores_quiet(server->cores)) {
        if (clock_ms() >= deadline_ms) return OUTCOME_TIME_UP;
        int signal = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = QUIET_LOOK_NS});
        if (take_signal(server, signal)) return OUTCOME_TOLD_TO_STOP;
    }
    return OUTCOME_QUIET;
}

/* The door stays open until the others know, so that nobody is sent to a server that has shut. */
static void drain(struct server *server, const sigset_t *signals)
{
    uint64_t began_ms = clock_ms(), allowed_ms = server->config.pool.drain_s * UINT64_C(1000);
    uint32_t notice_ms = membership_drain(server->membership);
    if (allowed_ms == 0) return;
    log_format(&server->log, LOG_INFO, "draining (players: %u)", cores_population(server->cores));
    if (run_until(server, signals, began_ms + notice_ms) != OUTCOME_TIME_UP) return;
    cores_drain(server->cores);
    if (run_until(server, signals, clock_ms() + allowed_ms) == OUTCOME_TIME_UP)
        log_format(&server->log, LOG_WARNING, "not drained after %u s",
                   server->config.pool.drain_s);
}

static void stop(struct server *server, const sigset_t *signals)
{
    log_format(&server->log, LOG_INFO, "stopping");
    cores_stop(server->cores);
    uint64_t deadline_ms = clock_ms() + server->config.shutdown_s * UINT64_C(1000);
    for (enum outcome outcome;
         (outcome = run_until(server, signals, deadline_ms)) != OUTCOME_QUIET;) {
        if (outcome == OUTCOME_TIME_UP)
            log_fatal("not done saving after %u s; stopping regardless", server->config.shutdown_s);
    }
    cores_end(server->cores);
    log_format(&server->log, LOG_INFO, "stopped");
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

static int run(struct server *server)
{
    CHECK(sodium_init() >= 0);
    sigset_t signals;
    take_signals(&signals);
    log_open(&server->log, server->config.log_level, server->config.log_style);
    bool ready = server_open(server);
    if (ready) {
        server_start(server);
        while (!take_signal(server, sigwaitinfo(&signals, NULL))) {
        }
        if (server->role == ROLE_GAME) drain(server, &signals);
        stop(server, &signals);
    }
    server_close(server);
    log_close(&server->log);
    if (!ready) fprintf(stderr, "worldring: %s\n", server->error);
    return ready ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static int serve(enum server_role role_in_pool, int argc, char **argv)
{
    struct server server = {0};
    struct config *config = &server.config;
    int status = config_load(config, argc, argv);
    if (status != CONFIG_READY) return status;
    server.role = config->postgres.url[0] || role_in_pool == ROLE_LOGIN ? role_in_pool : ROLE_WHOLE;
    if (server.role != ROLE_WHOLE && !config->nats.url[0]) {
        fputs("worldring: a server in a pool needs both postgres.url and nats.url; see "
              "docs/cluster.md\n",
              stderr);
        return EXIT_BAD_INPUT;
    }
    if (config->cores == 0) config->cores = MIN(cores_available(), SHARDS_MAX);
    if (server.role == ROLE_GAME && config->pool.players_per_server > 0)
        config->game.players = config->pool.players_per_server;

    struct world *world = server.world = world_read(config->world, print_problem, NULL);
    bool sound = world && scripts_check(world, &config->game, &world->scripts, print_problem, NULL);
    status = sound ? run(&server) : EXIT_BAD_INPUT;
    world_free(world);
    return status;
}

int command_serve(int argc, char **argv)
{
    return serve(ROLE_GAME, argc, argv);
}

int command_login(int argc, char **argv)
{
    return serve(ROLE_LOGIN, argc, argv);
}
