/* The geometry that a world.json gives a map: size, walls, start and portals. */
#include "core/base/memory.h"
#include "storage/world_parts.h"

enum { PORTAL_RADIUS_TILES = 2 };

int32_t world_read_units(struct node node, double tiles_min, double tiles_max, double fallback)
{
    double units = node_number(node, tiles_min, tiles_max, fallback) * TILE_UNITS;
    return (int32_t)(units < 0 ? units - 0.5 : units + 0.5);
}

static int32_t read_coordinate(struct node node)
{
    return (int32_t)node_integer(node, -TILES_LIMIT, TILES_LIMIT - 1, 0);
}

static int32_t read_side(struct node node)
{
    return (int32_t)node_integer(node, 1, TERRAIN_SIDE_TILES_MAX, 1);
}

static int32_t read_z(const struct node *node)
{
    return world_read_units(node_member(node, "z"), -TILES_LIMIT, TILES_LIMIT - 1, 0);
}

/* This and the next two return false if they found a problem. */
static bool read_tile(const struct node *node, struct cell *tile)
{
    uint32_t before = node->problems->count;
    tile->x = read_coordinate(node_required(node, "x"));
    tile->y = read_coordinate(node_required(node, "y"));
    return node->problems->count == before;
}

static bool read_area(const struct node *node, struct rect *area)
{
    uint32_t before = node->problems->count;
    struct cell corner;
    read_tile(node, &corner);
    *area = (struct rect){.left = corner.x, .top = corner.y};
    area->right = corner.x + read_side(node_member(node, "width"));
    area->bottom = corner.y + read_side(node_member(node, "height"));
    return node->problems->count == before;
}

static bool read_bounds(const struct node *node, struct rect *bounds)
{
    uint32_t before = node->problems->count;
    struct node origin = node_member(node, "origin");
    if (origin.json && json_array_size(origin.json) != 2) node_problem(origin, "must be [x, y]");
    bounds->left = read_coordinate(node_element(&origin, 0));
    bounds->top = read_coordinate(node_element(&origin, 1));
    bounds->right = bounds->left + read_side(node_required(node, "width"));
    bounds->bottom = bounds->top + read_side(node_required(node, "height"));
    return node->problems->count == before;
}

/* Nothing is checked against a map whose size was wrong. */
static bool has_bounds(const struct map *map)
{
    return map->terrain.bounds.left < map->terrain.bounds.right;
}

static void report(struct node node, const struct map *map, const char *cause)
{
    struct rect bounds = map->terrain.bounds;
    if (cause)
        node_problem(node, "%s ('%s' has the tiles %d,%d to %d,%d)", cause, map->label, bounds.left,
                     bounds.top, bounds.right - 1, bounds.bottom - 1);
}

static void read_walls(struct layout *layout, struct map *map, struct node walls)
{
    size_t count = node_length(walls, LAYOUT_WALL_SECTORS_MAX);
    for (size_t i = 0; i < count; i++) {
        struct node wall = node_element(&walls, i);
        struct rect area;
        if (node_object(wall, NAMES("x", "y", "width", "height")) && read_area(&wall, &area) &&
            has_bounds(map))
            report(wall, map, layout_wall(layout, map, area));
    }
}

static void read_start(struct layout *layout, struct map *map, struct node start)
{
    struct rect area, bounds = map->terrain.bounds;
    if (node_object(start, NAMES("x", "y", "z", "width", "height"))) {
        int32_t z = read_z(&start);
        if (read_area(&start, &area) && has_bounds(map))
            report(start, map, layout_start(layout, map, area, z));
    } else if (!start.json && has_bounds(map)) {
        struct cell middle = {bounds.left + (bounds.right - bounds.left) / 2,
                              bounds.top + (bounds.bottom - bounds.top) / 2};
        if (layout_start(layout, map, rect_around(middle, 0), 0))
            node_problem(start, "is required, as the middle tile %d,%d is a wall", middle.x,
                         middle.y);
    }
}

void world_read_terrain(struct layout *layout, struct map *map, const struct node *node)
{
    struct rect bounds;
    const char *cause = read_bounds(node, &bounds) ? layout_bounds(map, bounds) : NULL;
    if (cause) node_problem(*node, "%s", cause);
    read_walls(layout, map, node_member(node, "walls"));
    read_start(layout, map, node_member(node, "start"));
}

static void read_arrival(struct portal *portal, struct node arrival)
{
    if (!node_object(arrival, NAMES("x", "y", "z"))) return;
    struct cell tile;
    int32_t z = read_z(&arrival);
    if (read_tile(&arrival, &tile) && portal->to && has_bounds(portal->to))
        report(arrival, portal->to, layout_arrival(portal, tile_centre(tile, z)));
}

static void read_portal(const struct world *world, struct map *map, struct node node)
{
    if (!node_object(node, NAMES("to", "x", "y", "z", "radius", "arrival"))) return;
    struct portal portal = {.to = world_read_map_label(world, node_required(&node, "to"))};
    struct cell tile;
    bool placed = read_tile(&node, &tile);
    portal.at = tile_centre(tile, read_z(&node));
    portal.radius_units =
        world_read_units(node_member(&node, "radius"), 0, TILES_LIMIT, PORTAL_RADIUS_TILES);
    read_arrival(&portal, node_member(&node, "arrival"));
    if (placed && has_bounds(map)) report(node, map, layout_portal(map, portal));
}

void world_read_portals(const struct world *world, struct map *map, const struct node *node)
{
    struct node portals = node_member(node, "portals");
    size_t count = node_length(portals, MAP_PORTALS_MAX);
    map->portals = memory_new(count, sizeof *map->portals);
    for (size_t i = 0; i < count; i++) read_portal(world, map, node_element(&portals, i));
}
