#include "app/admin/atlas.h"

#include <jansson.h>
#include <string.h>

enum { BLOCK_DIGITS_MAX = 3 };

static double tiles_in(int32_t units)
{
    return (double)units / TILE_UNITS;
}

static json_t *rect_json(struct rect rect)
{
    return json_pack("{si si si si}", "left", rect.left, "top", rect.top, "right", rect.right,
                     "bottom", rect.bottom);
}

static json_t *spell_json(const struct spell *spell)
{
    static const char *const aims[] = {
        [AIM_ENEMY] = "enemy", [AIM_FRIEND] = "friend", [AIM_SELF] = "self"};
    return json_pack("{ss ss si si sf si}", "name", spell->label, "target", aims[spell->aim],
                     "cast_ms", (int)spell->cast_ms, "cooldown_ms", (int)spell->cooldown_ms,
                     "range", tiles_in(spell->range_units), "min_level", spell->level_min);
}

static json_t *item_json(const struct item_type *type)
{
    return json_pack("{ss sI ss si si si}", "name", type->label, "stack",
                     (json_int_t)type->stack_max, "slot", type->slot, "power", (int)type->power,
                     "armor", (int)type->armor, "heals", (int)type->heals);
}

static json_t *world_json(const struct atlas *atlas)
{
    const struct world *world = atlas->world;
    json_t *spells = json_array(), *items = json_array();
    for (uint32_t i = 0; i < world->spell_count; i++)
        if (world->spells[i].for_players)
            json_array_append_new(spells, spell_json(&world->spells[i]));
    for (uint32_t i = 0; i < world->item_type_count; i++)
        json_array_append_new(items, item_json(&world->item_types[i]));
    return json_pack("{ss ss? si sb sf si so so}", "title", world->title, "host", atlas->host,
                     "port", atlas->port, "tls", atlas->tls, "reach", tiles_in(world->reach_units),
                     "bag_slots", (int)world->bag_slots, "spells", spells, "items", items);
}

static json_t *zones_json(const struct map *map)
{
    json_t *zones = json_array();
    struct rect bounds = map->terrain.bounds;
    for (uint32_t i = 0; i < cut_zones(map->cut); i++) {
        struct rect home = cut_rect(map->cut, rect_sectors(bounds), i);
        struct rect tiles = {home.left * SECTOR_TILES, home.top * SECTOR_TILES,
                             home.right * SECTOR_TILES, home.bottom * SECTOR_TILES};
        json_array_append_new(zones, rect_json(rect_clip(tiles, bounds)));
    }
    return zones;
}

static json_t *map_json(const struct map *map)
{
    json_t *exits = json_array();
    for (uint32_t i = 0; i < map->portal_count; i++) {
        const struct map *to = map->portals[i].to;
        json_array_append_new(exits, json_pack("{ss ss si}", "map", to->label, "title", to->title,
                                               "min_level", to->level_min));
    }
    return json_pack("{so si sb sb so so}", "bounds", rect_json(map->terrain.bounds), "block_tiles",
                     ATLAS_BLOCK_TILES, "daylight", map->light == LIGHT_NONE, "pvp", map->pvp,
                     "zones", zones_json(map), "exits", exits);
}

/* Row by row, the lengths of runs of open and of blocked tiles in turn. The first may be 0. */
static json_t *walls_json(const struct terrain *terrain, struct rect tiles)
{
    json_t *runs = json_array();
    bool blocked = false;
    int length = 0;
    RECT_EACH (tile, tiles) {
        if (terrain_blocked(terrain, tile) != blocked) {
            json_array_append_new(runs, json_integer(length));
            blocked = !blocked;
            length = 0;
        }
        length++;
    }
    json_array_append_new(runs, json_integer(length));
    return json_pack("{so so}", "bounds", rect_json(tiles), "runs", runs);
}

/* Moves the path past a slash and the number of a block, of those along a side that long. */
static bool take_block(const char **path, int32_t side_tiles, int32_t *offset_tiles)
{
    if (**path != '/') return false;
    const char *number = *path + 1;
    size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > BLOCK_DIGITS_MAX) return false;
    *offset_tiles = (int32_t)strtol(number, NULL, 10) * ATLAS_BLOCK_TILES;
    *path = number + digits;
    return *offset_tiles < side_tiles;
}

static json_t *block_json(const struct terrain *terrain, const char *path)
{
    struct rect bounds = terrain->bounds;
    struct cell offset;
    if (!take_block(&path, bounds.right - bounds.left, &offset.x) ||
        !take_block(&path, bounds.bottom - bounds.top, &offset.y) || strcmp(path, ".json") != 0)
        return NULL;
    int32_t left = bounds.left + offset.x, top = bounds.top + offset.y;
    struct rect block = {left, top, left + ATLAS_BLOCK_TILES, top + ATLAS_BLOCK_TILES};
    return walls_json(terrain, rect_clip(block, bounds));
}

/* The path starts with a map's label. */
static json_t *map_or_block_json(const struct world *world, const char *path)
{
    const char *slash = strchr(path, '/'), *end = slash ? slash : strrchr(path, '.');
    if (!end || end - path > LABEL_BYTES_MAX) return NULL;
    char label[LABEL_BYTES_MAX + 1] = "";
    memcpy(label, path, (size_t)(end - path));
    const struct map *map = world_map(world, label);
    if (!map) return NULL;
    if (slash) return block_json(&map->terrain, slash);
    return strcmp(end, ".json") == 0 ? map_json(map) : NULL;
}

char *atlas_read(const struct atlas *atlas, const char *path)
{
    json_t *json = NULL;
    const char *map = text_after(path, "/play/maps/");
    if (strcmp(path, "/play/world.json") == 0)
        json = world_json(atlas);
    else if (map)
        json = map_or_block_json(atlas->world, map);
    char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
    json_decref(json);
    return text;
}
