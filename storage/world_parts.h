/* The parts of a world.json, for world_reader.c. Each carries on after a problem, and leaves out
 * the checks that would only repeat it. */
#pragma once

#include "storage/world_layout.h"
#include "storage/world_node.h"

/* Fills in the world's maps, its groups and its default map. */
void world_read_maps(struct world *world, const struct node *root);

/* Fills in the world's groups and gives each map one. False if the kind of a map is not known. */
bool world_read_groups(struct world *world, const struct node *root, const struct node *maps);

/* A distance that is given in tiles, which need not be whole, in units. */
int32_t world_read_units(struct node node, double tiles_min, double tiles_max, double fallback);

/* One line of text. */
void world_read_title(struct node node, char title[TITLE_BYTES_MAX + 1], const char *fallback);

static inline const struct map *world_read_map_label(const struct world *world, struct node node)
{
    struct labelled maps = {world->maps, world->map_count, sizeof *world->maps};
    return node_reference(node, maps, "map");
}
