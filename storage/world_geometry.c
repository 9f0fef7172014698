/* The ground of a map: its size, its walls and its start. */
#include "storage/world_map_parts.h"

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

int32_t world_read_z(const struct node *node)
{
    return world_read_units(node_member(node, "z"), -TILES_LIMIT, TILES_LIMIT - 1, 0);
}

bool world_read_tile(const struct node *node, struct cell *tile)
{
    uint32_t before = node->problems->count;
    tile->x = read_coordinate(node_required(node, "x"));
    tile->y = read_coordinate(node_required(node, "y"));
    return node->problems->count == before;
}

bool world_read_area(const struct node *node, struct rect *area)
{
    uint32_t before = node->problems->count;
    struct cell corner;
    world_read_tile(node, &corner);
    *area = (struct rect){.left = corner.x, .top = corner.y};
    area->right = corner.x + read_side(node_member(node, "width"));
    area->bottom = corner.y + read_side(node_member(node, "height"));
    return node->problems->count == before;
}

/* False if it found a problem. */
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

void world_report_layout(struct node node, const struct map *map, const char *cause)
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
        if (node_object(wall, NAMES("x", "y", "width", "height")) &&
            world_read_area(&wall, &area) && map_has_bounds(map))
            world_report_layout(wall, map, layout_wall(layout, map, area));
    }
}

static void read_start(struct layout *layout, struct map *map, struct node start)
{
    struct rect area;
    if (node_object(start, NAMES("x", "y", "z", "width", "height"))) {
        int32_t z = world_read_z(&start);
        if (world_read_area(&start, &area) && map_has_bounds(map))
            world_report_layout(start, map, layout_start(layout, map, area, z));
    } else if (!start.json && map_has_bounds(map)) {
        struct cell middle = layout_middle(map->terrain.bounds);
        if (layout_start(layout, map, rect_around(middle, 0), 0))
            node_problem(start, "is required, as the middle tile %d,%d is a wall", middle.x,
                         middle.y);
    }
}

/* The file's own, or else the open tile nearest the middle. */
static void read_drawn_start(struct layout *layout, struct map *map,
                             const struct map_source *source)
{
    struct node none = {0};
    struct features starts = world_features(source, TILED_START, &none, NULL);
    bool found = false;
    for (uint32_t i = 0; i < starts.all.count; i++) {
        struct feature *start = &starts.all.items[i];
        if (found) {
            problems_warn(start->node.problems,
                          "%s: the map has a start already, so it is left out",
                          start->drawn->place);
        } else if (feature_clip(start, map)) {
            world_report_layout(start->node, map, layout_start(layout, map, start->tiles, 0));
            found = true;
        }
    }
    free(starts.all.items);
    if (found) return;

    struct cell tile = layout_middle(map->terrain.bounds);
    if (layout_nearest_open(layout, map, LAYOUT_SEARCH_TILES_MAX, &tile))
        layout_start(layout, map, rect_around(tile, 0), 0);
    else
        node_problem(source->node, "needs a start, as no tile near its middle is open");
}

static void take_terrain(struct layout *layout, struct map *map, struct map_source *source)
{
    for (const char *const *key = NAMES("width", "height", "origin"); *key; key++) {
        struct node size = node_member(&source->node, *key);
        if (size.json) node_problem(size, "cannot go with \"file\", which gives the size");
    }
    const char *cause = layout_terrain(layout, map, &source->drawn.terrain);
    if (cause) node_problem(node_member(&source->node, "file"), "%s", cause);
}

void world_read_terrain(struct layout *layout, struct map *map, struct map_source *source)
{
    const struct node *node = &source->node;
    bool drawn = node_member(node, "file").json;
    struct rect bounds;
    if (drawn) {
        take_terrain(layout, map, source);
    } else if (read_bounds(node, &bounds)) {
        const char *cause = layout_bounds(map, bounds);
        if (cause) node_problem(*node, "%s", cause);
    }
    read_walls(layout, map, node_member(node, "walls"));

    struct node start = node_member(node, "start");
    if (drawn && !start.json && map_has_bounds(map))
        read_drawn_start(layout, map, source);
    else
        read_start(layout, map, start);
}
