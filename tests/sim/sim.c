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
#include "tests/sim/lines.h"
#include "tests/sim/mail.h"
#include "tests/sim/rest.h"
#include "tests/sim/servers.h"

enum { HANG_CPU_S = 20 }; /* For one simulated second. */
enum { POOL_EVERY = 3 };  /* Seeds. With four worlds in turn, each world has its share. */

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
    mail_note_delays();
    checks_take_census();
}

static void play(bool pooled)
{
    servers_open(pooled);
    faults_choose();
    clients_open();

    while (sim_in_play()) {
        faults_step();
        clients_step();
        sim_step();
    }
    faults_end();
    rest_follow();

    clients_free();
    servers_free();
    checks_free();
    ledger_free();
    lines_free();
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
    play(options->layout == LAYOUT_BY_SEED ? seed % POOL_EVERY == 0
                                           : options->layout == LAYOUT_POOL);
    uint64_t after = heap_bytes();
    if (after != before) heap_report_leaks();
    REQUIRE(after == before, "%" PRId64 " bytes leaked", (int64_t)(after - before));
}
