/* The parts of a map, each of which comes from its Tiled file, from world.json or from both. */
#pragma once

#include "storage/tiled/tiled.h"
#include "storage/world_parts.h"

/* What one map is read from. */
struct map_source {
    struct node node; /* In world.json. */
    char *path;       /* Of its Tiled file, or NULL. */
    struct tiled_map drawn;
};

/* One spawn, region or door. Its node has the same keys wherever it comes from. */
struct feature {
    struct node node;
    struct rect tiles;
    const struct tiled_object *drawn; /* NULL if it is from world.json. */
};

struct features {
    ARRAY(struct feature) all;
};

/* As world_read_maps(), which reads from the disk. With NULL, no map may name a file. */
void world_read_maps_from(struct world *world, const struct node *root,
                          const struct tiled_files *files);

/* world_geometry.c. These two return false if they found a problem. */
bool world_read_tile(const struct node *node, struct cell *tile);
bool world_read_area(const struct node *node, struct rect *area);
int32_t world_read_z(const struct node *node);

/* Reports a cause from world_layout.h, unless it is NULL. */
void world_report_layout(struct node node, const struct map *map, const char *cause);

/* Size, walls and start. It takes the terrain of the source's file. */
void world_read_terrain(struct layout *layout, struct map *map, struct map_source *source);

/* world_features.c. The file's and then those of `list`, which they borrow. Free `all.items`. */
struct features world_features(const struct map_source *source, enum tiled_role role,
                               const struct node *list, const char *const keys[]);

/* Clips it to the map. False if nothing is left, which is only a warning for what was drawn. */
bool feature_clip(struct feature *feature, const struct map *map);

/* Its name, or NULL. What was drawn and never named is left out with a warning. */
const char *feature_label(const struct feature *feature);

void world_read_doors(struct map *map, const struct map_source *source);

/* world_regions.c */
void world_read_regions(struct map *map, const struct map_source *source);

/* world_spawns.c */
void world_read_spawns(const struct world *world, struct layout *layout, struct map *map,
                       const struct map_source *source);

/* Its count and its delay. */
struct spawner world_read_spawner(const struct node *node);

/* world_portals.c. Once every map has its terrain. `sources` is in the order of the maps. */
void world_read_portals(const struct world *world, struct layout *layout,
                        const struct map_source *sources);

/* Where a drawn portal says that it leads. */
struct destination {
    const char *name; /* Borrowed from the object. NULL after a problem. */
    bool has_tile;
    struct cell tile;
};

struct destination world_read_destination(const struct node *object);

/* Nothing is checked against a map whose size was wrong. */
static inline bool map_has_bounds(const struct map *map)
{
    return map->terrain.bounds.left < map->terrain.bounds.right;
}

static inline int16_t world_read_light(struct node node)
{
    return (int16_t)node_integer(node, 0, UINT8_MAX, LIGHT_NONE);
}
