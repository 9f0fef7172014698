/* The ways from map to map. */
#include <math.h>
#include <stdio.h>

#include "storage/world_map_parts.h"

enum { PORTAL_RADIUS_TILES = 2, DESTINATION_BYTES_MAX = 511 };

/* Further than this from a wall, the nearest open tile is likely to be somewhere else entirely. */
enum { ARRIVAL_SLACK_TILES = 3 };

enum { AMBIGUOUS = -1 };

struct linker {
    const struct world *world;
    struct layout *layout;
    json_t *by_path, *by_stem; /* Of their files: the index of each map, or AMBIGUOUS. */
};

struct stem {
    char text[NAME_MAX + 1];
};

static struct stem stem_of(const char *path)
{
    struct stem stem;
    const char *slash = strrchr(path, '/');
    snprintf(stem.text, sizeof stem.text, "%.*s", NAME_MAX, slash ? slash + 1 : path);
    char *dot = strrchr(stem.text, '.');
    static const struct tiled_names endings = {{".tmx", ".tmj", ".json", ".xml"}};
    if (dot && tiled_names_have(&endings, dot)) *dot = '\0';
    return stem;
}

static void enter(json_t *index, const char *key, uint32_t map)
{
    json_int_t value = json_object_get(index, key) ? AMBIGUOUS : (json_int_t)map;
    json_object_set_new_nocheck(index, key, json_integer(value));
}

static const struct map *look_up(const struct linker *linker, const json_t *index, const char *key)
{
    const json_t *entry = json_object_get(index, key);
    bool known = entry && json_integer_value(entry) != AMBIGUOUS;
    return known ? &linker->world->maps[json_integer_value(entry)] : NULL;
}

/* By its label; by its file, as Tiled's file chooser writes that; or by the stem of either. */
static const struct map *find_map(const struct linker *linker, const struct map_source *from,
                                  struct node node, const char *name)
{
    char path[PATH_MAX];
    const struct map *map = world_map(linker->world, name);
    if (map) return map;
    if (!tiled_path(path, from->path, name)) return world_read_map_label(linker->world, node);

    struct stem stem = stem_of(path);
    map = look_up(linker, linker->by_path, path);
    if (!map) map = world_map(linker->world, stem.text);
    if (!map) map = look_up(linker, linker->by_stem, stem.text);
    if (map) return map;
    if (!json_object_get(linker->by_stem, stem.text))
        return world_read_map_label(linker->world, node);
    node_problem(node, "several maps have a file called '%s'; give the label of one", stem.text);
    return NULL;
}

static int32_t read_coordinate(struct node node)
{
    return (int32_t)floor(node_number(node, -TILES_LIMIT, TILES_LIMIT - 1, 0));
}

struct destination world_read_destination(const struct node *object)
{
    struct node name = node_required(object, "dest_map");
    struct destination destination = {.name = node_text(name, DESTINATION_BYTES_MAX, NULL)};
    if (destination.name && !text_printable(destination.name)) {
        node_problem(name, "must be one line, with no control characters");
        destination.name = NULL;
    }
    if (!node_member(object, "dest_x").json && !node_member(object, "dest_y").json)
        return destination;
    uint32_t before = object->problems->count;
    destination.tile.x = read_coordinate(node_required(object, "dest_x"));
    destination.tile.y = read_coordinate(node_required(object, "dest_y"));
    destination.has_tile = object->problems->count == before;
    return destination;
}

/* A wall drawn in one file should not stop the world because of a number typed in another. */
static void arrive_safely(const struct linker *linker, const struct feature *feature,
                          struct portal *portal, struct cell wanted)
{
    const char *cause = layout_arrival(portal, tile_centre(wanted, 0));
    if (!cause) return;
    char instead[64] = "in its start";
    struct cell tile = wanted;
    if (layout_nearest_open(linker->layout, portal->to, ARRIVAL_SLACK_TILES, &tile)) {
        layout_arrival(portal, tile_centre(tile, 0));
        snprintf(instead, sizeof instead, "at %d,%d", tile.x, tile.y);
    }
    problems_warn(feature->node.problems, "%s: its arrival %d,%d %s '%s', so players come out %s",
                  feature->drawn->place, wanted.x, wanted.y, cause, portal->to->label, instead);
}

static void read_drawn(const struct linker *linker, struct map *map,
                       const struct map_source *source, struct feature *feature)
{
    struct destination destination = world_read_destination(&feature->node);
    if (!destination.name) return;
    struct portal portal = {
        .to = find_map(linker, source, node_member(&feature->node, "dest_map"), destination.name)};
    if (!feature_clip(feature, map) || !portal.to) return;

    struct rect tiles = feature->tiles;
    double diagonal = hypot(tiles.right - tiles.left, tiles.bottom - tiles.top);
    portal.at.x = (tiles.left + tiles.right) * (TILE_UNITS / 2);
    portal.at.y = (tiles.top + tiles.bottom) * (TILE_UNITS / 2);
    portal.radius_units = (int32_t)ceil((diagonal / 2 + 1) * TILE_UNITS);
    portal.tiles = (struct rect){tiles.left - 1, tiles.top - 1, tiles.right + 1, tiles.bottom + 1};
    if (destination.has_tile && map_has_bounds(portal.to))
        arrive_safely(linker, feature, &portal, destination.tile);
    world_report_layout(feature->node, map, layout_portal(map, portal));
}

static void read_arrival(struct portal *portal, struct node arrival)
{
    if (!node_object(arrival, NAMES("x", "y", "z"))) return;
    struct cell tile;
    int32_t z = world_read_z(&arrival);
    if (world_read_tile(&arrival, &tile) && portal->to && map_has_bounds(portal->to))
        world_report_layout(arrival, portal->to, layout_arrival(portal, tile_centre(tile, z)));
}

static struct rect square_around(struct position at, int32_t radius_units)
{
    struct cell first =
        position_tile((struct position){at.x - radius_units, at.y - radius_units, 0});
    struct cell last =
        position_tile((struct position){at.x + radius_units, at.y + radius_units, 0});
    return (struct rect){first.x, first.y, last.x + 1, last.y + 1};
}

static void read_written(const struct world *world, struct map *map, struct node node)
{
    if (!node_object(node, NAMES("to", "x", "y", "z", "radius", "arrival"))) return;
    struct portal portal = {.to = world_read_map_label(world, node_required(&node, "to"))};
    struct cell tile;
    bool placed = world_read_tile(&node, &tile);
    portal.at = tile_centre(tile, world_read_z(&node));
    portal.radius_units =
        world_read_units(node_member(&node, "radius"), 0, TILES_LIMIT, PORTAL_RADIUS_TILES);
    portal.tiles = square_around(portal.at, portal.radius_units);
    read_arrival(&portal, node_member(&node, "arrival"));
    if (placed && map_has_bounds(map)) world_report_layout(node, map, layout_portal(map, portal));
}

static void read_portals(const struct linker *linker, struct map *map,
                         const struct map_source *source)
{
    struct node none = {0}, written = node_member(&source->node, "portals");
    struct features drawn = world_features(source, TILED_PORTAL, &none, NULL);
    size_t count = node_length(written, MAP_PORTALS_MAX);
    map->portals = memory_new(MIN(drawn.all.count + count, MAP_PORTALS_MAX), sizeof *map->portals);
    for (uint32_t i = 0; i < drawn.all.count; i++)
        read_drawn(linker, map, source, &drawn.all.items[i]);
    for (size_t i = 0; i < count; i++) read_written(linker->world, map, node_element(&written, i));
    free(drawn.all.items);
}

void world_read_portals(const struct world *world, struct layout *layout,
                        const struct map_source *sources)
{
    struct linker linker = {world, layout, json_object(), json_object()};
    for (uint32_t i = 0; i < world->map_count; i++) {
        if (!sources[i].path) continue;
        enter(linker.by_path, sources[i].path, i);
        enter(linker.by_stem, stem_of(sources[i].path).text, i);
    }
    for (uint32_t i = 0; i < world->map_count; i++)
        read_portals(&linker, &world->maps[i], &sources[i]);
    json_decref(linker.by_path);
    json_decref(linker.by_stem);
}
