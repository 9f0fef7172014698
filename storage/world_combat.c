#include "storage/world_rules.h"

enum {
    SPELL_RANGE_TILES = 2,
    PROJECTILE_TILES_PER_S_MAX = 256,
    CREATURE_TILES_PER_S = 4,
    LEASH_TILES = 20,
    THINK_MS = 500,
    THINK_MS_MIN = 50,
    CORPSE_MS = 3000,
    PLAYER_HEALTH = 100,
};

static uint32_t read_ms(struct node node, uint32_t min_ms, uint32_t max_ms, uint32_t fallback_ms)
{
    return (uint32_t)node_scaled(node, min_ms / 1e3, max_ms / 1e3, fallback_ms / 1e3, 1000);
}

static int32_t read_range(struct node node, double fallback_tiles)
{
    return (int32_t)node_scaled(node, 0, RANGE_TILES_MAX, fallback_tiles, TILE_UNITS);
}

/* In units a second. Zero is allowed, below `min`. */
static uint32_t read_speed(struct node node, double min, double max, double fallback)
{
    if (node_is_zero(node)) return 0;
    return (uint32_t)node_scaled(node, min, max, fallback, TILE_UNITS);
}

static uint16_t read_level_number(struct node node)
{
    return (uint16_t)node_integer(node, 1, UINT16_MAX, 1);
}

static void read_spell(struct node node, struct spell *spell)
{
    node_object(node, NAMES("target", "cast_seconds", "cooldown_seconds", "range", "radius",
                            "projectile_speed", "damage", "healing", "min_level", "line_of_sight",
                            "while_moving", "fragile"));
    spell->aim = (enum spell_aim)node_choice(node_member(&node, "target"),
                                             NAMES("enemy", "friend", "self"), AIM_ENEMY);
    spell->cast_ms = read_ms(node_member(&node, "cast_seconds"), 0, CAST_MS_MAX, 0);
    spell->cooldown_ms = read_ms(node_member(&node, "cooldown_seconds"), 0, DURATION_MS_MAX, 0);
    spell->range_units = read_range(node_member(&node, "range"), SPELL_RANGE_TILES);
    spell->radius_units = read_range(node_member(&node, "radius"), 0);
    spell->projectile_units_per_s =
        read_speed(node_member(&node, "projectile_speed"), 1, PROJECTILE_TILES_PER_S_MAX, 0);
    spell->damage = world_read_roll(node_member(&node, "damage"), 0);
    spell->healing = world_read_roll(node_member(&node, "healing"), 0);
    if (spell->damage.max > 0 && spell->healing.max > 0)
        node_problem(node_member(&node, "healing"), "cannot go with \"damage\"");
    spell->level_min = read_level_number(node_member(&node, "min_level"));
    spell->needs_sight = node_flag(node_member(&node, "line_of_sight"), true);
    spell->while_moving = node_flag(node_member(&node, "while_moving"), false);
    spell->fragile = node_flag(node_member(&node, "fragile"), false);
}

static void read_spells(struct world *world, struct node spells)
{
    struct labelled labelled = node_labels(spells, WORLD_TYPES_MAX, sizeof(struct spell));
    world->spells = labelled.items;
    world->spell_count = labelled.count;
    for (uint32_t i = 0; i < labelled.count; i++)
        read_spell(node_member(&spells, world->spells[i].label), &world->spells[i]);
}

static const struct spell *read_spell_label(const struct world *world, struct node node)
{
    return node_reference(node, LABELLED(world->spells, world->spell_count), "spell");
}

static void read_player_spells(struct world *world, struct node labels)
{
    size_t count = node_length(labels, WORLD_TYPES_MAX);
    for (size_t i = 0; i < count; i++) {
        const struct spell *spell = read_spell_label(world, node_element(&labels, i));
        if (spell) world->spells[spell - world->spells].for_players = true;
    }
}

static void read_habits(const struct node *node, struct creature_type *type)
{
    type->walk_units_per_s = read_speed(node_member(node, "walk_speed"), WALK_TILES_PER_S_MIN,
                                        WALK_TILES_PER_S_MAX, CREATURE_TILES_PER_S);
    type->wander_units = read_range(node_member(node, "wander"), 0);
    type->aggro_units = read_range(node_member(node, "aggro"), 0);

    double roam_tiles = (double)MAX(type->wander_units, type->aggro_units) / TILE_UNITS;
    type->leash_units = read_range(node_member(node, "leash"), MAX(roam_tiles, LEASH_TILES));
    if (type->leash_units < type->wander_units)
        node_problem(node_member(node, "leash"), "cannot be less than \"wander\"");

    type->think_ms =
        read_ms(node_member(node, "think_seconds"), THINK_MS_MIN, DURATION_MS_MAX, THINK_MS);
    type->corpse_ms = read_ms(node_member(node, "corpse_seconds"), 0, DURATION_MS_MAX, CORPSE_MS);
}

static void read_fighter(const struct world *world, const struct node *node,
                         struct creature_type *type)
{
    type->health = world_read_points(node_member(node, "health"), 1, 0);
    type->power = world_read_points(node_member(node, "power"), 0, 0);
    type->armor = world_read_points(node_member(node, "armor"), 0, 0);
    type->experience = world_read_points(node_member(node, "experience"), 0, 0);
    type->spell = read_spell_label(world, node_member(node, "spell"));
    if (type->spell && type->spell->aim != AIM_ENEMY)
        node_problem(node_member(node, "spell"),
                     "is what it attacks with, so the \"target\" of '%s' must be \"enemy\"",
                     type->spell->label);
    struct labelled tables = LABELLED(world->loot_tables, world->loot_table_count);
    type->loot = node_reference(node_member(node, "loot"), tables, "loot table");

    node_needs(node, NAMES("spell", "aggro", "loot", "experience"), "health");
    node_needs(node, NAMES("aggro"), "spell");
}

static void read_creature(const struct world *world, struct node node, struct creature_type *type)
{
    node_object(node, NAMES("name", "level", "health", "power", "armor", "experience", "walk_speed",
                            "wander", "aggro", "leash", "think_seconds", "corpse_seconds", "spell",
                            "loot"));
    struct node name = node_member(&node, "name");
    TEXT_COPY(type->name, node_text(name, NAME_BYTES_MAX, ""));
    if (!text_printable(type->name))
        node_problem(name, "must be one line, with no control characters");
    type->level = read_level_number(node_member(&node, "level"));
    read_habits(&node, type);
    read_fighter(world, &node, type);
}

static void read_creatures(struct world *world, struct node types)
{
    struct labelled labelled = node_labels(types, WORLD_TYPES_MAX, sizeof(struct creature_type));
    world->creature_types = labelled.items;
    world->creature_type_count = labelled.count;
    for (uint32_t i = 0; i < labelled.count; i++) {
        struct creature_type *type = &world->creature_types[i];
        read_creature(world, node_member(&types, type->label), type);
    }
}

/* What a level leaves out is as in the one below. */
static struct level read_level(struct node node, struct level below)
{
    node_object(node, NAMES("experience", "health", "power", "armor"));
    struct level level = below;
    if (node.index > 0)
        level.experience = (uint64_t)node_integer(node_required(&node, "experience"),
                                                  (int64_t)below.experience + 1, AMOUNT_MAX,
                                                  (int64_t)below.experience);
    else if (node_integer(node_member(&node, "experience"), 0, AMOUNT_MAX, 0) != 0)
        node_problem(node_member(&node, "experience"), "must be 0, as this is level 1");
    level.health = world_read_points(node_member(&node, "health"), 1, below.health);
    level.power = world_read_points(node_member(&node, "power"), 0, below.power);
    level.armor = world_read_points(node_member(&node, "armor"), 0, below.armor);
    return level;
}

static void read_levels(struct world *world, struct node levels)
{
    uint32_t count = (uint32_t)node_length(levels, WORLD_TYPES_MAX);
    world->level_count = MAX(count, 1);
    world->levels = memory_new(world->level_count, sizeof *world->levels);
    struct level level = {.health = PLAYER_HEALTH};
    for (uint32_t i = 0; i < world->level_count; i++)
        world->levels[i] = level = read_level(node_element(&levels, i), level);
}

void world_read_combat(struct world *world, const struct node *root)
{
    read_spells(world, node_member(root, "spells"));
    read_player_spells(world, node_member(root, "player_spells"));
    read_creatures(world, node_member(root, "creatures"));
    read_levels(world, node_member(root, "levels"));
    world->regeneration = world_read_points(node_member(root, "regeneration"), 0, 0);
}
