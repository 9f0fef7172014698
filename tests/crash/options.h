/* The command line. */
#pragma once

#include "tests/crash/cluster/mishaps.h"
#include "tests/crash/faults.h"

enum { OPTIONS_READY = -1 };

struct options {
    uint64_t rounds, seed, cores, lease_s;
    const char *parent;  /* Of the run's folder. NULL is the system's temporary one. */
    bool chosen[FAULTS]; /* At least one. With `cluster`, they are mishaps. */
    bool cluster, keep, json;
};

/* Of a fault, or with `cluster` of a mishap. */
const char *options_fault_name(const struct options *options, size_t fault);

/* The next that is chosen, from this one on and round again. */
size_t options_next_fault(const struct options *options, size_t fault);

/* Returns OPTIONS_READY, or the status to exit with. */
int options_read(struct options *options, int argc, char **argv);
