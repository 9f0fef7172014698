/* The maps of a world.json, and where characters enter them. */
#include "storage/world_parts.h"

static const char *const map_keys[] = {
    "kind",        "title",     "description", "width",          "height",   "origin", "start",
    "walls",       "portals",   "max_players", "expiry_seconds", "standing", "keep",   "resettable",
    "view_radius", "min_level", "max_level",   "return_map",     "login",    "group",  NULL,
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

static void read_map(const struct world *world, struct layout *layout, struct map *map,
                     struct node node)
{
    map->light = LIGHT_NONE;
    map->revival_map = map;
    if (!node_object(node, map_keys)) return;
    world_read_title(node_member(&node, "title"), map->title, map->label);
    TEXT_COPY(map->description,
              node_text(node_member(&node, "description"), DESCRIPTION_BYTES_MAX, ""));
    map->view_radius = (int32_t)node_integer(node_member(&node, "view_radius"), 0,
                                             RADIUS_SECTORS_MAX, VIEW_RADIUS_DEFAULT);
    read_levels(map, &node);
    read_login(world, map, &node);
    world_read_terrain(layout, map, &node);
}

void world_read_maps(struct world *world, const struct node *root)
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

    struct layout layout = {0};
    for (struct map *map = world->maps; map < world->maps + world->map_count; map++)
        read_map(world, &layout, map, node_required(&maps, map->label));
    for (struct map *map = world->maps; map < world->maps + world->map_count; map++) {
        struct node node = node_member(&maps, map->label);
        world_read_portals(world, map, &node);
    }
}
