#include "tests/sim/options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS_DEFAULT = 100, RUNS_MAX = 1000000000, CLIENTS_MAX = 500, SECONDS_MAX = 86400 };

const struct options OPTIONS_DEFAULT = {.seed = 1, .clients = 20, .seconds = 60, .jobs = 1};

static const char usage[] =
    "Usage: worldring-sim [OPTION]...\n"
    "\n"
    "Plays whole servers under a fake clock, network and store, with faults drawn from a seed,\n"
    "and checks that nothing is lost, doubled or wrongly shown.\n"
    "\n"
    "  --seed N      The first seed (1)\n"
    "  --runs N      How many seeds in a row (100; with --seed 1; with --budget no limit)\n"
    "  --world DIR   Play this world instead of the built-in ones\n"
    "  --alone       Play every seed on one server\n"
    "  --pool        Play every seed on a pool of servers (without either, a third are)\n"
    "  --clients N   Clients in each run (20)\n"
    "  --seconds S   Simulated seconds of play in each run (60)\n"
    "  --jobs N      Runs at a time (1). The results do not depend on it.\n"
    "  --budget S    Begin no run after S seconds of real time\n"
    "  --trace       Tell of each request, commit, mail and fault on standard error\n"
    "  --json        Print one line of JSON instead of the table\n"
    "\n"
    "Exits with 1 if a run failed, after printing how to replay it. See docs/simulator.md.\n";

static const struct option known[] = {
    {"seed", required_argument, NULL, 's'},
    {"runs", required_argument, NULL, 'r'},
    {"world", required_argument, NULL, 'w'},
    {"alone", no_argument, NULL, 'a'},
    {"pool", no_argument, NULL, 'p'},
    {"clients", required_argument, NULL, 'c'},
    {"seconds", required_argument, NULL, 'S'},
    {"jobs", required_argument, NULL, 'J'},
    {"budget", required_argument, NULL, 'b'},
    {"trace", no_argument, NULL, 't'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static _Noreturn void refuse(void)
{
    fputs("Try worldring-sim --help.\n", stderr);
    exit(EXIT_USAGE);
}

static uint64_t number(const char *flag, uint64_t min, uint64_t max)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(optarg, &end, 10);
    if (*optarg >= '0' && *optarg <= '9' && !*end && !errno && value >= min && value <= max)
        return value;
    fprintf(stderr, "worldring-sim: %s: must be %" PRIu64 " to %" PRIu64 ", not '%s'\n", flag, min,
            max, optarg);
    refuse();
}

static void choose_layout(struct options *options, enum layout layout)
{
    if (options->layout != LAYOUT_BY_SEED && options->layout != layout) {
        fputs("worldring-sim: --alone and --pool exclude each other\n", stderr);
        refuse();
    }
    options->layout = layout;
}

struct options options_parse(int argc, char **argv)
{
    struct options options = OPTIONS_DEFAULT;
    bool seeded = false;
    for (int flag; (flag = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        seeded |= flag == 's';
        switch (flag) {
        case 's': options.seed = number("--seed", 0, INT64_MAX); break;
        case 'r': options.runs = number("--runs", 1, RUNS_MAX); break;
        case 'w': options.world = optarg; break;
        case 'a': choose_layout(&options, LAYOUT_ALONE); break;
        case 'p': choose_layout(&options, LAYOUT_POOL); break;
        case 'c': options.clients = number("--clients", 1, CLIENTS_MAX); break;
        case 'S': options.seconds = number("--seconds", 1, SECONDS_MAX); break;
        case 'J': options.jobs = number("--jobs", 1, JOBS_MAX); break;
        case 'b': options.budget_s = number("--budget", 1, RUNS_MAX); break;
        case 't': options.trace = true; break;
        case 'j': options.json = true; break;
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: refuse();
        }
    }
    if (optind < argc) {
        fprintf(stderr, "worldring-sim: unexpected argument '%s'\n", argv[optind]);
        refuse();
    }
    if (!options.runs) options.runs = options.budget_s ? RUNS_MAX : seeded ? 1 : RUNS_DEFAULT;
    if (options.trace) options.jobs = 1;
    return options;
}
