/* Where a map's creatures come from. */
#include <math.h>

#include "storage/world_map_parts.h"

enum { RESPAWN_S = 30, MS_PER_S = 1000 };

static uint32_t read_respawn_ms(const struct node *node)
{
    struct node seconds = node_member(node, "respawn_seconds");
    const char *text = json_string_value(seconds.json);
    if (text && strcasecmp(text, "never") == 0) return RESPAWN_NEVER;
    if (text && (text[0] < '0' || text[0] > '9')) {
        node_problem(seconds, "must be a number or \"never\", not \"%.*s\"", LABEL_BYTES_MAX, text);
        return 0;
    }
    double ms =
        node_number(node_member(node, "respawn_ms"), 0, DURATION_MS_MAX, RESPAWN_S * MS_PER_S);
    if (seconds.json)
        ms = node_number(seconds, 0, (double)DURATION_MS_MAX / MS_PER_S, 0) * MS_PER_S;
    return (uint32_t)lround(ms);
}

struct spawner world_read_spawner(const struct node *node)
{
    struct spawner spawner = {0};
    spawner.count = (uint32_t)node_integer(node_member(node, "count"), 1, MAP_DENS_MAX, 1);
    spawner.respawn_ms = read_respawn_ms(node);
    return spawner;
}

static const struct creature_type *read_type(const struct world *world, const struct feature *spawn)
{
    struct node label = node_member(&spawn->node, "name");
    if (!spawn->drawn || !label.json || node_member(&spawn->node, "creature").json)
        label = node_required(&spawn->node, "creature");
    struct labelled types = {world->creature_types, world->creature_type_count,
                             sizeof *world->creature_types};
    return node_reference(label, types, "creature type");
}

static void read_spawn(const struct world *world, struct layout *layout, struct map *map,
                       struct feature *spawn)
{
    const struct creature_type *type = read_type(world, spawn);
    struct spawner spawner = world_read_spawner(&spawn->node);
    if (!feature_clip(spawn, map) || !type) return;
    spawner.type = type;
    spawner.tiles = spawn->tiles;

    bool walled_in;
    const char *cause = layout_spawner(layout, map, spawner, &walled_in);
    struct cell tile = layout_middle(spawn->tiles);
    if (walled_in && spawn->drawn &&
        layout_nearest_open(layout, map, LAYOUT_SEARCH_TILES_MAX, &tile)) {
        problems_warn(spawn->node.problems, "%s: %s, so its creatures appear at %d,%d",
                      spawn->drawn->place, cause, tile.x, tile.y);
        spawner.tiles = rect_around(tile, 0);
        cause = layout_spawner(layout, map, spawner, &walled_in);
    }
    if (cause) node_problem(spawn->node, "%s", cause);
}

void world_read_spawns(const struct world *world, struct layout *layout, struct map *map,
                       const struct map_source *source)
{
    struct node list = node_member(&source->node, "spawns");
    struct features spawns =
        world_features(source, TILED_SPAWN, &list,
                       NAMES("creature", "x", "y", "width", "height", "count", "respawn_seconds"));
    for (uint32_t i = 0; i < spawns.all.count; i++)
        read_spawn(world, layout, map, &spawns.all.items[i]);
    spawners_index(&map->spawners);
    free(spawns.all.items);
}
