/* Any text is refused with printable reasons, or becomes a world that keeps what world.h promises.
 */
#include <string.h>

#include "fuzz/fuzz.h"
#include "storage/world_reader.h"

static void count_problem(void *count, const char *problem)
{
    CHECK(text_printable(problem));
    *(uint32_t *)count += strncmp(problem, WARNING_PREFIX, strlen(WARNING_PREFIX)) != 0;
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
        CHECK(rect_contains(portal->tiles, position_tile(portal->at)));
        if (portal->has_arrival) check_open(portal->to, portal->arrival);
    }
}

static void check_roll(struct roll roll, uint32_t least, uint32_t most)
{
    CHECK(least <= roll.min && roll.min <= roll.max && roll.max <= MIN(most, POINTS_MAX));
}

static void check_range(int32_t units)
{
    CHECK(units >= 0 && units <= RANGE_TILES_MAX * TILE_UNITS);
}

static void check_spell(const struct world *world, const struct spell *spell)
{
    CHECK(world_spell(world, spell->label) == spell && spell->level_min >= 1);
    CHECK(spell->cast_ms <= CAST_MS_MAX && spell->cooldown_ms <= DURATION_MS_MAX);
    check_range(spell->range_units);
    check_range(spell->radius_units);
    CHECK(spell->projectile_units_per_s == 0 || spell->projectile_units_per_s >= TILE_UNITS);
    check_roll(spell->damage, 0, POINTS_MAX);
    check_roll(spell->healing, 0, spell->damage.max > 0 ? 0 : POINTS_MAX);
}

static void check_loot(const struct loot_table *table)
{
    CHECK(table->entry_count <= LOOT_ENTRIES_MAX);
    for (uint32_t i = 0; i < table->entry_count; i++) {
        const struct loot_entry *entry = &table->entries[i];
        CHECK(entry->chance <= CHANCE_ONE);
        check_roll(entry->count, 1, entry->type ? entry->type->stack_max : POINTS_MAX);
    }
}

static void check_creature(const struct world *world, const struct creature_type *type)
{
    CHECK(world_creature_type(world, type->label) == type && text_printable(type->name));
    CHECK(type->health > 0 || (!type->spell && !type->loot && type->experience == 0));
    CHECK(type->spell ? type->spell->aim == AIM_ENEMY : type->aggro_units == 0);
    check_range(type->aggro_units);
    check_range(type->leash_units);
    CHECK(type->wander_units >= 0 && type->wander_units <= type->leash_units);
    CHECK(type->think_ms >= 50 && MAX(type->think_ms, type->corpse_ms) <= DURATION_MS_MAX);
}

static void check_rules(const struct world *world)
{
    for (uint32_t i = 0; i < world->item_type_count; i++) {
        const struct item_type *type = &world->item_types[i];
        CHECK(type->slot[0] ? type->stack_max == 1 : type->stack_max >= 1);
    }
    for (uint32_t i = 0; i < world->spell_count; i++) check_spell(world, &world->spells[i]);
    for (uint32_t i = 0; i < world->loot_table_count; i++) check_loot(&world->loot_tables[i]);
    for (uint32_t i = 0; i < world->creature_type_count; i++)
        check_creature(world, &world->creature_types[i]);

    CHECK(world->level_count >= 1 && world->levels[0].experience == 0);
    for (uint32_t i = 0; i < world->level_count; i++) {
        const struct level *level = &world->levels[i];
        CHECK(level->health >= 1 && level->experience <= AMOUNT_MAX);
        CHECK(i == 0 || level->experience > level[-1].experience);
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
    check_rules(world);
    for (uint32_t i = 0; i < world->group_count; i++) check_group(world, &world->groups[i]);
    for (uint32_t i = 0; i < world->map_count; i++) check_map(world, &world->maps[i]);
    world_free(world);
    return 0;
}
