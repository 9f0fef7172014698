#include "perf/bench/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/id.h"
#include "perf/bench/say.h"
#include "perf/bench/world.h"
#include "perf/bench/zoning.h"

enum {
    PLAYERS_DEFAULT = 1000,
    SECONDS_DEFAULT = 10,
    SECONDS_MAX = 86400,
    MOVES_MAX = 80, /* With steering, within the server's limit on requests. */
    ARRIVALS_DEFAULT = 5000,
    ITEMS_DEFAULT = 1000000,
    ITEMS_MAX = 16000000,
    TICK_HZ = 20,
    RAMP_MS_MAX = 60000,
    FRAME_BYTES_MAX = 1 << 20,
    BUDGET_BYTES_MAX = 64 << 20,
};

static const char usage[] =
    "Usage: worldring-bench WORKLOAD [OPTION]...\n"
    "\n"
    "Starts a server, walks bots around in it, and reports cost, latency and errors.\n"
    "\n"
    "  --players N             How many bots (1000; dungeons, hunt and cluster 2000; soak 40)\n"
    "  --seconds S             How long to measure, after a warm-up (10)\n"
    "  --steer natural|always  Turn every 2 s on average, or ten times a second (natural)\n"
    "  --transport KIND        How the bots connect: tcp, ws, tls or wss (tcp)\n"
    "  --io uring|epoll        The server's back end (uring)\n"
    "  --send-hz N             Frames a second to each client; it must divide 20 (20)\n"
    "  --cores N               The server's event loops (1; dungeons and soak 2)\n"
    "  --zones CxR             Cut the map into C columns and R rows (field: to suit --cores)\n"
    "  --budget BYTES          The server's budget for each client, a second (none)\n"
    "  --town                  crowd: put a town of 30 on the same core, and time it apart\n"
    "  --portals S             Go to a private dungeon, or back, about every S seconds\n"
    "                          In cluster, go to the next server (60)\n"
    "  --servers N             cluster, loot: a pool of N game servers, a map each (cluster 2)\n"
    "  --single                Play that pool's world in one process, on RocksDB\n"
    "  --churn S               towns: log out and in again about every S seconds\n"
    "  --moves N               loot: drops and pick-ups a second for each bot (11)\n"
    "  --arrivals N            login-storm: how many more log in (5000)\n"
    "  --items N               explore: how many are stored (1000000)\n"
    "  --ramp P99_MS           Find the most players that hold with that p99, from --players\n"
    "  --overload PERCENT      Let the server hold logins back at this load (off)\n"
    "  --floor                 Measure worldring-floor, which does only the I/O\n"
    "  --floor-frame-hz F      Frames a second that the floor sends each bot (20)\n"
    "  --floor-frame-bytes B   The size of each (86)\n"
    "  --world DIR             Serve this world instead of the workload's\n"
    "  --source ADDR           Connect from this local address; repeat it to use several\n"
    "  --connect HOST:PORT     Use a running server of yours instead of starting one\n"
    "  --ticket-key-file FILE  That server's ticket key\n"
    "  --print-world           Print the workload's world.json, and stop\n"
    "  --untimed               Fail on errors only, and not for being slow\n"
    "  --json                  Print one line of JSON instead of the table\n"
    "\n"
    "Exits with 1 if the run did not hold or found an error. docs/benchmarks.md has the method.\n"
    "\n"
    "Workloads:\n";

static const struct option known[] = {
    {"players", required_argument, NULL, 'n'},
    {"seconds", required_argument, NULL, 's'},
    {"steer", required_argument, NULL, 't'},
    {"transport", required_argument, NULL, 'X'},
    {"io", required_argument, NULL, 'i'},
    {"send-hz", required_argument, NULL, 'z'},
    {"cores", required_argument, NULL, 'c'},
    {"zones", required_argument, NULL, 'Z'},
    {"budget", required_argument, NULL, 'b'},
    {"town", no_argument, NULL, 'T'},
    {"portals", required_argument, NULL, 'p'},
    {"servers", required_argument, NULL, 'G'},
    {"single", no_argument, NULL, '1'},
    {"churn", required_argument, NULL, 'C'},
    {"moves", required_argument, NULL, 'M'},
    {"arrivals", required_argument, NULL, 'A'},
    {"items", required_argument, NULL, 'I'},
    {"ramp", required_argument, NULL, 'r'},
    {"overload", required_argument, NULL, 'O'},
    {"floor", no_argument, NULL, 'f'},
    {"floor-frame-hz", required_argument, NULL, 'F'},
    {"floor-frame-bytes", required_argument, NULL, 'B'},
    {"world", required_argument, NULL, 'W'},
    {"source", required_argument, NULL, 'S'},
    {"connect", required_argument, NULL, 'a'},
    {"ticket-key-file", required_argument, NULL, 'k'},
    {"print-world", no_argument, NULL, 'w'},
    {"untimed", no_argument, NULL, 'u'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

uint32_t options_bots(const struct options *options)
{
    bool has_town = options->town || options->workload->plot == PLOT_STAMPEDE;
    return options->players + options->arrivals + (has_town ? TOWN_PLAYERS : 0);
}

const char *options_steer_name(enum steer steer)
{
    return steer == STEER_ALWAYS ? "always" : "natural";
}

static bool take_number(const char *flag, const char *text, uint32_t max, uint32_t *number)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < 1 || value > max)
        return FAIL("%s: must be 1 to %u, not '%s'", flag, max, text);
    *number = (uint32_t)value;
    return true;
}

static bool take_transport(const char *text, enum tunnel_kind *kind)
{
    for (*kind = TUNNEL_TCP; *kind < TUNNEL_KINDS; ++*kind)
        if (strcmp(text, tunnel_kind_name(*kind)) == 0) return true;
    return FAIL("--transport: must be tcp, ws, tls or wss, not '%s'", text);
}

static bool take_io(const char *text, bool *epoll)
{
    *epoll = strcmp(text, "epoll") == 0;
    return *epoll || strcmp(text, "uring") == 0 ||
           FAIL("--io: must be uring or epoll, not '%s'", text);
}

static bool take_steer(const char *text, enum steer *steer)
{
    for (*steer = STEER_NATURAL; *steer <= STEER_ALWAYS; ++*steer)
        if (strcmp(text, options_steer_name(*steer)) == 0) return true;
    return FAIL("--steer: must be natural or always, not '%s'", text);
}

static bool take_cut(const char *text, struct cut *cut)
{
    char *end;
    long columns = strtol(text, &end, 10), rows = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || columns < 1 || rows < 1 || columns > ZONES_MAX / rows)
        return FAIL("--zones: must be COLUMNSxROWS, as in 2x1, for 1 to %d zones, not '%s'",
                    ZONES_MAX, text);
    *cut = (struct cut){(uint16_t)columns, (uint16_t)rows};
    return true;
}

static bool take_frame_hz(struct options *options, const char *text)
{
    char *end;
    double hz = strtod(text, &end);
    options->floor_frame_hz = text;
    return (!*end && hz > 0 && hz <= TICK_HZ) ||
           FAIL("--floor-frame-hz: must be above 0 and at most %d, not '%s'", TICK_HZ, text);
}

static bool take_source(struct options *options, const char *address)
{
    size_t count = 0;
    while (options->sources[count]) count++;
    if (count == SOURCES_MAX) return FAIL("--source: at most %d", SOURCES_MAX);
    options->sources[count] = address;
    return true;
}

static bool take_option(struct options *options, int letter, const char *value)
{
    switch (letter) {
    case 'n': return take_number("--players", value, PLAYERS_MAX, &options->players);
    case 's': return take_number("--seconds", value, SECONDS_MAX, &options->seconds);
    case 'z': return take_number("--send-hz", value, TICK_HZ, &options->send_hz);
    case 'c': return take_number("--cores", value, SHARDS_MAX, &options->cores);
    case 'p': return take_number("--portals", value, SECONDS_MAX, &options->portal_s);
    case 'X': return take_transport(value, &options->transport);
    case 'i': return take_io(value, &options->epoll);
    case 't': return take_steer(value, &options->steer);
    case 'Z': return take_cut(value, &options->cut);
    case 'b': return take_number("--budget", value, BUDGET_BYTES_MAX, &options->budget_bytes);
    case 'C': return take_number("--churn", value, SECONDS_MAX, &options->churn_s);
    case 'M': return take_number("--moves", value, MOVES_MAX, &options->moves);
    case 'A': return take_number("--arrivals", value, PLAYERS_MAX, &options->arrivals);
    case 'I': return take_number("--items", value, ITEMS_MAX, &options->items);
    case 'r': return take_number("--ramp", value, RAMP_MS_MAX, &options->ramp_p99_ms);
    case 'O': return take_number("--overload", value, 100, &options->overload_percent);
    case 'F': return take_frame_hz(options, value);
    case 'B':
        options->floor_frame_bytes = value;
        return take_number("--floor-frame-bytes", value, FRAME_BYTES_MAX, &(uint32_t){0});
    case 'S': return take_source(options, value);
    case 'G': return take_number("--servers", value, SERVERS_MAX, &options->servers);
    case '1': options->single = true; break;
    case 'T': options->town = true; break;
    case 'f': options->floor = true; break;
    case 'W': options->world = value; break;
    case 'a': options->connect = value; break;
    case 'k': options->ticket_key_file = value; break;
    case 'w': options->print_world = true; break;
    case 'u': options->untimed = true; break;
    case 'j': options->json = true; break;
    default: return false; /* getopt_long() has said why. */
    }
    return true;
}

static bool take_workload(struct options *options, int count, char **words)
{
    if (count != 1) return FAIL("name one workload");
    options->workload = workload_find(words[0]);
    return options->workload || FAIL("no workload is called '%s'", words[0]);
}

static bool consistent(const struct options *options)
{
    if (options->send_hz && TICK_HZ % options->send_hz != 0)
        return FAIL("--send-hz: must divide the tick rate, %d", TICK_HZ);
    if (!options->connect != !options->ticket_key_file)
        return FAIL("--connect and --ticket-key-file go together");
    if (options->connect && (options->cores || options->send_hz || options->overload_percent))
        return FAIL("with --connect, --cores, --send-hz and --overload are that server's to set");
    if (options->budget_bytes && (options->connect || options->floor))
        return FAIL("--budget goes with neither --connect nor --floor");
    if (options->epoll && (options->connect || options->floor))
        return FAIL("--io epoll goes with neither --connect nor --floor");
    if (!!options->connect + !!options->world + options->floor > 1)
        return FAIL("choose one of --connect, --world and --floor");
    if (options->floor && (options->portal_s || options->cores > 1))
        return FAIL("the floor has one core and no portals");
    if (options->floor && options->transport != TUNNEL_TCP) return FAIL("the floor takes only TCP");
    if (!options->floor && (options->floor_frame_hz || options->floor_frame_bytes))
        return FAIL("--floor-frame-hz and --floor-frame-bytes need --floor");
    return true;
}

static bool suits_workload(const struct options *options)
{
    const char *name = options->workload->name;
    enum plot plot = options->workload->plot;
    bool own_world = plot == PLOT_LOOT || plot == PLOT_STAMPEDE || plot == PLOT_EXPLORE ||
                     plot == PLOT_HUNT || plot == PLOT_SOAK;
    if (options->moves && plot != PLOT_LOOT) return FAIL("--moves is for loot");
    if (options->arrivals && plot != PLOT_STORM) return FAIL("--arrivals is for login-storm");
    if (options->items && plot != PLOT_EXPLORE) return FAIL("--items is for explore");
    if (options->churn_s && (strcmp(name, "towns") != 0 || options->portal_s || options->floor))
        return FAIL("--churn is for towns, without --portals or --floor");
    if (options->floor && plot != PLOT_NONE) return FAIL("the floor cannot play %s", name);
    if (own_world && (options->connect || options->world || options->portal_s))
        return FAIL("%s takes none of --connect, --world and --portals", name);
    if (plot == PLOT_STAMPEDE && options->cores > 1) return FAIL("a stampede is on one core");
    if (plot == PLOT_SOAK && (options->cores == 1 || options->ramp_p99_ms))
        return FAIL("a soak needs two cores or more, and has no ramp");
    return true;
}

static bool suits_pool(const struct options *options)
{
    enum plot plot = options->workload->plot;
    bool has_pool = options->servers || plot == PLOT_CLUSTER;
    if (has_pool && plot != PLOT_CLUSTER && plot != PLOT_LOOT)
        return FAIL("--servers is for cluster and loot");
    if (options->single && !has_pool)
        return FAIL("--single is for cluster, or loot with --servers");
    if (has_pool && (options->connect || options->world || options->ramp_p99_ms))
        return FAIL("a pool takes none of --connect, --world and --ramp");
    return plot != PLOT_CLUSTER || options->servers != 1 ||
           FAIL("--servers: a handoff needs at least 2");
}

static bool has_own_map(const struct options *options)
{
    return !options->connect && !options->world && !options->floor;
}

static bool suits_town(const struct options *options)
{
    if (!options->town) return true;
    if (strcmp(options->workload->name, "crowd") != 0) return FAIL("--town is for crowd");
    if (!has_own_map(options) || options->portal_s)
        return FAIL("--town takes none of --connect, --world, --floor and --portals");
    return options->cores <= 1 || FAIL("--town shares one core with the crowd");
}

static bool settle_cut(struct options *options)
{
    const struct workload *workload = options->workload;
    int32_t side = (world_side_tiles(options) + SECTOR_TILES - 1) / SECTOR_TILES;
    if (cut_zones(options->cut) == 0) {
        bool cuts = workload->zoning == ZONING_BY_CORES && has_own_map(options);
        options->cut = zoning_for(cuts ? options->cores : 1, side);
        return true;
    }
    if (workload->zoning == ZONING_NEVER)
        return FAIL("--zones is for field, crowd, explore and hunt");
    if (!has_own_map(options)) return FAIL("--zones takes none of --connect, --world and --floor");
    return MAX(options->cut.columns, options->cut.rows) <= side ||
           FAIL("--zones: the map is only %d sectors square", side);
}

static void fill_defaults(struct options *options)
{
    const struct workload *workload = options->workload;
    if (!options->players)
        options->players = workload->players ? workload->players : PLAYERS_DEFAULT;
    if (!options->cores)
        options->cores = workload->cores && !options->connect ? workload->cores : 1;
    if (!options->portal_s) options->portal_s = workload->portal_s;
    if (!options->churn_s) options->churn_s = workload->churn_s;
    if (!options->servers) options->servers = workload->servers;
    if (!options->moves) options->moves = workload->moves;
    if (!options->arrivals && workload->plot == PLOT_STORM) options->arrivals = ARRIVALS_DEFAULT;
    if (!options->items && workload->plot == PLOT_EXPLORE) options->items = ITEMS_DEFAULT;
    if (!options->floor_frame_hz) options->floor_frame_hz = "20";
    if (!options->floor_frame_bytes) options->floor_frame_bytes = "86";
    if (options->floor && options->send_hz == 0) options->send_hz = TICK_HZ;
}

static int wrong_usage(void)
{
    fputs("Try 'worldring-bench --help'.\n", stderr);
    return EXIT_USAGE;
}

int options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.seconds = SECONDS_DEFAULT};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == 'h') {
            fputs(usage, stdout);
            workload_list(stdout);
            return EXIT_SUCCESS;
        }
        if (!take_option(options, letter, optarg)) return wrong_usage();
    }
    if (!take_workload(options, argc - optind, argv + optind) || !consistent(options) ||
        !suits_workload(options) || !suits_pool(options) || !suits_town(options))
        return wrong_usage();
    fill_defaults(options);
    return settle_cut(options) ? OPTIONS_READY : wrong_usage();
}
