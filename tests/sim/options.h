/* The command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { EXIT_USAGE = 2, JOBS_MAX = 256 };

enum layout { LAYOUT_BY_SEED, LAYOUT_ALONE, LAYOUT_POOL };

struct options {
    uint64_t seed, runs;
    uint64_t clients, seconds, jobs;
    uint64_t budget_s; /* Of wall time. 0 is none. */
    const char *world; /* NULL for the built-in ones. */
    enum layout layout;
    bool json, trace;
};

extern const struct options OPTIONS_DEFAULT;

/* Exits after --help, and on wrong usage. */
struct options options_parse(int argc, char **argv);
