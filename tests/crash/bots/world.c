#include "tests/crash/bots/world.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "perf/bench/say.h"

enum { SIDE_TILES = 16, EXPIRY_S = 365 * 24 * 3600 };

_Static_assert(2 * SIDE_TILES * SIDE_TILES <= ZONED_REACH_TILES_MAX * ZONED_REACH_TILES_MAX,
               "opposite corners are within reach");

const char *const world_maps[WORLD_MAPS] = {"market", "field", "quarry", "dungeon", "inn"};

static const char script[] =
    "worldring.on('message', '" WORLD_OPEN_BANK "', function(player) player:open_bank() end)\n"
    "worldring.on('message', '" WORLD_BALLAST "', function(player, data)\n"
    "  for i = 1, 128 do player:set('ballast' .. i, data) end\n"
    "end)\n";

/* A quarter of it is in each sector, and players appear all over it. */
static void add_zones(json_t *json, struct cut cut)
{
    int origin = -SIDE_TILES / 2;
    json_object_update_new(json, json_pack("{s[ii] s{si si si si} s{si si}}", "origin", origin,
                                           origin, "start", "x", origin, "y", origin, "width",
                                           SIDE_TILES, "height", SIDE_TILES, "zones", "columns",
                                           cut.columns, "rows", cut.rows));
}

static json_t *map_json(int map, bool pooled, struct cut cut)
{
    json_t *portals = json_array();
    for (int to = 0; to < WORLD_MAPS; to++)
        json_array_append_new(portals, json_pack("{ss si si si}", "to", world_maps[to], "x", 0, "y",
                                                 0, "radius", 2 * SIDE_TILES));
    bool is_town = map == WORLD_INN || (map == 0 && !pooled);
    const char *kind = is_town ? "town" : map == WORLD_DUNGEON ? "private" : "open";
    json_t *json = json_pack("{ss si si so}", "kind", kind, "width", SIDE_TILES, "height",
                             SIDE_TILES, "portals", portals);
    if (map == WORLD_DUNGEON) json_object_set_new(json, "expiry_seconds", json_integer(EXPIRY_S));
    if (!is_town && map != WORLD_DUNGEON) add_zones(json, cut);
    return json;
}

static char *world_text(bool pooled, struct cut cut)
{
    json_t *maps = json_object(), *items = json_array();
    for (int map = 0; map < WORLD_MAPS; map++)
        json_object_set_new(maps, world_maps[map], map_json(map, pooled, cut));
    for (int i = 0; i < WORLD_RELICS; i++)
        json_array_append_new(items, json_pack("{ss}", "type", WORLD_RELIC));
    json_array_append_new(items,
                          json_pack("{ss si}", "type", WORLD_STACK, "count", WORLD_STACK_COUNT));
    json_t *world =
        json_pack("{ss si si s{s{} s{si}} so so}", "default_map", world_maps[0], "reach",
                  ZONED_REACH_TILES_MAX, "starting_gold", WORLD_GOLD, "item_types", WORLD_RELIC,
                  WORLD_STACK, "stack", WORLD_STACK_MAX, "starting_items", items, "maps", maps);
    char *text = json_dumps(world, JSON_INDENT(2));
    json_decref(world);
    return text;
}

/* NULL `text` makes a folder. */
static bool make(const char *folder, const char *name, const char *text)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = text ? fopen(path, "we") : NULL;
    bool made = text ? file && fputs(text, file) != EOF : mkdir(path, S_IRWXU) == 0;
    if (file) made &= fclose(file) == 0;
    return made || FAIL("cannot write %s: %s", path, strerror(errno));
}

static bool write_json(const char *folder, bool pooled, struct cut cut)
{
    char *text = world_text(pooled, cut);
    bool written = make(folder, "world.json", text);
    free(text);
    return written;
}

bool world_write(const char *folder, bool pooled)
{
    return make(folder, "", NULL) && write_json(folder, pooled, WORLD_CUT) &&
           make(folder, "scripts", NULL) && make(folder, "scripts/crash.lua", script);
}

bool world_recut(const char *folder, struct cut cut)
{
    return write_json(folder, false, cut);
}
