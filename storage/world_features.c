/* Things with a place on a map, drawn or written; and the simplest of them, doors. */
#include "storage/world_map_parts.h"

struct features world_features(const struct map_source *source, enum tiled_role role,
                               const struct node *list, const char *const keys[])
{
    struct features features = {0};
    for (uint32_t i = 0; i < source->drawn.objects.count; i++) {
        const struct tiled_object *object = &source->drawn.objects.items[i];
        if (object->role != role) continue;
        *ARRAY_PUSH(&features.all) =
            (struct feature){tiled_node(object, source->node.problems), object->tiles, object};
    }
    size_t count = node_length(*list, MAP_SPAWNERS_MAX);
    for (size_t i = 0; i < count; i++) {
        struct feature feature = {.node = node_element(list, i)};
        if (node_object(feature.node, keys) && world_read_area(&feature.node, &feature.tiles))
            *ARRAY_PUSH(&features.all) = feature;
    }
    return features;
}

bool feature_clip(struct feature *feature, const struct map *map)
{
    if (!map_has_bounds(map)) return false;
    struct rect tiles = feature->tiles = rect_clip(feature->tiles, map->terrain.bounds);
    if (tiles.left < tiles.right && tiles.top < tiles.bottom) return true;
    if (feature->drawn)
        problems_warn(feature->node.problems, "%s: is outside the map, so it is left out",
                      feature->drawn->place);
    else
        world_report_layout(feature->node, map, "is outside the map");
    return false;
}

const char *feature_label(const struct feature *feature)
{
    if (feature->drawn && !node_member(&feature->node, "name").json) {
        problems_warn(feature->node.problems, "%s: has no name, so it is left out",
                      feature->drawn->place);
        return NULL;
    }
    struct node name = node_required(&feature->node, "name");
    const char *label = node_text(name, LABEL_BYTES_MAX, NULL);
    if (!label || (label[0] && text_printable(label))) return label;
    node_problem(name, "must be 1 to %d bytes, with no control characters", LABEL_BYTES_MAX);
    return NULL;
}

static bool has_door(const struct map *map, const char *label)
{
    for (uint32_t i = 0; i < map->doors.count; i++)
        if (strcmp(map->doors.items[i].label, label) == 0) return true;
    return false;
}

static void read_door(struct map *map, struct feature *feature)
{
    const char *label = feature_label(feature);
    struct door door = {.open = node_flag(node_member(&feature->node, "open"), false)};
    if (!label || !feature_clip(feature, map)) return;
    TEXT_COPY(door.label, label);
    struct rect tiles = door.tiles = feature->tiles;

    if (has_door(map, label))
        node_problem(feature->node, "the map has another door called '%s'", label);
    else if (MAX(tiles.right - tiles.left, tiles.bottom - tiles.top) > DOOR_SIDE_TILES_MAX)
        node_problem(feature->node, "a door may be up to %d tiles a side", DOOR_SIDE_TILES_MAX);
    else if (map->doors.count == MAP_DOORS_MAX)
        node_problem(feature->node, "takes the map past %d doors", MAP_DOORS_MAX);
    else
        *ARRAY_PUSH(&map->doors) = door;
}

void world_read_doors(struct map *map, const struct map_source *source)
{
    struct node list = node_member(&source->node, "doors");
    struct features doors = world_features(source, TILED_DOOR, &list,
                                           NAMES("name", "x", "y", "width", "height", "open"));
    for (uint32_t i = 0; i < doors.all.count; i++) read_door(map, &doors.all.items[i]);
    free(doors.all.items);
}
