/* The result of a run. docs/crash-tests.md has the fields. */
#pragma once

#include "tests/crash/options.h"

/* Of the rounds that reached their fault. */
struct summary {
    uint32_t rounds, rounds_by_fault[FAULTS];
    uint64_t confirmed_min, in_flight_min, handovers;
    bool passed;
};

/* False if standard output would not take it. */
bool summary_print(const struct summary *summary, const struct options *options,
                   const struct trial *trial);
