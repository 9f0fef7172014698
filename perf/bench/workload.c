#include "perf/bench/workload.h"

#include <jansson.h>
#include <string.h>

#include "core/base/check.h"

enum { WALK_TILES_PER_S = 10, VIEW_RADIUS_SECTORS = 3, DUNGEON_SIDE_TILES = 64 };

static const struct workload workloads[] = {
    {.name = "towns",
     .summary = "30 players a town of 128x128 tiles, everyone in view of everyone",
     .map_kind = "town",
     .side_tiles = 128,
     .copy_players = 30,
     .observers = 64},
    {.name = "field",
     .summary = "One open map of 1024x1024 tiles, players spread evenly",
     .map_kind = "open",
     .side_tiles = 1024,
     .observers = 64},
    {.name = "crowd",
     .summary = "One map of 128x128 tiles, everyone in view of everyone",
     .map_kind = "open",
     .side_tiles = 128,
     .observers = 16},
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
        fprintf(out, "  %-7s%s\n", workloads[i].name, workloads[i].summary);
}

/* Players appear all over it, and its portal reaches all of it, so that travel bends no paths. */
static json_t *square_map(const char *kind, int side, const char *portal_to)
{
    return json_pack("{ss si si si s{si si si si} s[{ss si si si}]}", "kind", kind, "width", side,
                     "height", side, "view_radius", VIEW_RADIUS_SECTORS, "start", "x", 0, "y", 0,
                     "width", side, "height", side, "portals", "to", portal_to, "x", side / 2, "y",
                     side / 2, "radius", side);
}

bool workload_print_world(const struct workload *workload, FILE *out)
{
    const char *name = workload->name;
    json_t *home = square_map(workload->map_kind, workload->side_tiles, "dungeon");
    if (workload->copy_players)
        json_object_set_new(home, "max_players", json_integer(workload->copy_players));
    json_t *world =
        json_pack("{ss si s{so so}}", "title", name, "walk_speed", WALK_TILES_PER_S, "maps", name,
                  home, "dungeon", square_map("private", DUNGEON_SIDE_TILES, name));
    bool written = json_dumpf(world, out, JSON_INDENT(2)) == 0 && fputc('\n', out) != EOF;
    json_decref(world);
    return written && fflush(out) == 0;
}
