#include "perf/bench/workload.h"

#include <string.h>

#include "core/base/check.h"

static const struct workload workloads[] = {
    {.name = "towns",
     .summary = "30 players a town of 128x128 tiles, everyone in view of everyone",
     .map_kind = "town",
     .side_tiles = 128,
     .copy_players = TOWN_PLAYERS,
     .observers = 64},
    {.name = "field",
     .summary = "One open map of 1024x1024 tiles, players spread evenly",
     .map_kind = "open",
     .zoning = ZONING_BY_CORES,
     .side_tiles = 1024,
     .observers = 64},
    {.name = "crowd",
     .summary = "One map of 128x128 tiles, everyone in view of everyone",
     .map_kind = "open",
     .zoning = ZONING_IF_ASKED,
     .side_tiles = 128,
     .observers = 16},
    {.name = "loot",
     .summary = "As field, while dropping items and picking them up; audited",
     .plot = PLOT_LOOT,
     .map_kind = "open",
     .side_tiles = 1024,
     .observers = 64,
     .moves = 11},
    {.name = "login-storm",
     .summary = "As towns, while --arrivals more log in at once",
     .plot = PLOT_STORM,
     .map_kind = "town",
     .side_tiles = 128,
     .copy_players = TOWN_PLAYERS,
     .observers = 64},
    {.name = "stampede",
     .summary = "One town, while --players rush to one spot and half stop reading",
     .plot = PLOT_STAMPEDE,
     .map_kind = "town",
     .side_tiles = 128,
     .copy_players = TOWN_PLAYERS,
     .observers = 64},
    {.name = "dungeons",
     .summary = "Portals between towns and a private dungeon each, on two cores",
     .plot = PLOT_DUNGEONS,
     .map_kind = "town",
     .side_tiles = 128,
     .copy_players = TOWN_PLAYERS,
     .observers = 64,
     .players = 2000,
     .cores = 2,
     .portal_s = 10},
    {.name = "explore",
     .summary = "Walking into the cold sectors of a map with --items stored",
     .plot = PLOT_EXPLORE,
     .map_kind = "open",
     .zoning = ZONING_IF_ASKED,
     .observers = 64},
    {.name = "hunt",
     .summary = "Casting every 2 s among the sample's scripted wolves, over five a player",
     .plot = PLOT_HUNT,
     .map_kind = "open",
     .zoning = ZONING_IF_ASKED,
     .observers = 64,
     .players = 2000},
    {.name = "cluster",
     .summary = "A pool of game servers with a field each, and portals from one to the next",
     .plot = PLOT_CLUSTER,
     .map_kind = "open",
     .side_tiles = 1024,
     .observers = 64,
     .players = 2000,
     .portal_s = 60,
     .servers = 2},
    {.name = "soak",
     .summary = "Churn, portals, loot and stalled readers at once; checks for leaks",
     .plot = PLOT_SOAK,
     .map_kind = "open",
     .side_tiles = 64,
     .observers = UINT32_MAX,
     .players = 40,
     .cores = 2,
     .portal_s = 2,
     .churn_s = 3,
     .moves = 4},
};

const struct workload *workload_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (strcmp(workloads[i].name, name) == 0) return &workloads[i];
    return NULL;
}

void workload_list(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        fprintf(out, "  %-13s%s\n", workloads[i].name, workloads[i].summary);
}
