/* worldring serve and worldring login: a server's life, from its configuration to its last signal.
 */
#include <signal.h>
#include <sodium.h>

#include "app/clock.h"
#include "app/commands.h"
#include "app/reload.h"
#include "app/server.h"
#include "core/base/id.h"
#include "core/script/scripts.h"
#include "storage/world_reader.h"

enum { QUIET_LOOK_NS = 5 * 1000 * 1000, REPORT_TIMEOUT_MS = 30 * 1000 };

static void print_problem(void *context, const char *problem)
{
    (void)context;
    fprintf(stderr, "%s\n", problem);
}

static void print_report(struct server *server, bool with_sectors)
{
    struct report *reports = cores_report(server->cores, with_sectors, REPORT_TIMEOUT_MS);
    if (reports)
        report_print(stdout, reports, server->config.cores, server_sources(server));
    else
        log_format(&server->log, LOG_ERROR, "no statistics, since a core is not responding");
    free(reports);
}

/* Returns whether the signal asks the server to stop. */
static bool take_signal(struct server *server, int signal)
{
    if (signal == SIGHUP) reload_server(server, NULL, NULL);
    if (signal == SIGUSR1 || signal == SIGUSR2) print_report(server, signal == SIGUSR2);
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
    server->stage = STAGE_DRAINING;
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
    server->stage = STAGE_STOPPING;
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
