#include "perf/bench/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "perf/bench/say.h"
#include "perf/bench/units.h"

#define STEPS_ON_TIME_MIN 0.99
#define INPUTS_ACKNOWLEDGED_MIN 0.999
#define WALKING_MIN 0.95
#define CASTS_BEGUN_MIN 0.95
#define BOTS_CPU_MAX 0.95
#define SEND_DELAY_P99_US_MAX (10 * MS)

enum { AWAKE_PER_HUNTER_MIN = 5 };

void result_free(struct result *result)
{
    if (!result) return;
    soak_free(&result->soak);
    free(result->phases);
    free(result);
}

const struct histogram *result_latency(const struct result *result)
{
    return result->floor ? &result->tally.ack_us : &result->tally.latency_us;
}

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

/* A skipped tick is a step that never started. */
double result_steps_on_time(const struct result *result)
{
    const struct server_counters *server = &result->server;
    return share(server->steps - server->steps_late, server->steps + server->ticks_skipped);
}

double result_inputs_acknowledged(const struct result *result)
{
    const struct tally *tally = &result->tally;
    return share(tally->inputs_acknowledged, tally->inputs_due - tally->inputs_stale);
}

double result_walking(const struct result *result)
{
    return share(result->tally.view_bots_walking, result->tally.view_bots);
}

double result_bots_cpu(const struct result *result)
{
    return share(result->used.bots_cpu_us, result->used.elapsed_us);
}

bool result_server_was_late(const struct result *result)
{
    return result->own_server && !(result_steps_on_time(result) >= STEPS_ON_TIME_MIN);
}

enum held result_held(const struct result *result)
{
    if (result->tally.disconnects > 0) return HELD_NO;
    if (result_inputs_acknowledged(result) < INPUTS_ACKNOWLEDGED_MIN) return HELD_NO;
    if (!result->own_server) return HELD_UNKNOWN;
    return result_server_was_late(result) ? HELD_NO : HELD_YES;
}

bool result_bots_limited(const struct result *result)
{
    const struct histogram *delay = &result->tally.send_delay_us;
    return result_bots_cpu(result) > BOTS_CPU_MAX ||
           (delay->count > 0 && histogram_percentile(delay, 990) > SEND_DELAY_P99_US_MAX);
}

static bool none_of(const char *what, uint64_t count)
{
    return count == 0 || FAIL("failed: %s: %" PRIu64, what, count);
}

bool result_is_sound(const struct result *result)
{
    bool sound = none_of("view errors", result->tally.view_errors);
    sound &= none_of("items lost", result->lost);
    sound &= none_of("items duplicated", result->duplicated);
    return sound;
}

bool result_is_correct(const struct result *result)
{
    const struct tally *tally = &result->tally;
    bool correct = result_is_sound(result);
    correct &= none_of("arrivals that failed", tally->arrivals_failed);
    correct &= none_of("disconnects", tally->disconnects);
    correct &= none_of("transition errors", tally->transition_errors);
    correct &= none_of("script errors", result->server.script_errors);
    if (result->floor) return correct;

    bool checks_off = !result->own_server && tally->views_checked == 0;
    if (checks_off) say("no view was checked: the server needs server.view_checks=on for that");
    if (checks_off || tally->views_checked >= VIEWS_MIN) return correct;
    return FAIL("failed: only %" PRIu64 " of %d views were checked", tally->views_checked,
                VIEWS_MIN);
}

static bool walked_enough(const struct result *result)
{
    double walking = result_walking(result);
    if (isnan(walking) || walking >= WALKING_MIN) return true;
    if (!result->users_world)
        return FAIL("failed: the bots walked less than %g%% of the time", 100 * WALKING_MIN);
    say("the bots walked %.0f%% of the time, since walls stop them: players who keep moving would "
        "cost more. --steer always walks more",
        floor(100 * walking));
    return true;
}

static bool hunted_enough(const struct result *result)
{
    const struct tally *tally = &result->tally;
    if (!result->hunters) return true;
    bool enough = true;
    if (result->creatures_awake < (uint64_t)result->hunters * AWAKE_PER_HUNTER_MIN)
        enough = FAIL("failed: %" PRIu64 " creatures were awake, which is under %d a player",
                      result->creatures_awake, AWAKE_PER_HUNTER_MIN);
    if (!(share(tally->casts, tally->casts + tally->casts_refused) >= CASTS_BEGUN_MIN))
        enough = FAIL("failed: under %g%% of casts began", 100 * CASTS_BEGUN_MIN);
    return enough;
}

static bool kept_pace(const struct result *result)
{
    bool kept = true;
    if (result_held(result) == HELD_NO)
        kept = FAIL("failed: the run did not hold, which takes %g%% of steps on time, %g%% of "
                    "inputs acknowledged and no disconnects",
                    100 * STEPS_ON_TIME_MIN, 100 * INPUTS_ACKNOWLEDGED_MIN);
    kept &= walked_enough(result);
    kept &= hunted_enough(result);
    return kept;
}

bool result_passes(const struct result *result, bool untimed)
{
    if (result_bots_limited(result))
        say("the bots were a limit: they were late or short of CPU, so the latency is partly "
            "theirs; do not quote this run");
    bool correct = result_is_correct(result);
    return (untimed || kept_pace(result)) && correct;
}
