/* The search for the most players that hold a given p99. */
#pragma once

#include "perf/bench/options.h"
#include "perf/bench/result.h"

/* Zero is unknown for both bounds. */
struct bracket {
    uint32_t held, failed;
};

/* The next number of players to try, at most `players_max`, or 0 when the search is over. */
uint32_t ramp_next(struct bracket bracket, uint32_t players_max);

/* What kept a run from holding that p99: "server", "bots", or NULL if nothing did. */
const char *ramp_limit(const struct result *result, uint32_t p99_ms);

enum ramp_step { STEP_NO_DESCRIPTORS, STEP_UNFINISHED, STEP_FINISHED };

/* As ramp_limit(), for a step that may not have got as far as a result. */
const char *ramp_step_limit(enum ramp_step step, const struct result *result, uint32_t p99_ms);

/* Prints the best run. False if none met the bound, or if one found an error. */
bool ramp_run(const struct options *options, const char *ticket_key);
