/* What a world.json says of items, loot, spells, creatures and levels. */
#include <stdio.h>
#include <string.h>

#include "tests/world/reading.h"

static void assert_roll(struct roll roll, uint32_t min, uint32_t max)
{
    assert_int_equal(roll.min, min);
    assert_int_equal(roll.max, max);
}

TEST(a_world_without_rules_has_one_level_and_a_bank)
{
    struct world *world = accepted(WORLD_WITH("'levels': []"));
    assert_int_equal(world->level_count, 1);
    assert_int_equal(world->levels->health, 100);
    assert_int_equal(world->loot_s, 120);
    assert_int_equal(world->bank_slots, 100);
    assert_true(world->regeneration == 0 && world->starting_gold == 0);
    world_free(world);
}

TEST(a_world_sets_its_own_figures_and_brief_loot_does_not_last_for_ever)
{
    struct world *world = accepted(WORLD_WITH(
        "'regeneration': 2, 'loot_seconds': 0.2, 'starting_gold': 30, 'bank_slots': 512"));
    assert_int_equal(world->regeneration, 2);
    assert_int_equal(world->loot_s, 1);
    assert_int_equal(world->starting_gold, 30);
    assert_int_equal(world->bank_slots, 512);
    world_free(world);
}

TEST(an_item_stacks_or_is_worn_or_heals)
{
    struct world *world =
        accepted(WORLD_WITH("'item_types': {'potion': {'stack': 20, 'heals': 35},"
                            "'sword': {'slot': 'hand', 'power': 4, 'armor': 1}}"));
    const struct item_type *potion = world_item_type(world, "potion");
    const struct item_type *sword = world_item_type(world, "sword");
    assert_true(potion->stack_max == 20 && potion->heals == 35 && !potion->slot[0]);
    assert_true(sword->stack_max == 1 && sword->power == 4 && sword->armor == 1 && !sword->heals);
    assert_string_equal(sword->slot, "hand");
    world_free(world);
}

TEST(only_what_has_a_slot_has_power_and_it_cannot_stack)
{
    assert_refused(WORLD_WITH("'item_types': {'a': {'slot': 'hand', 'stack': 2}, 'b': {'slot': ''},"
                              "'c': {'power': 1, 'armor': 0}}"),
                   "item_types.a.stack: must be 1, as an item with a \"slot\" cannot stack",
                   "item_types.b.slot: a label must be",
                   "item_types.c.power: means nothing without \"slot\"");
}

TEST(a_world_has_at_most_32_different_slots)
{
    char types[2048] = "'z': {'slot': 's0'}", json[4096];
    for (int i = 0; i <= EQUIPMENT_SLOTS_MAX; i++)
        snprintf(types + strlen(types), 32, ", 'i%02d': {'slot': 's%d'}", i, i);
    snprintf(json, sizeof json, WORLD_WITH("'item_types': {%s}"), types);
    assert_refused(json, "item_types.i32.slot: is a new slot, and a world may have only 32");
}

TEST(a_starting_item_fits_the_stack_that_its_type_gives)
{
    assert_refused(WORLD_WITH("'item_types': {'a': {'stack': 2}, 'b': {'slot': 'hand'}, 'c': {}},"
                              "'starting_items': [{'type': 'a', 'count': 2},"
                              "{'type': 'a', 'count': 3}, {'type': 'b', 'count': 2},"
                              "{'type': 'c', 'count': 9}]"),
                   "starting_items[1].count: cannot be 3, as a \"stack\" of 'a' holds 2",
                   "starting_items[2].count: cannot be 2");
}

TEST(loot_is_items_and_gold_each_with_its_chance)
{
    struct world *world = accepted(
        WORLD_WITH("'item_types': {'pelt': {'stack': 2}}, 'loot_tables': {'wolf': ["
                   "{'item': 'pelt', 'count': [1, 2], 'chance': 0.000249}, {'gold': ['3', 5.0]},"
                   "{'item': 'pelt'}]}"));
    const struct loot_entry *entries = world->loot_tables->entries;
    assert_int_equal(world->loot_tables->entry_count, 3);
    assert_true(entries[0].type == world->item_types && entries[0].chance == 249);
    assert_roll(entries[0].count, 1, 2);
    assert_true(!entries[1].type && entries[1].chance == CHANCE_ONE);
    assert_roll(entries[1].count, 3, 5);
    assert_roll(entries[2].count, 1, 1);
    world_free(world);
}

TEST(a_loot_entry_is_one_stack_or_some_gold)
{
    assert_refused(
        WORLD_WITH("'item_types': {'pelt': {}}, 'loot_tables': {'t': [{},"
                   "{'item': 'pelt', 'gold': 1}, {'gold': 1, 'count': 2}, {'item': 'plet'},"
                   "{'item': 'pelt', 'count': [1, 2]}, {'gold': 0, 'chance': 50}], 'u': {}}"),
        "loot_tables.t[0]: must have either \"item\" or \"gold\"", "t[1]: must have either",
        "t[2].count: cannot go with \"gold\"", "t[3].item: no item type is called 'plet'",
        "t[4].count: cannot be 2, as a \"stack\" of 'pelt' holds 1",
        "t[5].gold: must be a whole number from 1", "t[5].chance: must be a number from 0 to 1",
        "loot_tables.u: must be an array");
}

TEST(a_spell_by_default_strikes_an_enemy_in_sight_at_once)
{
    struct world *world = accepted(WORLD_WITH("'spells': {'hit': {}}"));
    const struct spell *hit = world_spell(world, "hit");
    assert_true(hit->aim == AIM_ENEMY && hit->range_units == 2 * TILE_UNITS && hit->level_min == 1);
    assert_false(hit->cast_ms || hit->cooldown_ms || hit->radius_units);
    assert_false(hit->projectile_units_per_s || hit->damage.max || hit->healing.max);
    assert_true(hit->needs_sight && !hit->while_moving && !hit->fragile && !hit->for_players);
    world_free(world);
}

TEST(a_spell_is_given_in_seconds_and_tiles)
{
    struct world *world = accepted(WORLD_WITH(
        "'player_spells': ['mend'], 'spells': {'bolt': {'damage': 7, 'while_moving': true,"
        "'projectile_speed': 0}, 'mend': {'target': 'friend', 'cast_seconds': 1.001,"
        "'cooldown_seconds': 86400, 'range': 7.5, 'radius': 3, 'projectile_speed': 12,"
        "'healing': [0, 9], 'min_level': 4, 'line_of_sight': false, 'fragile': true}}"));
    const struct spell *mend = world_spell(world, "mend"), *bolt = world_spell(world, "bolt");
    assert_true(mend->aim == AIM_FRIEND && mend->level_min == 4);
    assert_true(mend->cast_ms == 1001 && mend->cooldown_ms == DURATION_MS_MAX);
    assert_true(mend->range_units == 7680 && mend->radius_units == 3072);
    assert_int_equal(mend->projectile_units_per_s, 12 * TILE_UNITS);
    assert_true(mend->for_players && mend->fragile && !mend->needs_sight && !mend->while_moving);
    assert_true(!bolt->for_players && bolt->while_moving);
    assert_roll(mend->healing, 0, 9);
    assert_roll(bolt->damage, 7, 7);
    world_free(world);
}

TEST(a_spell_harms_or_heals_by_a_roll_that_is_in_order)
{
    assert_refused(WORLD_WITH("'spells': {'a': {'damage': 1, 'healing': [0, 1]},"
                              "'b': {'damage': [6, 1]}, 'c': {'damage': [1]},"
                              "'d': {'cast_seconds': 601, 'projectile_speed': 0.5}},"
                              "'player_spells': ['e']"),
                   "spells.a.healing: cannot go with \"damage\"",
                   "spells.b.damage[1]: must be a whole number from 6 to",
                   "spells.c.damage: must be one number, or two as in [1, 6]",
                   "d.cast_seconds: must be a number from 0 to 600",
                   "d.projectile_speed: must be a number from 1 to 256",
                   "player_spells[0]: no spell is called 'e'");
}

TEST(a_creature_by_default_stands_apart_from_combat)
{
    struct world *world = accepted(WORLD_WITH("'creatures': {'lever': {}}"));
    const struct creature_type *lever = world_creature_type(world, "lever");
    assert_false(lever->name[0] || lever->health || lever->spell || lever->loot);
    assert_false(lever->wander_units || lever->aggro_units);
    assert_true(lever->level == 1 && lever->walk_units_per_s == 4 * TILE_UNITS);
    assert_true(lever->think_ms == 500 && lever->corpse_ms == 3000);
    assert_int_equal(lever->leash_units, 20 * TILE_UNITS);
    world_free(world);
}

TEST(a_creature_points_at_its_spell_and_loot_and_its_leash_covers_its_ground)
{
    struct world *world = accepted(WORLD_WITH(
        "'spells': {'bite': {}}, 'loot_tables': {'a': [], 'b': []}, 'creatures': {"
        "'wolf': {'name': 'Ulv ø', 'level': 2, 'health': 30, 'power': 3, 'armor': 1,"
        "'experience': 12, 'walk_speed': 0, 'wander': 5, 'aggro': 25, 'think_seconds': 0.05,"
        "'corpse_seconds': 0, 'spell': 'bite', 'loot': 'b'}, 'deer': {'wander': 30.5},"
        "'hen': {'wander': 2, 'leash': 2}}"));
    const struct creature_type *wolf = world_creature_type(world, "wolf");
    assert_string_equal(wolf->name, "Ulv ø");
    assert_true(wolf->level == 2 && wolf->health == 30 && wolf->power == 3 && wolf->armor == 1);
    assert_true(wolf->experience == 12 && wolf->walk_units_per_s == 0);
    assert_true(wolf->wander_units == 5 * TILE_UNITS && wolf->aggro_units == 25 * TILE_UNITS);
    assert_true(wolf->think_ms == 50 && wolf->corpse_ms == 0);
    assert_true(wolf->spell == world->spells && wolf->loot == &world->loot_tables[1]);
    assert_int_equal(wolf->leash_units, 25 * TILE_UNITS);
    assert_int_equal(world_creature_type(world, "deer")->leash_units, 31232);
    assert_int_equal(world_creature_type(world, "hen")->leash_units, 2 * TILE_UNITS);
    world_free(world);
}

TEST(a_creature_needs_health_to_fight_and_a_spell_to_attack)
{
    assert_refused(
        WORLD_WITH("'spells': {'bite': {}, 'rest': {'target': 'self'}}, 'loot_tables': {'t': []},"
                   "'creatures': {'a': {'spell': 'bite', 'aggro': 1, 'loot': 't', 'experience': 1},"
                   "'b': {'health': 1, 'aggro': 1}, 'c': {'health': 1, 'spell': 'rest'}}"),
        "creatures.a.spell: means nothing without \"health\"", "a.aggro: means nothing",
        "a.loot: means nothing", "a.experience: means nothing",
        "creatures.b.aggro: means nothing without \"spell\"",
        "c.spell: is what it attacks with, so the \"target\" of 'rest' must be \"enemy\"");
}

TEST(a_creature_has_a_name_of_one_line_and_habits_within_bounds)
{
    assert_refused(WORLD_WITH("'creatures': {'a': {'name': 'a\\nb', 'wander': 9, 'leash': 8,"
                              "'think_seconds': 0.01}}"),
                   "a.name: must be one line", "a.leash: cannot be less than \"wander\"",
                   "a.think_seconds: must be a number from 0.05 to 86400");
}

TEST(a_level_keeps_what_it_leaves_out_from_the_one_below)
{
    struct world *world =
        accepted(WORLD_WITH("'levels': [{'health': 50, 'power': 1}, {'experience': 10, 'armor': 2},"
                            "{'experience': 9007199254740991, 'health': 70, 'power': 3}]"));
    const struct level *second = world_level(world, 2), *third = world_level(world, 3);
    assert_int_equal(world->level_count, 3);
    assert_true(second->experience == 10 && second->health == 50 && second->power == 1);
    assert_true(third->experience == AMOUNT_MAX && third->health == 70 && third->power == 3);
    assert_true(world->levels->armor == 0 && second->armor == 2 && third->armor == 2);
    world_free(world);
}

TEST(experience_rises_from_zero)
{
    assert_refused(WORLD_WITH("'levels': [{'experience': 5}, {'experience': 9}, {'experience': 9},"
                              "{'health': 0}]"),
                   "levels[0].experience: must be 0, as this is level 1",
                   "levels[2].experience: must be a whole number from 10 to",
                   "levels[3].experience: is required", "levels[3].health: must be");
}

TEST(one_mistake_in_the_rules_is_one_problem)
{
    assert_refused(WORLD_WITH("'item_types': {'a': {'stack': 'many'}},"
                              "'loot_tables': {'t': [{'item': 'a', 'count': 5}]},"
                              "'creatures': {'c': {'health': 0, 'spell': 'x', 'aggro': 1}}"),
                   "item_types.a.stack: must be", "c.health: must be", "no spell is called 'x'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_without_rules_has_one_level_and_a_bank),
        cmocka_unit_test(a_world_sets_its_own_figures_and_brief_loot_does_not_last_for_ever),
        cmocka_unit_test(an_item_stacks_or_is_worn_or_heals),
        cmocka_unit_test(only_what_has_a_slot_has_power_and_it_cannot_stack),
        cmocka_unit_test(a_world_has_at_most_32_different_slots),
        cmocka_unit_test(a_starting_item_fits_the_stack_that_its_type_gives),
        cmocka_unit_test(loot_is_items_and_gold_each_with_its_chance),
        cmocka_unit_test(a_loot_entry_is_one_stack_or_some_gold),
        cmocka_unit_test(a_spell_by_default_strikes_an_enemy_in_sight_at_once),
        cmocka_unit_test(a_spell_is_given_in_seconds_and_tiles),
        cmocka_unit_test(a_spell_harms_or_heals_by_a_roll_that_is_in_order),
        cmocka_unit_test(a_creature_by_default_stands_apart_from_combat),
        cmocka_unit_test(a_creature_points_at_its_spell_and_loot_and_its_leash_covers_its_ground),
        cmocka_unit_test(a_creature_needs_health_to_fight_and_a_spell_to_attack),
        cmocka_unit_test(a_creature_has_a_name_of_one_line_and_habits_within_bounds),
        cmocka_unit_test(a_level_keeps_what_it_leaves_out_from_the_one_below),
        cmocka_unit_test(experience_rises_from_zero),
        cmocka_unit_test(one_mistake_in_the_rules_is_one_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
