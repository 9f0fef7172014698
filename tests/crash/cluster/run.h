/* worldring-crash --cluster. */
#pragma once

#include "perf/bench/scratch.h"
#include "tests/crash/options.h"

/* Plays the rounds, and prints the result. */
bool cluster_run(const struct options *options, const struct scratch *scratch);
