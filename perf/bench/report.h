/* A result on standard output, as a table or as one line of JSON. */
#pragma once

#include "perf/bench/options.h"
#include "perf/bench/result.h"

/* False if it could not be written. */
bool report_print(const struct options *options, const struct result *result);
