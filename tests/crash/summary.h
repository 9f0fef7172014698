/* The result of a run. docs/crash-tests.md has the fields. */
#pragma once

#include <jansson.h>

#include "tests/crash/options.h"

/* Of the rounds that reached their fault. */
struct summary {
    uint32_t rounds, rounds_by_fault[FAULTS];
    uint64_t confirmed_min, in_flight_min;
    bool passed;
};

/* Counts one, and says so. */
void summary_add_round(struct summary *summary, const struct options *options, size_t fault,
                       uint64_t confirmed, uint32_t in_flight);

/* Takes `figures`, an object of those that only this kind of run has. False if standard output
 * would not take it. */
bool summary_print(const struct summary *summary, const struct options *options,
                   const struct troupe *troupe, json_t *figures);
