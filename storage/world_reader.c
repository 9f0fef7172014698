#include "storage/world_reader.h"

#include <errno.h>
#include <limits.h>

#include "storage/text_file.h"
#include "storage/world_parts.h"

enum { WALK_TILES_PER_S = 10, REACH_TILES = 2, BAG_SLOTS = 40 };

/* Still a unit a tick at the highest tick rate. */
#define WALK_TILES_PER_S_MIN 0.1

static struct labelled read_item_types(struct node types)
{
    struct labelled labelled = node_labels(types, WORLD_TYPES_MAX, sizeof(struct item_type));
    const struct item_type *items = labelled.items;
    for (uint32_t i = 0; i < labelled.count; i++)
        node_object(node_member(&types, items[i].label), NAMES(NULL));
    return labelled;
}

static void read_items(struct world *world, const struct node *root)
{
    struct labelled types = read_item_types(node_member(root, "item_types"));
    world->item_types = types.items;
    world->item_type_count = types.count;
    world->bag_slots =
        (uint32_t)node_integer(node_member(root, "bag_slots"), 1, BAG_SLOTS_MAX, BAG_SLOTS);

    struct node items = node_member(root, "starting_items");
    uint32_t count = (uint32_t)node_length(items, WORLD_STARTING_ITEMS_MAX);
    if (count > world->bag_slots)
        node_problem(items, "has %u entries, and bag_slots is only %u", count, world->bag_slots);
    world->starting_items = memory_new(count, sizeof *world->starting_items);
    world->starting_item_count = count;
    for (uint32_t i = 0; i < count; i++) {
        struct starting_item *item = &world->starting_items[i];
        struct node node = node_element(&items, i);
        node_object(node, NAMES("type", "count"));
        item->type = node_reference(node_required(&node, "type"), types, "item type");
        item->count = (uint32_t)node_integer(node_member(&node, "count"), 1, UINT32_MAX, 1);
    }
}

static struct world *read_world(const struct node *root)
{
    if (!node_object(*root,
                     NAMES("title", "default_map", "walk_speed", "reach", "bag_slots",
                           "starting_level", "starting_items", "item_types", "groups", "maps")))
        return NULL;

    struct world *world = NEW(struct world);
    world_read_title(node_member(root, "title"), world->title, "Worldring");
    world->walk_units_per_s =
        (uint32_t)world_read_units(node_member(root, "walk_speed"), WALK_TILES_PER_S_MIN,
                                   WALK_TILES_PER_S_MAX, WALK_TILES_PER_S);
    world->reach_units = world_read_units(node_member(root, "reach"), 0, TILES_LIMIT, REACH_TILES);
    world->starting_level =
        (uint16_t)node_integer(node_member(root, "starting_level"), 1, UINT16_MAX, 1);
    read_items(world, root);
    world_read_maps(world, root);
    return world;
}

struct world *world_parse(const char *path, const char *text, size_t size, problem_reporter *report,
                          void *context)
{
    struct problems problems = {.report = report, .context = context};
    if (size > WORLD_FILE_BYTES_MAX) {
        problems_add(&problems, "%s: the file is over %d MiB", path, WORLD_FILE_BYTES_MAX >> 20);
        return NULL;
    }
    struct node root = node_parse(&problems, path, text, size);
    struct world *world = read_world(&root);
    json_decref(root.json);
    if (problems.count == 0) return world;
    world_free(world);
    return NULL;
}

struct world *world_read(const char *folder, problem_reporter *report, void *context)
{
    char path[PATH_MAX];
    const char *slash = !folder[0] || folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool fits = (size_t)snprintf(path, sizeof path, "%s%sworld.json", folder, slash) < sizeof path;

    struct problems problems = {.report = report, .context = context};
    struct buffer text = {0};
    struct world *world = NULL;
    int error = fits ? text_file_read(path, WORLD_FILE_BYTES_MAX, &text) : ENAMETOOLONG;
    if (error == ENOTDIR)
        problems_add(&problems, "%s: not a folder; name the one that holds world.json", folder);
    else if (error == ENOENT)
        problems_add(&problems, "%s: %s; name the folder that holds it (for serve, with --world)",
                     path, strerror(error));
    else if (error)
        problems_add(&problems, "%s: %s", path, strerror(error));
    else
        world = world_parse(path, (const char *)text.bytes, text.size, report, context);
    buffer_free(&text);
    return world;
}
