#include "core/world/world.h"

#include <stdlib.h>
#include <string.h>

enum { SPAWN_TRIES = 8 };

_Static_assert(offsetof(struct map, label) == 0 && offsetof(struct group, label) == 0 &&
                   offsetof(struct item_type, label) == 0 && offsetof(struct spell, label) == 0 &&
                   offsetof(struct creature_type, label) == 0,
               "find() takes an element for its label");

static int compare_labels(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const void *find(const char *label, const void *items, size_t count, size_t size)
{
    return count > 0 ? bsearch(label, items, count, size, compare_labels) : NULL;
}

const struct map *world_map(const struct world *world, const char *label)
{
    return find(label, world->maps, world->map_count, sizeof *world->maps);
}

const struct group *world_group(const struct world *world, const char *label)
{
    return find(label, world->groups, world->group_count, sizeof *world->groups);
}

const struct item_type *world_item_type(const struct world *world, const char *label)
{
    return find(label, world->item_types, world->item_type_count, sizeof *world->item_types);
}

const struct spell *world_spell(const struct world *world, const char *label)
{
    return find(label, world->spells, world->spell_count, sizeof *world->spells);
}

const struct creature_type *world_creature_type(const struct world *world, const char *label)
{
    return find(label, world->creature_types, world->creature_type_count,
                sizeof *world->creature_types);
}

void map_free(struct map *map)
{
    terrain_free(&map->terrain);
    free(map->portals);
    free(map->doors.items);
    regions_free(&map->regions);
    spawners_free(&map->spawners);
}

void world_free(struct world *world)
{
    if (!world) return;
    for (uint32_t i = 0; i < world->map_count; i++) map_free(&world->maps[i]);
    free(world->maps);
    free(world->groups);
    free(world->item_types);
    free(world->spells);
    free(world->loot_tables);
    free(world->creature_types);
    free(world->levels);
    sources_free(&world->scripts);
    free(world->starting_items);
    free(world);
}

struct position map_spawn(const struct map *map, struct random *random)
{
    struct rect area = map->start;
    for (int i = 0; i < SPAWN_TRIES; i++) {
        struct cell tile = {area.left, area.top};
        tile.x += (int32_t)random_below(random, (uint32_t)(area.right - area.left));
        tile.y += (int32_t)random_below(random, (uint32_t)(area.bottom - area.top));
        if (!terrain_blocked(&map->terrain, tile)) return tile_centre(tile, map->safe_start.z);
    }
    return map->safe_start;
}
