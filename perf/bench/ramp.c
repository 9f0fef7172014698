#include "perf/bench/ramp.h"

#include <math.h>

#include "core/base/check.h"
#include "core/base/memory.h"
#include "perf/bench/host.h"
#include "perf/bench/report.h"
#include "perf/bench/run.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"

#define CLOSE_ENOUGH 1.05

enum { RUNS_MAX = 7 };

struct ramp {
    struct bracket bracket;
    const char *limit;
    struct options shown; /* The best run, or the last while none has held. */
    struct result *result;
};

uint32_t ramp_next(struct bracket bracket, uint32_t players_max)
{
    if (!bracket.failed) return bracket.held < players_max ? MIN(2 * bracket.held, players_max) : 0;
    if (!bracket.held) return bracket.failed / 2;
    uint32_t middle = (uint32_t)lround(sqrt((double)bracket.held * bracket.failed));
    return bracket.failed > bracket.held * CLOSE_ENOUGH && middle > bracket.held ? middle : 0;
}

/* Latency runs from when an input was due, so late bots can fail a run but never flatter one. They
 * are to blame only for a run that failed while the server kept its schedule. */
const char *ramp_limit(const struct result *result, uint32_t p99_ms)
{
    const struct histogram *latency = result_latency(result);
    bool prompt = latency->count && histogram_percentile(latency, 990) <= p99_ms * MS;
    if (prompt && result_held(result) != HELD_NO) return NULL;
    return result_bots_limited(result) && !result_server_was_late(result) ? "bots" : "server";
}

const char *ramp_step_limit(enum ramp_step step, const struct result *result, uint32_t p99_ms)
{
    if (step == STEP_NO_DESCRIPTORS) return "descriptors";
    if (step == STEP_UNFINISHED) return "server";
    const char *limit = ramp_limit(result, p99_ms);
    return limit || result_passes(result, false) ? limit : "server";
}

/* An overloaded server may not let a run finish, but a wrong view or a lost item is never a matter
 * of load. A step that misses the bound is given up before its audit, so only one that meets it
 * can find a lost item. */
static bool attempt(struct ramp *ramp, const struct options *options, const char *ticket_key)
{
    struct result *result = NEW(struct result);
    enum ramp_step step = STEP_NO_DESCRIPTORS;
    if (host_raise_descriptors(options_bots(options), options->cores))
        step = run_workload(options, ticket_key, result) ? STEP_FINISHED : STEP_UNFINISHED;
    bool sound = step == STEP_FINISHED ? result_is_sound(result)
                                       : ramp->bracket.held > 0 && !host_interrupted();
    const char *limit = ramp_step_limit(step, result, options->ramp_p99_ms);
    say("ramp: %u players %s%s", options->players, limit ? "met a limit: " : "held",
        limit ? limit : "");
    *(limit ? &ramp->bracket.failed : &ramp->bracket.held) = options->players;
    if (limit) ramp->limit = limit;
    if (limit && ramp->bracket.held) {
        result_free(result);
    } else {
        result_free(ramp->result);
        ramp->result = result;
        ramp->shown = *options;
    }
    return sound;
}

bool ramp_run(const struct options *options, const char *ticket_key)
{
    uint32_t others = options_bots(options) - options->players;
    uint32_t players_max = MIN(host_players_max(options->cores) - others, PLAYERS_MAX);
    struct options trial = *options;
    struct ramp ramp = {0};
    bool sound = true;
    for (int runs = 0; sound && trial.players && runs < RUNS_MAX; runs++) {
        sound = attempt(&ramp, &trial, ticket_key);
        trial.players = ramp_next(ramp.bracket, players_max);
    }
    CHECK(ramp.result);
    ramp.result->ramp.players = ramp.bracket.held;
    ramp.result->ramp.limit = ramp.bracket.held == players_max ? "descriptors" : ramp.limit;
    bool passed = sound && report_print(&ramp.shown, ramp.result) &&
                  (ramp.bracket.held > 0 ||
                   FAIL("failed: no run held with a p99 of at most %u ms, even at --players %u; "
                        "the report is of that last run",
                        options->ramp_p99_ms, ramp.shown.players));
    result_free(ramp.result);
    return passed;
}
