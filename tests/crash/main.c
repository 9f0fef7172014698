/* worldring-crash. docs/crash-tests.md is its manual. */
#include <signal.h>
#include <stdio.h>

#include "perf/bench/host.h"
#include "perf/bench/say.h"
#include "perf/bench/scratch.h"
#include "tests/crash/cluster/run.h"
#include "tests/crash/summary.h"

static void add_passages(struct passages *sum, const struct passages *more)
{
    sum->handovers += more->handovers;
    sum->crossings += more->crossings;
    sum->crossings_for_actions += more->crossings_for_actions;
    sum->border_bookings += more->border_bookings;
}

/* Begins and ends with a server whose clients have been audited. */
static bool play_round(struct trial *trial, const struct options *options, size_t fault,
                       struct summary *summary)
{
    const struct ledger *ledger = &trial->troupe->ledger;
    uint64_t before = ledger->confirmed;
    if (!trial_play(trial, ROUND_MOVES_MIN + random_below(&trial->random, ROUND_EXTRA_MOVES_MAX)) ||
        !trial_expect_health(trial, "ok"))
        return false;
    add_passages(&trial->passages, &trial->subject.passages);
    if (!fault_inflict(trial, &faults[fault], summary->rounds_by_fault[fault])) return false;

    summary_add_round(summary, options, fault, ledger->confirmed - before, trial->in_flight);
    return trial_audit_rows(trial) && trial_restart(trial);
}

static bool play_rounds(struct trial *trial, const struct options *options, struct summary *summary)
{
    if (!trial_restart(trial)) return false;
    for (size_t fault = 0; summary->rounds < options->rounds; fault++) {
        fault = options_next_fault(options, fault);
        uint32_t round = summary->rounds + 1;
        if (!play_round(trial, options, fault, summary))
            return !host_interrupted() &&
                   FAIL("round %u, %s, has failed", round, faults[fault].name);
    }
    subject_signal(&trial->subject, SIGTERM);
    return trial_expect_end(trial, EXIT_SUCCESS);
}

static json_int_t count_tables(const struct trial *trial, enum site site)
{
    return (json_int_t)disk_passes(&trial->subject.disk, (struct point){site, STEP_BEFORE_SYNC});
}

static json_t *figures_of(const struct trial *trial)
{
    const struct passages *passages = &trial->passages;
    return json_pack("{sI sI sI sI sI s{sI sI sI}}", "handovers", passages->handovers, "crossings",
                     passages->crossings, "crossings_for_actions", passages->crossings_for_actions,
                     "border_bookings", passages->border_bookings, "refused_disk_full",
                     (json_int_t)trial->troupe->refused_disk_full, "tables", "flush",
                     count_tables(trial, SITE_FLUSH), "compaction",
                     count_tables(trial, SITE_COMPACTION), "recovery",
                     count_tables(trial, SITE_RECOVERY));
}

static bool run(const struct options *options, const struct scratch *scratch)
{
    struct trial trial = {.random = {options->seed}};
    struct summary summary = {0};
    trial.troupe = troupe_new(random_next(&trial.random));

    bool opened = subject_open(&trial.subject, scratch->path, (uint32_t)options->cores);
    summary.passed = opened && play_rounds(&trial, options, &summary);
    bool failed = opened && !summary.passed && !host_interrupted();
    char log[SUBJECT_LOG_BYTES];
    if (failed) fprintf(stderr, "The server last logged:\n%s", subject_log(&trial.subject, log));
    if (failed || options->keep) {
        scratch_keep(scratch);
        say("the store and the server's log are kept in %s", scratch->path);
    }
    bool printed = opened && summary_print(&summary, options, trial.troupe, figures_of(&trial));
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
    bool passed = scratch_open(&scratch, options.parent) &&
                  (options.cluster ? cluster_run : run)(&options, &scratch);
    scratch_close(&scratch);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
