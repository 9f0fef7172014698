/* The maps of a world.json, and where characters enter them. */
#include "storage/world_map_parts.h"

/* What the maps of a world share while they are read. */
struct atlas {
    const struct world *world;
    const char *path; /* Of world.json. */
    const struct tiled_files *files;
    struct tiled_settings settings;
    struct layout layout;
    bool names_in_doubt; /* A file was not read to its end, so it may have any name. */
    bool kinds_known;
};

static const char *const map_keys[] = {
    "kind",  "title",      "description", "width",       "height",         "origin",
    "start", "walls",      "portals",     "max_players", "expiry_seconds", "standing",
    "keep",  "resettable", "view_radius", "min_level",   "max_level",      "return_map",
    "login", "group",      "file",        "tiled",       "spawns",         "regions",
    "doors", "light",      "pvp",         "revival_map", "zones",          NULL,
};

static const char *const login_names[] = {[LOGIN_AT_LAST] = "last",
                                          [LOGIN_AT_START] = "start",
                                          [LOGIN_AT_PREVIOUS] = "previous",
                                          [LOGIN_AT_RETURN_MAP] = "return_map",
                                          NULL};

void world_read_title(struct node node, char title[TITLE_BYTES_MAX + 1], const char *fallback)
{
    text_copy(title, TITLE_BYTES_MAX + 1, node_text(node, TITLE_BYTES_MAX, fallback));
    if (!text_printable(title)) node_problem(node, "must be one line, with no control characters");
}

static const struct map *read_shared_map(const struct world *world, struct node node)
{
    const struct map *map = world_read_map_label(world, node);
    if (map && map->group->kind == MAP_PRIVATE)
        node_problem(node, "must be a town or an open map, and '%s' is private", map->label);
    return map;
}

static const struct map *only_shared_map(const struct world *world, struct node default_map)
{
    const struct map *found = NULL;
    for (const struct map *map = world->maps; map < world->maps + world->map_count; map++) {
        if (map->group->kind == MAP_PRIVATE) continue;
        if (found) {
            node_problem(default_map, "is required, to choose among maps such as '%s' and '%s'",
                         found->label, map->label);
            return NULL;
        }
        found = map;
    }
    if (!found)
        node_problem(node_member(default_map.parent, "maps"),
                     "needs a town or an open map, for new characters to start in");
    return found;
}

static void read_levels(struct map *map, const struct node *node)
{
    map->level_min = (uint16_t)node_integer(node_member(node, "min_level"), 1, UINT16_MAX, 1);
    map->level_max = (uint16_t)node_integer(node_member(node, "max_level"), map->level_min,
                                            UINT16_MAX, UINT16_MAX);
}

static void read_login(const struct world *world, struct map *map, const struct node *node)
{
    bool fleeting = map->group->kind == MAP_PRIVATE && !map->group->keep;
    struct node login = node_member(node, "login");
    map->login = (enum map_login)node_choice(login, login_names,
                                             fleeting ? LOGIN_AT_RETURN_MAP : LOGIN_AT_LAST);
    if (fleeting && (map->login == LOGIN_AT_LAST || map->login == LOGIN_AT_START))
        node_problem(login, "must be \"previous\" or \"return_map\" on a private map without "
                            "\"keep\": a position there means nothing once its copy has expired");
    map->return_map = read_shared_map(world, node_member(node, "return_map"));
    if (!map->return_map) map->return_map = world->default_map;
}

static uint16_t read_parts(struct node node, int32_t sectors, const char *measure)
{
    uint16_t parts = (uint16_t)node_integer(node, 1, ZONES_MAX, 1);
    if (sectors > 0 && parts > sectors)
        node_problem(node, "is %u, but the map is only %d sector%s of %d tiles %s", parts, sectors,
                     sectors == 1 ? "" : "s", SECTOR_TILES, measure);
    return parts;
}

static void read_cut(const struct atlas *atlas, struct map *map, struct node node)
{
    if (node.json && json_object_size(node.json) == 0) {
        node_problem(node, "must be an object such as {\"columns\": 2, \"rows\": 2}");
        return;
    }
    if (!node_object(node, NAMES("columns", "rows"))) return;
    struct rect tiles = map->terrain.bounds;
    struct rect sectors = tiles.left < tiles.right ? rect_sectors(tiles) : (struct rect){0};
    struct cut cut = {
        read_parts(node_member(&node, "columns"), sectors.right - sectors.left, "wide"),
        read_parts(node_member(&node, "rows"), sectors.bottom - sectors.top, "high"),
    };
    if (map->group->kind != MAP_OPEN && atlas->kinds_known)
        node_problem(node, "only an open map can be cut into zones");
    else if (cut_zones(cut) > ZONES_MAX)
        node_problem(node, "makes %u zones, and a map has at most %d", cut_zones(cut), ZONES_MAX);
    else if (cut_zones(cut) > 1 && atlas->world->reach_units > ZONED_REACH_TILES_MAX * TILE_UNITS)
        node_problem(node, "needs a world whose \"reach\" is at most %d", ZONED_REACH_TILES_MAX);
    else if (cut_zones(cut) > 1)
        map->cut = cut;
}

static void read_file(const struct atlas *atlas, struct map_source *source)
{
    struct node file = node_member(&source->node, "file");
    struct node overrides = node_member(&source->node, "tiled");
    struct tiled_settings settings = atlas->settings;
    tiled_settings_read(&settings, overrides);
    if (overrides.json && !file.json) node_problem(overrides, "means nothing without \"file\"");

    char path[PATH_MAX];
    const char *name = node_text(file, PATH_MAX, NULL);
    if (!name) return;
    if (!atlas->files) {
        node_problem(file, "cannot be read, as this world has no folder");
    } else if (name[0] == '/' || !tiled_path(path, atlas->path, name)) {
        node_problem(file, "must be a path from the world's folder, such as \"maps/town.tmx\"");
    } else {
        source->path = memcpy(memory_new(strlen(path) + 1, 1), path, strlen(path) + 1);
        const char *cause =
            tiled_read(&source->drawn, path, &settings, atlas->files, file.problems);
        if (cause) node_problem(file, "cannot read %s: %s", path, cause);
    }
}

static void read_map(struct atlas *atlas, struct map *map, struct map_source *source)
{
    const struct node *node = &source->node;
    if (!node_object(*node, map_keys)) return;
    world_read_title(node_member(node, "title"), map->title, map->label);
    TEXT_COPY(map->description,
              node_text(node_member(node, "description"), DESCRIPTION_BYTES_MAX, ""));
    map->view_radius = (int32_t)node_integer(node_member(node, "view_radius"), 0,
                                             RADIUS_SECTORS_MAX, VIEW_RADIUS_DEFAULT);
    read_levels(map, node);
    read_login(atlas->world, map, node);
    map->light = world_read_light(node_member(node, "light"));
    map->pvp = node_flag(node_member(node, "pvp"), false);
    map->revival_map = world_read_map_label(atlas->world, node_member(node, "revival_map"));
    if (!map->revival_map) map->revival_map = map;

    read_file(atlas, source);
    struct rect drawn = source->drawn.terrain.bounds;
    if (node_member(node, "file").json && drawn.left == drawn.right) atlas->names_in_doubt = true;
    world_read_terrain(&atlas->layout, map, source);
    read_cut(atlas, map, node_member(node, "zones"));
    world_read_doors(map, source);
    world_read_regions(map, source);
    world_read_spawns(atlas->world, &atlas->layout, map, source);
}

static void check_tiled_names(const struct node *root, const struct map_source *sources,
                              uint32_t count)
{
    struct census all = {0};
    for (const struct map_source *source = sources; source != sources + count; source++) {
        if (!source->path) continue;
        census_check(&source->drawn.census, node_member(&source->node, "tiled"), "this map");
        census_merge(&all, &source->drawn.census);
    }
    census_check(&all, node_member(root, "tiled"), "any map");
    census_free(&all);
}

static void read_each_map(struct atlas *atlas, const struct node *maps)
{
    const struct world *world = atlas->world;
    struct map_source *sources = memory_new(world->map_count, sizeof *sources);
    for (uint32_t i = 0; i < world->map_count; i++) {
        sources[i].node = node_required(maps, world->maps[i].label);
        read_map(atlas, &world->maps[i], &sources[i]);
    }
    if (!atlas->names_in_doubt) check_tiled_names(maps->parent, sources, world->map_count);
    world_read_portals(world, &atlas->layout, sources);
    for (uint32_t i = 0; i < world->map_count; i++) {
        tiled_free(&sources[i].drawn);
        free(sources[i].path);
    }
    free(sources);
}

void world_read_maps_from(struct world *world, const struct node *root,
                          const struct tiled_files *files)
{
    uint32_t before = root->problems->count;
    struct node maps = node_required(root, "maps"), default_map = node_member(root, "default_map");
    struct labelled labelled = node_labels(maps, WORLD_MAPS_MAX, sizeof *world->maps);
    world->maps = labelled.items;
    world->map_count = labelled.count;
    bool all_labelled = root->problems->count == before;
    bool kinds_known = world_read_groups(world, root, &maps);

    if (default_map.json)
        world->default_map = read_shared_map(world, default_map);
    else if (all_labelled && kinds_known)
        world->default_map = only_shared_map(world, default_map);

    struct atlas atlas = {world, root->key, files, .settings = tiled_settings_default(),
                          .kinds_known = kinds_known};
    tiled_settings_read(&atlas.settings, node_member(root, "tiled"));
    read_each_map(&atlas, &maps);
}

void world_read_maps(struct world *world, const struct node *root)
{
    /* Text that goes by a bare name came from no folder, so it is shown no files. */
    world_read_maps_from(world, root, strchr(root->key, '/') ? &tiled_disk : NULL);
}
