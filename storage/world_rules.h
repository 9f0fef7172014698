/* The parts of a world.json that say how the game plays. Each carries on after a problem, and
 * leaves out the checks that would only repeat it. */
#pragma once

#include "core/world/world.h"
#include "storage/world_node.h"

/* Still a unit a tick at the highest tick rate. */
#define WALK_TILES_PER_S_MIN 0.1

/* Item types, loot tables, and what a character has to begin with. */
void world_read_items(struct world *world, const struct node *root);

/* Spells, creatures and levels. Once the world has its loot tables. */
void world_read_combat(struct world *world, const struct node *root);

/* Up to POINTS_MAX. */
static inline uint32_t world_read_points(struct node node, uint32_t min, uint32_t fallback)
{
    return (uint32_t)node_integer(node, min, POINTS_MAX, fallback);
}

/* A number or [min, max], from `least`, which is also the fallback. */
struct roll world_read_roll(struct node node, uint32_t least);
