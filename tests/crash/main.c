/* worldring-crash. docs/crash-tests.md is its manual. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "core/base/check.h"
#include "perf/bench/host.h"
#include "perf/bench/say.h"
#include "perf/bench/scratch.h"
#include "tests/crash/summary.h"

enum { EXTRA_MOVES_MAX = 1500, FINDINGS_SHOWN_MAX = 20 };

static void show_finding(void *context, const char *finding)
{
    const struct ledger *ledger = context;
    uint64_t count = ledger->lost + ledger->duplicated;
    if (count <= FINDINGS_SHOWN_MAX) say("%s", finding);
    if (count == FINDINGS_SHOWN_MAX + 1) say("further findings are only counted");
}

/* Begins and ends with a server whose clients have been audited. */
static bool play_round(struct trial *trial, size_t fault, struct summary *summary)
{
    const struct ledger *ledger = &trial->troupe->ledger;
    uint64_t before = ledger->confirmed;
    if (!trial_play(trial, ROUND_MOVES_MIN + random_below(&trial->random, EXTRA_MOVES_MAX)) ||
        !trial_expect_health(trial, "ok"))
        return false;
    summary->handovers += trial->subject.handovers;
    if (!fault_inflict(trial, &faults[fault], summary->rounds_by_fault[fault])) return false;

    uint64_t confirmed = ledger->confirmed - before;
    summary->rounds_by_fault[fault]++;
    if (++summary->rounds == 1) summary->confirmed_min = summary->in_flight_min = UINT64_MAX;
    summary->confirmed_min = MIN(summary->confirmed_min, confirmed);
    summary->in_flight_min = MIN(summary->in_flight_min, trial->in_flight);
    say("round %u, %s: %" PRIu64 " moves confirmed, %u in flight", summary->rounds,
        faults[fault].name, confirmed, trial->in_flight);
    return trial_audit_rows(trial) && trial_restart(trial);
}

static bool play_rounds(struct trial *trial, const struct options *options, struct summary *summary)
{
    if (!trial_restart(trial)) return false;
    for (size_t fault = 0; summary->rounds < options->rounds; fault = (fault + 1) % FAULTS) {
        uint32_t round = summary->rounds + 1;
        if (options->chosen[fault] && !play_round(trial, fault, summary))
            return !host_interrupted() &&
                   FAIL("round %u, %s, has failed", round, faults[fault].name);
    }
    subject_signal(&trial->subject, SIGTERM);
    return trial_expect_end(trial, EXIT_SUCCESS);
}

static bool run(const struct options *options, const struct scratch *scratch)
{
    struct trial trial = {.random = {options->seed}};
    struct summary summary = {0};
    trial.troupe = troupe_new(random_next(&trial.random));
    trial.troupe->ledger.complain = show_finding;
    trial.troupe->ledger.context = &trial.troupe->ledger;

    bool opened = subject_open(&trial.subject, scratch->path, (uint32_t)options->cores);
    summary.passed = opened && play_rounds(&trial, options, &summary);
    bool failed = opened && !summary.passed && !host_interrupted();
    char log[SUBJECT_LOG_BYTES];
    if (failed) fprintf(stderr, "The server last logged:\n%s", subject_log(&trial.subject, log));
    if (failed || options->keep) {
        scratch_keep(scratch);
        say("the store and the server's log are kept in %s", scratch->path);
    }
    bool printed = opened && summary_print(&summary, options, &trial);
    subject_close(&trial.subject);
    troupe_free(trial.troupe);
    return summary.passed && printed;
}

int main(int argc, char **argv)
{
    struct options options;
    struct scratch scratch = {0};
    int status = options_read(&options, argc, argv);
    if (status != OPTIONS_READY) return status;
    host_catch_signals();
    bool passed = scratch_open(&scratch, options.parent) && run(&options, &scratch);
    scratch_close(&scratch);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
