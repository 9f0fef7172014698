#include "tests/sim/sim.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>
#include <xxhash.h>

#include "tests/sim/checks.h"
#include "tests/sim/client.h"
#include "tests/sim/faults.h"
#include "tests/sim/heap.h"
#include "tests/sim/ledger.h"
#include "tests/sim/limits.h"
#include "tests/sim/mail.h"
#include "tests/sim/plans.h"
#include "tests/sim/rest.h"
#include "tests/sim/store.h"

enum { HANG_CPU_S = 20 }; /* For one simulated second. */

struct sim sim;

void sim_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sim.outcome->reason, sizeof sim.outcome->reason, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void sim_trace(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%8.3f  %s\n", (double)sim_now_ms() / SECOND_MS, line);
}

void sim_digest(const void *bytes, size_t size)
{
    sim.outcome->digest = XXH3_64bits_withSeed(bytes, size, sim.outcome->digest + sim_now_ms());
}

/* It counts CPU time, so a busy machine does not set it off. */
static void wind_watchdog(void)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_CPU_S}, NULL);
}

void sim_step(void)
{
    sim.outcome->ms += SLICE_MS;
    if (sim_now_ms() % SECOND_MS == 0) wind_watchdog();
    mail_wake_readers();
    rig_run(sim.rig, SLICE_MS);
    if (sim.stirred || sim_now_ms() % CENSUS_MS == 0) checks_take_census();
    sim.stirred = false;
}

void sim_start_server(void)
{
    TRACE("the server starts with %u shards", sim.rig->shard_count);
    ledger_compare_with_store();
    rig_start(sim.rig);
}

static void take_stock(void)
{
    struct realm_stats realm = rig_stats(sim.rig);
    struct net_stats net = rig_net_stats(sim.rig);
    uint64_t *tallies = sim.outcome->tallies;
#define X(name) tallies[TALLY_##name] += realm.name;
    REALM_TALLIES(X)
#undef X
#define X(name) tallies[TALLY_##name] += net.name;
    NET_TALLIES(X)
#undef X
#define X(name, reason) tallies[TALLY_##name] += net.closes[reason];
    CLOSE_TALLIES(X)
#undef X
}

void sim_end_server(void)
{
    take_stock();
    rig_crash(sim.rig);
    store_forget();
    mail_forget();
    plans_forget();
    checks_forget();
}

/* A user's script may refuse a request by raising an error, so there it is only reported. */
static void read_log(struct log_port *port, enum log_level level, const char *line)
{
    (void)port;
    TRACE("log: %s", line);
    if (level != LOG_ERROR || !strstr(line, "scripts/") || strstr(line, "on purpose")) return;
    /* A budget that the seed has shrunk is there to be reached. */
    if (strstr(line, "out of instructions") &&
        sim.rig->game.script_instructions < settings_default().script_instructions)
        return;
    REQUIRE(!sim.playground->built_in, "a script failed: %s", line);
    if (!sim.outcome->script_error[0]) TEXT_COPY(sim.outcome->script_error, line);
}

static void play(void)
{
    struct rig *rig = sim.rig = rig_new(NULL);
    rig->world = sim.playground->world;
    rig->seed = random_next(&sim.random);
    rig->log.write = read_log;
    limits_choose(rig, sim.playground->world);
    faults_choose();
    store_watch();
    sim_start_server();
    clients_open();

    while (sim_now_ms() < sim.options->seconds * SECOND_MS) {
        faults_step();
        clients_step();
        sim_step();
    }
    faults_end();
    rest_follow();

    sim_digest(&rig->network.digest, sizeof rig->network.digest);
    sim.outcome->tallies[TALLY_network_mishaps] = rig->network.mishaps;
    clients_free();
    rig->world = NULL;
    rig_free(rig);
    checks_free();
    ledger_free();
}

void sim_run(const struct options *options, const struct playground *playground, uint64_t seed,
             struct outcome *outcome)
{
    sim = (struct sim){.options = options,
                       .playground = playground,
                       .world = playground->world,
                       .outcome = outcome,
                       .random = {XXH3_64bits(&seed, sizeof seed)}};
    wind_watchdog();
    TRACE("seed %" PRIu64 ", in the world %s", seed, playground->name);
    uint64_t before = heap_bytes();
    play();
    uint64_t after = heap_bytes();
    if (after != before) heap_report_leaks();
    REQUIRE(after == before, "%" PRId64 " bytes leaked", (int64_t)(after - before));
}
