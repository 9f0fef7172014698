/* The command line. */
#pragma once

#include "tests/crash/faults.h"

enum { OPTIONS_READY = -1 };

struct options {
    uint64_t rounds, seed, cores;
    const char *parent;  /* Of the run's folder. NULL is the system's temporary one. */
    bool chosen[FAULTS]; /* At least one. */
    bool keep, json;
};

/* Returns OPTIONS_READY, or the status to exit with. */
int options_read(struct options *options, int argc, char **argv);
