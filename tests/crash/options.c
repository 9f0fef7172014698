#include "tests/crash/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "perf/bench/say.h"

/* Each round may start the store twice, and it can be started about a million times. */
enum { ROUNDS_MAX = 100000, CORES_MAX = 64, EXIT_USAGE = 2 };
enum { LEASE_S_DEFAULT = 2, LEASE_S_MAX = 30 };

#define SEED_MAX ((UINT64_C(1) << 53) - 1) /* Any reader of JSON keeps it whole. */

static const char usage[] =
    "Usage: worldring-crash [OPTION]...\n"
    "\n"
    "Runs the real server under trading and looting bots, ends each round with a fault, and\n"
    "audits the store against the bots' own ledger. Exits with 1 if anything is lost or\n"
    "duplicated, or a round fails.\n"
    "\n"
    "  --cluster     Test a login server and three game servers, on PostgreSQL and NATS\n"
    "  --lease S     With --cluster: the servers' lease, in seconds (default: 2)\n"
    "  --rounds N    How many rounds (default: one for each fault)\n"
    "  --fault NAME  Only this fault; may be repeated (default: all, in turn)\n"
    "  --seed N      For the bots' choices and the faults' details (default: 1)\n"
    "  --cores N     Each server's cores (default: 2)\n"
    "  --data DIR    Make the run's folder in DIR, to test that disk (default: $TMPDIR or /tmp)\n"
    "  --keep        Keep that folder, as a failure does\n"
    "  --json        Print the result as one line of JSON\n"
    "  --help        Print this\n"
    "\n"
    "Faults:\n";

static const struct option known[] = {
    {"cluster", no_argument, NULL, 'C'},
    {"lease", required_argument, NULL, 'l'},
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

static size_t count_faults(const struct options *options)
{
    return options->cluster ? mishap_count : FAULTS;
}

const char *options_fault_name(const struct options *options, size_t fault)
{
    return options->cluster ? mishaps[fault].name : faults[fault].name;
}

size_t options_next_fault(const struct options *options, size_t fault)
{
    while (!options->chosen[fault % FAULTS]) fault++;
    return fault % FAULTS;
}

static bool take_fault(struct options *options, const char *name)
{
    for (size_t i = 0; i < count_faults(options); i++)
        if (strcmp(options_fault_name(options, i), name) == 0) return options->chosen[i] = true;
    return FAIL("--fault: no fault %s --cluster is called '%s'",
                options->cluster ? "with" : "without", name);
}

/* A second pass, since --cluster may come after them. */
static bool take_faults(struct options *options, int argc, char **argv)
{
    optind = 0;
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        if (letter == 'f' && !take_fault(options, optarg)) return false;
    size_t count = count_faults(options), chosen = 0;
    for (size_t i = 0; i < count; i++) chosen += options->chosen[i];
    for (size_t i = 0; chosen == 0 && i < count; i++) options->chosen[i] = true;
    if (!options->rounds) options->rounds = chosen ? chosen : count;
    return true;
}

static bool take_option(struct options *options, int letter, const char *value)
{
    switch (letter) {
    case 'r': return take_number("--rounds", value, 1, ROUNDS_MAX, &options->rounds);
    case 's': return take_number("--seed", value, 0, SEED_MAX, &options->seed);
    case 'c': return take_number("--cores", value, 1, CORES_MAX, &options->cores);
    case 'l': return take_number("--lease", value, 1, LEASE_S_MAX, &options->lease_s);
    case 'C': options->cluster = true; return true;
    case 'f': return true;
    case 'd': options->parent = value; return *value || FAIL("--data: name a folder");
    case 'k': options->keep = true; return true;
    case 'j': options->json = true; return true;
    default: return false; /* getopt_long() has said why. */
    }
}

static void print_help(void)
{
    fputs(usage, stdout);
    for (size_t i = 0; i < FAULTS; i++) printf("  %-19s %s\n", faults[i].name, faults[i].summary);
    if (mishap_count) puts("\nFaults with --cluster:");
    for (size_t i = 0; i < mishap_count; i++)
        printf("  %-19s %s\n", mishaps[i].name, mishaps[i].summary);
}

static bool consistent(const struct options *options)
{
    if (options->lease_s && !options->cluster) return FAIL("--lease needs --cluster");
    if (options->parent && options->cluster)
        return FAIL("--data tests a disk under RocksDB, which --cluster does not use");
    return true;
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
            print_help();
            return EXIT_SUCCESS;
        }
        if (!take_option(options, letter, optarg)) return wrong_usage();
    }
    if (optind < argc) {
        say("unexpected argument '%s'", argv[optind]);
        return wrong_usage();
    }
    if (!consistent(options) || !take_faults(options, argc, argv)) return wrong_usage();
    if (!options->lease_s) options->lease_s = LEASE_S_DEFAULT;
    return OPTIONS_READY;
}
