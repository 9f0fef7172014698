/* A map's regions. Shapes that share a name are one region, and any of them may describe it. */
#include "storage/world_map_parts.h"
#include "storage/world_suggestion.h"

#define PRIORITY_UNSET INT32_MIN

static const char *const region_keys[] = {"name",     "x",      "y",     "width", "height",
                                          "priority", "parent", "light", NULL};

static struct region *find(struct regions *regions, const char *label)
{
    const struct region *region = regions_find(regions, label);
    return region ? &regions->all.items[region - regions->all.items] : NULL;
}

/* False if the map has no room for it. */
static bool add_shape(struct regions *regions, const struct tiled_map *file,
                      const struct feature *shape, const char *label)
{
    static const struct rect space = {-TILES_LIMIT, -TILES_LIMIT, TILES_LIMIT, TILES_LIMIT};
    struct region *region = find(regions, label);
    uint32_t count = shape->drawn ? shape->drawn->patch_count : 1;
    if (!region && regions->all.count == REGIONS_MAX) return false;
    if (MAX(count, 1) > REGION_PATCHES_MAX - regions->patches.count) return false;
    if (!region) {
        region = ARRAY_PUSH(&regions->all);
        *region = (struct region){.priority = PRIORITY_UNSET, .light = LIGHT_NONE};
        TEXT_COPY(region->label, label);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct rect tiles =
            shape->drawn ? file->patches.items[shape->drawn->first_patch + i] : shape->tiles;
        *ARRAY_PUSH(&regions->patches) =
            (struct region_patch){rect_clip(tiles, space), (uint32_t)(region - regions->all.items)};
    }
    return true;
}

static const struct region *read_parent(const struct regions *regions, struct node node)
{
    const char *label = node_text(node, LABEL_BYTES_MAX, NULL);
    const struct region *parent = label ? regions_find(regions, label) : NULL;
    if (!label || parent) return parent;

    struct suggestion suggestion = {.guess.given = label};
    for (uint32_t i = 0; i < regions->all.count && node.problems->count < PROBLEMS_REPORTED_MAX;
         i++)
        if (!suggestion_offer(&suggestion, regions->all.items[i].label)) break;
    node_problem(node, "no region of this map is called '%s'%s", label, suggestion.text);
    return NULL;
}

/* Whether a value that is given should be kept. */
static bool settles(struct node value, bool unset, bool same)
{
    if (!unset && !same) node_problem(value, "differs from that of another part of this region");
    return unset;
}

static void describe(const struct regions *regions, struct region *region, const struct node *node)
{
    struct node value = node_member(node, "priority");
    int64_t priority = node_integer(value, PRIORITY_UNSET + 1, INT32_MAX, PRIORITY_UNSET);
    if (priority != PRIORITY_UNSET &&
        settles(value, region->priority == PRIORITY_UNSET, region->priority == priority))
        region->priority = (int32_t)priority;

    value = node_member(node, "parent");
    const struct region *parent = read_parent(regions, value);
    if (parent && settles(value, !region->parent, region->parent == parent))
        region->parent = parent;

    value = node_member(node, "light");
    int16_t light = world_read_light(value);
    if (light != LIGHT_NONE && settles(value, region->light == LIGHT_NONE, region->light == light))
        region->light = light;
}

static struct region *region_of(struct regions *regions, const struct feature *shape)
{
    return find(regions, json_string_value(node_member(&shape->node, "name").json));
}

/* Leaves in `shapes` only those that it added. */
static void add_shapes(struct regions *regions, const struct tiled_map *file,
                       struct features *shapes)
{
    uint32_t added = 0;
    for (uint32_t i = 0; i < shapes->all.count; i++) {
        const struct feature *shape = &shapes->all.items[i];
        const char *label = feature_label(shape);
        if (!label) continue;
        if (!add_shape(regions, file, shape, label)) {
            node_problem(shape->node, "takes the map past %d regions, or %d rectangles in them",
                         REGIONS_MAX, REGION_PATCHES_MAX);
            break;
        }
        shapes->all.items[added++] = *shape;
    }
    shapes->all.count = added;
}

void world_read_regions(struct map *map, const struct map_source *source)
{
    struct regions *regions = &map->regions;
    struct node list = node_member(&source->node, "regions");
    struct features shapes = world_features(source, TILED_REGION, &list, region_keys);
    add_shapes(regions, &source->drawn, &shapes);

    /* Only now that the array has stopped growing can one region point to another. */
    for (uint32_t i = 0; i < shapes.all.count; i++)
        describe(regions, region_of(regions, &shapes.all.items[i]), &shapes.all.items[i].node);
    for (uint32_t i = 0; i < regions->all.count; i++)
        if (regions->all.items[i].priority == PRIORITY_UNSET) regions->all.items[i].priority = 0;

    const struct region *tangled = regions_index(regions);
    for (uint32_t i = 0; tangled && i < shapes.all.count; i++) {
        if (region_of(regions, &shapes.all.items[i]) != tangled) continue;
        node_problem(shapes.all.items[i].node,
                     "the parents of '%s' form a loop, or a chain of more than %d regions",
                     tangled->label, REGION_DEPTH_MAX);
        break;
    }
    free(shapes.all.items);
}
