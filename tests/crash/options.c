#include "tests/crash/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "perf/bench/say.h"

/* Each round may start the store twice, and it can be started about a million times. */
enum { ROUNDS_MAX = 100000, CORES_MAX = 64, EXIT_USAGE = 2 };

#define SEED_MAX ((UINT64_C(1) << 53) - 1) /* Any reader of JSON keeps it whole. */

static const char usage[] =
    "Usage: worldring-crash [OPTION]...\n"
    "\n"
    "Runs the real server under trading and looting bots, ends each round with a fault, and\n"
    "audits the store against the bots' own ledger. Exits with 1 if anything is lost or\n"
    "duplicated, or a round fails.\n"
    "\n"
    "  --rounds N    How many rounds (default: one for each fault)\n"
    "  --fault NAME  Only this fault; may be repeated (default: all, in turn)\n"
    "  --seed N      For the bots' choices and the faults' details (default: 1)\n"
    "  --cores N     The server's cores (default: 2)\n"
    "  --data DIR    Make the run's folder in DIR, to test that disk (default: $TMPDIR or /tmp)\n"
    "  --keep        Keep that folder, as a failure does\n"
    "  --json        Print the result as one line of JSON\n"
    "  --help        Print this\n"
    "\n"
    "Faults:\n";

static const struct option known[] = {
    {"rounds", required_argument, NULL, 'r'},
    {"fault", required_argument, NULL, 'f'},
    {"seed", required_argument, NULL, 's'},
    {"cores", required_argument, NULL, 'c'},
    {"data", required_argument, NULL, 'd'},
    {"keep", no_argument, NULL, 'k'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool take_number(const char *flag, const char *text, uint64_t min, uint64_t max,
                        uint64_t *number)
{
    *number = strtoull(text, NULL, 10);
    bool digits = *text && !text[strspn(text, "0123456789")];
    return (digits && *number >= min && *number <= max) ||
           FAIL("%s: must be %" PRIu64 " to %" PRIu64 ", not '%s'", flag, min, max, text);
}

static bool take_fault(struct options *options, const char *name)
{
    for (size_t i = 0; i < FAULTS; i++)
        if (strcmp(faults[i].name, name) == 0) return options->chosen[i] = true;
    return FAIL("--fault: no fault is called '%s'", name);
}

static bool take_option(struct options *options, int letter, const char *value)
{
    switch (letter) {
    case 'r': return take_number("--rounds", value, 1, ROUNDS_MAX, &options->rounds);
    case 's': return take_number("--seed", value, 0, SEED_MAX, &options->seed);
    case 'c': return take_number("--cores", value, 1, CORES_MAX, &options->cores);
    case 'f': return take_fault(options, value);
    case 'd': options->parent = value; return *value || FAIL("--data: name a folder");
    case 'k': options->keep = true; return true;
    case 'j': options->json = true; return true;
    default: return false; /* getopt_long() has said why. */
    }
}

static int wrong_usage(void)
{
    fputs("Try 'worldring-crash --help'.\n", stderr);
    return EXIT_USAGE;
}

int options_read(struct options *options, int argc, char **argv)
{
    *options = (struct options){.seed = 1, .cores = 2};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == 'h') {
            fputs(usage, stdout);
            for (size_t i = 0; i < FAULTS; i++)
                printf("  %-19s %s\n", faults[i].name, faults[i].summary);
            return EXIT_SUCCESS;
        }
        if (!take_option(options, letter, optarg)) return wrong_usage();
    }
    if (optind < argc) {
        say("unexpected argument '%s'", argv[optind]);
        return wrong_usage();
    }
    uint32_t chosen = 0;
    for (size_t i = 0; i < FAULTS; i++) chosen += options->chosen[i];
    for (size_t i = 0; chosen == 0 && i < FAULTS; i++) options->chosen[i] = true;
    if (!options->rounds) options->rounds = chosen ? chosen : FAULTS;
    return OPTIONS_READY;
}
