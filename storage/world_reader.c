#include "storage/world_reader.h"

#include <errno.h>

#include "storage/sources_reader.h"
#include "storage/text_file.h"
#include "storage/world_parts.h"
#include "storage/world_rules.h"

enum { WALK_TILES_PER_S = 10, REACH_TILES = 2 };

static struct world *read_world(const struct node *root)
{
    if (!node_object(*root,
                     NAMES("title", "default_map", "walk_speed", "reach", "bag_slots", "bank_slots",
                           "starting_level", "starting_items", "starting_gold", "item_types",
                           "loot_tables", "loot_seconds", "spells", "player_spells", "creatures",
                           "levels", "regeneration", "groups", "maps", "tiled")))
        return NULL;

    struct world *world = NEW(struct world);
    world_read_title(node_member(root, "title"), world->title, "Worldring");
    world->walk_units_per_s =
        (uint32_t)world_read_units(node_member(root, "walk_speed"), WALK_TILES_PER_S_MIN,
                                   WALK_TILES_PER_S_MAX, WALK_TILES_PER_S);
    world->reach_units = world_read_units(node_member(root, "reach"), 0, TILES_LIMIT, REACH_TILES);
    world->starting_level =
        (uint16_t)node_integer(node_member(root, "starting_level"), 1, UINT16_MAX, 1);
    world_read_items(world, root);
    world_read_combat(world, root);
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

/* Takes NULL, so that the scripts' problems are listed beside those of world.json. */
static struct world *add_scripts(struct world *world, const char *folder, problem_reporter *report,
                                 void *context)
{
    struct sources scripts;
    if (sources_read(folder, &scripts, report, context) && world) {
        world->scripts = scripts;
        return world;
    }
    sources_free(&scripts);
    world_free(world);
    return NULL;
}

struct world *world_read(const char *folder, problem_reporter *report, void *context)
{
    char path[PATH_MAX];
    bool fits = text_file_path(path, folder, "world.json");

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
    return error ? NULL : add_scripts(world, folder, report, context);
}
