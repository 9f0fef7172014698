/* The workloads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What happens besides walking. */
enum plot {
    PLOT_NONE,
    PLOT_LOOT,
    PLOT_STORM,
    PLOT_STAMPEDE,
    PLOT_DUNGEONS,
    PLOT_EXPLORE,
    PLOT_HUNT,
    PLOT_CLUSTER,
    PLOT_SOAK
};

/* When its map is cut into zones. */
enum zoning { ZONING_NEVER, ZONING_IF_ASKED, ZONING_BY_CORES };

enum { TOWN_PLAYERS = 30 };

struct workload {
    const char *name, *summary;
    enum plot plot;
    const char *map_kind;
    enum zoning zoning;
    int side_tiles;     /* 0 for a map that grows with --items or --players. */
    int copy_players;   /* 0 for a map with one copy. */
    uint32_t observers; /* Fewer where views are large, or decoding them would delay the bots. */

    /* Defaults for the options. 0 is the usual one. */
    uint32_t players, cores, portal_s, churn_s, moves, servers;
};

/* NULL if there is none of that name. */
const struct workload *workload_find(const char *name);

/* A line for each. */
void workload_list(FILE *out);
