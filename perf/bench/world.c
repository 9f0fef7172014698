#include "perf/bench/world.h"

#include <jansson.h>
#include <math.h>

#include "core/base/text.h"
#include "core/space/position.h"
#include "perf/bench/hunt.h"
#include "perf/bench/loot.h"

enum { WALK_TILES_PER_S = 10, VIEW_RADIUS_SECTORS = 3, SMALL_SIDE_TILES = 64, SECTOR_ITEMS = 4 };

int world_side_tiles(const struct options *options)
{
    if (options->workload->side_tiles) return options->workload->side_tiles;
    if (options->workload->plot == PLOT_HUNT) return hunt_side_tiles(options);
    return SECTOR_TILES * MAX((int)sqrt((double)options->items / SECTOR_ITEMS), 1);
}

/* Players appear all over it, and its portal reaches all of it, so that travel bends no paths. */
static json_t *square_map(const char *kind, int side, const char *portal_to)
{
    return json_pack("{ss si si si s{si si si si} s[{ss si si si}]}", "kind", kind, "width", side,
                     "height", side, "view_radius", VIEW_RADIUS_SECTORS, "start", "x", 0, "y", 0,
                     "width", side, "height", side, "portals", "to", portal_to, "x", side / 2, "y",
                     side / 2, "radius", side);
}

/* Everyone appears on its middle tile, and its edges keep them near. */
static json_t *arena_map(const char *portal_to)
{
    json_t *map = square_map("open", SMALL_SIDE_TILES, portal_to);
    json_object_del(map, "start");
    return map;
}

/* The reach spans the map, so that picking up bends no paths either. */
static void add_loot(json_t *world, int side)
{
    json_t *items = json_array();
    for (int i = 0; i < LOOT_ITEMS; i++)
        json_array_append_new(items, json_pack("{ss si}", "type", WORLD_ITEM_TYPE, "count", 1));
    json_object_set_new(world, "starting_items", items);
    json_object_set_new(world, "reach", json_integer(2 * (json_int_t)side));
}

/* Each leads to the next, and the last back to the first. */
static json_t *ring_of_maps(const struct options *options, int side)
{
    const char *first = options->workload->name;
    char name[WR_LABEL_BYTES_MAX + 1], next[sizeof name];
    json_t *maps = json_object();
    TEXT_COPY(name, first);
    for (uint32_t number = 1; number <= options->servers; number++) {
        snprintf(next, sizeof next, "%s-%u", first, number + 1);
        json_object_set_new(maps, name,
                            square_map("open", side, number < options->servers ? next : first));
        TEXT_COPY(name, next);
    }
    return maps;
}

static const char *away_name_of(const struct options *options)
{
    if (options->town) return "town";
    return options->workload->plot == PLOT_STAMPEDE ? "arena" : "dungeon";
}

/* Where the portal of the workload's own map leads. */
static json_t *away_map(const struct options *options)
{
    const char *home = options->workload->name;
    if (options->town) return square_map("town", workload_find("towns")->side_tiles, home);
    if (options->workload->plot == PLOT_STAMPEDE) return arena_map(home);
    return square_map("private", SMALL_SIDE_TILES, home);
}

bool world_print(const struct options *options, FILE *out)
{
    const struct workload *workload = options->workload;
    const char *name = workload->name, *away_name = away_name_of(options);
    int side = world_side_tiles(options);
    json_t *home = square_map(workload->map_kind, side, away_name);
    json_t *away = away_map(options);
    if (cut_zones(options->cut) > 1)
        json_object_set_new(
            home, "zones",
            json_pack("{si si}", "columns", options->cut.columns, "rows", options->cut.rows));
    if (workload->copy_players)
        json_object_set_new(home, "max_players", json_integer(workload->copy_players));
    json_t *world = json_pack("{ss si ss s{s{}} s{so so}}", "title", name, "walk_speed",
                              WALK_TILES_PER_S, "default_map", name, "item_types", WORLD_ITEM_TYPE,
                              "maps", name, home, away_name, away);
    if (options->servers) json_object_set_new(world, "maps", ring_of_maps(options, side));
    if (options->moves) add_loot(world, side);
    if (workload->plot == PLOT_SOAK) json_object_set_new(away, "expiry_seconds", json_integer(1));
    bool written = (workload->plot != PLOT_HUNT || hunt_furnish(world, home, options)) &&
                   json_dumpf(world, out, JSON_INDENT(2)) == 0 && fputc('\n', out) != EOF;
    json_decref(world);
    return written && fflush(out) == 0;
}
