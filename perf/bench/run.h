/* One run, from starting the server to stopping it. Every phase has a bound in time. */
#pragma once

#include "perf/bench/options.h"
#include "perf/bench/result.h"

/* Fills `result`, which must be zeroed. False if the run could not be finished, or if its server
 * did not exit with 0. Either way it leaves no process and no file behind. */
bool run_workload(const struct options *options, const char *ticket_key, struct result *result);
