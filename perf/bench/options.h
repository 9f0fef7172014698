/* The command line. */
#pragma once

#include "core/world/cut.h"
#include "perf/bench/workload.h"
#include "tests/rig/tunnel.h"

enum { OPTIONS_READY = -1, EXIT_USAGE = 2, PLAYERS_MAX = 50000, SOURCES_MAX = 64 };
enum { SERVERS_MAX = 7 };

enum steer { STEER_NATURAL, STEER_ALWAYS };

struct options {
    const struct workload *workload;
    enum steer steer;
    enum tunnel_kind transport;
    bool epoll; /* The server's back end. The bots' is always io_uring. */
    uint32_t players, seconds, cores;
    uint32_t send_hz;                /* 0 is every tick. */
    uint32_t portal_s;               /* 0 is never. */
    uint32_t ramp_p99_ms;            /* 0 is a single run. */
    uint32_t overload_percent;       /* 0 is off. */
    uint32_t churn_s;                /* 0 is never. */
    uint32_t moves, arrivals, items; /* Each is 0 outside its workload. */
    uint32_t servers;                /* Of a pool, and so its maps. 0 is no pool. */
    bool single;                     /* One process plays that pool's world. */
    struct cut cut;                  /* Of the workload's own map. 1x1 is whole. */
    uint32_t budget_bytes;           /* A second, for each client. 0 is none. */
    bool town;                       /* One stands beside the crowd. */
    const char *connect, *ticket_key_file, *world;
    const char *sources[SOURCES_MAX + 1]; /* Ends with NULL. */
    bool floor;
    const char *floor_frame_hz, *floor_frame_bytes;
    bool json, untimed, print_world;
};

/* Returns OPTIONS_READY, or an exit status once it has printed the help or the mistake. */
int options_parse(struct options *options, int argc, char **argv);

/* The players, and any others that the workload brings. */
uint32_t options_bots(const struct options *options);

static inline bool options_pooled(const struct options *options)
{
    return options->servers && !options->single;
}

/* Whether the benchmark knows all that can move a bot, and can read where each ended. */
static inline bool options_cross_checked(const struct options *options)
{
    return !options->floor && !options->connect && !options->world && !options_pooled(options) &&
           options->workload->plot != PLOT_SOAK;
}

const char *options_steer_name(enum steer steer);
