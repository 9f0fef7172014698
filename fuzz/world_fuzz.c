/* Any text is refused with printable reasons, or becomes a world that keeps what world.h promises.
 */
#include <string.h>

#include "fuzz/fuzz.h"
#include "storage/world_reader.h"

static void count_problem(void *count, const char *problem)
{
    CHECK(text_printable(problem));
    ++*(uint32_t *)count;
}

static void check_group(const struct world *world, const struct group *group)
{
    CHECK(world_group(world, group->label) == group);
    CHECK(group->max_players >= 1 && group->max_players <= MAP_PLAYERS_MAX);
    CHECK(group->kind != MAP_OPEN || group->standing);
    CHECK(group->kind == MAP_PRIVATE ? !group->standing : !group->keep && !group->resettable);
    CHECK(!group->keep || !group->resettable);
}

static void check_open(const struct map *map, struct position at)
{
    CHECK(position_valid(at) && !terrain_blocked(&map->terrain, position_tile(at)));
}

static void check_map(const struct world *world, const struct map *map)
{
    CHECK(world_map(world, map->label) == map && map->label[0] && text_printable(map->label));
    CHECK(text_valid(map->description, strlen(map->description)));
    CHECK(map->group->kind == MAP_PRIVATE || strcmp(map->group->label, map->label) == 0);
    CHECK(rect_equal(rect_clip(map->start, map->terrain.bounds), map->start));
    CHECK(rect_contains(map->start, position_tile(map->safe_start)));
    check_open(map, map->safe_start);
    CHECK(map->level_min <= map->level_max);
    CHECK(map->view_radius >= VIEW_RADIUS_DEFAULT && map->view_radius <= RADIUS_SECTORS_MAX);
    CHECK(map->return_map->group->kind != MAP_PRIVATE);
    if (map->group->kind == MAP_PRIVATE && !map->group->keep)
        CHECK(map->login == LOGIN_AT_PREVIOUS || map->login == LOGIN_AT_RETURN_MAP);

    CHECK(map->portal_count <= MAP_PORTALS_MAX);
    for (uint32_t i = 0; i < map->portal_count; i++) {
        const struct portal *portal = &map->portals[i];
        CHECK(portal->to && portal->radius_units >= 0 && position_valid(portal->at));
        CHECK(rect_contains(map->terrain.bounds, position_tile(portal->at)));
        if (portal->has_arrival) check_open(portal->to, portal->arrival);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t problems = 0;
    struct world *world = world_parse("w", (const char *)data, size, count_problem, &problems);
    CHECK(!world == (problems > 0));
    if (!world) return 0;

    CHECK(world->default_map->group->kind != MAP_PRIVATE);
    CHECK(world->starting_item_count <= world->bag_slots && world->bag_slots <= BAG_SLOTS_MAX);
    for (uint32_t i = 0; i < world->starting_item_count; i++) {
        const struct starting_item *item = &world->starting_items[i];
        CHECK(item->count >= 1 && world_item_type(world, item->type->label) == item->type);
    }
    for (uint32_t i = 0; i < world->group_count; i++) check_group(world, &world->groups[i]);
    for (uint32_t i = 0; i < world->map_count; i++) check_map(world, &world->maps[i]);
    world_free(world);
    return 0;
}
