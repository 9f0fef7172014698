/* Where a map's creatures come from. Each creature of a spawner has a den, a tile that is chosen
 * when the world is read, so a sector knows its own creatures and a large map costs only what is
 * loaded.
 */
#pragma once

#include "core/base/memory.h"
#include "core/world/rules.h"
#include "core/world/terrain.h"

enum { MAP_SPAWNERS_MAX = 65536, MAP_DENS_MAX = 1 << 20 };

#define RESPAWN_NEVER UINT32_MAX

struct spawner {
    const struct creature_type *type;
    struct rect tiles;   /* Inside the map, and not empty. */
    uint32_t count;      /* At least 1. */
    uint32_t respawn_ms; /* From a death. Up to DURATION_MS_MAX, or RESPAWN_NEVER. */
};

struct den {
    struct cell tile; /* Open, and in its spawner's tiles. */
    uint32_t spawner; /* Its index. */
};

/* Zero has none. */
struct spawners {
    ARRAY(struct spawner) all;
    ARRAY(struct den) dens; /* After spawners_index(), by sector. */
};

/* Adds a spawner and spreads its dens over its open tiles, alike for the same arguments. The caller
 * keeps to the two limits. False, having added nothing, if it finds no open tile. */
bool spawners_add(struct spawners *spawners, const struct terrain *terrain, struct spawner spawner);

/* Once, after the last is added. */
void spawners_index(struct spawners *spawners);

void spawners_free(struct spawners *spawners);

/* A sector's dens are those from `*first` up to the index returned. */
uint32_t spawners_dens_in(const struct spawners *spawners, struct cell sector, uint32_t *first);
