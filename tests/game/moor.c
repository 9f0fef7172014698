#include "tests/game/moor.h"

#include <stdio.h>

#include "core/zone/zone.h"

/* clang-format off */
static const char WORLD[] = JSON({
    "walk_speed": 10, "reach": 3, "starting_gold": 50,
    "item_types": {"sword": {}, "ring": {}, "pelt": {}, "coin": {}},
    "starting_items": [{"type": "sword"}, {"type": "ring"}],
    "spells": {
        "dart": {"damage": 10, "range": 12},
        "snipe": {"damage": 10, "range": 60},
        "arrow": {"damage": 10, "range": 30, "projectile_speed": 5},
        "hex": {"damage": 10, "range": 30, "cast_seconds": 2, "while_moving": true},
        "nova": {"target": "self", "damage": 10, "radius": 8},
        "bite": {"damage": 1, "cooldown_seconds": 1}},
    "player_spells": ["dart", "snipe", "arrow", "hex", "nova"],
    "loot_tables": {"deer": [{"item": "pelt"}, {"gold": 6}]},
    "creatures": {
        "post": {"health": 100}, "clerk": {}, "mule": {"health": 100, "walk_speed": 10},
        "deer": {"health": 10, "experience": 30, "loot": "deer", "walk_speed": 10,
                 "corpse_seconds": 0},
        "boar": {"health": 10, "walk_speed": 10, "corpse_seconds": 0},
        "wolf": {"health": 50, "spell": "bite", "aggro": 12, "leash": 100, "walk_speed": 10}},
    "levels": [{"health": 100}, {"experience": 1000, "health": 100}],
    "maps": {"moor": {
        "kind": "open", "width": 384, "height": 384, "origin": [-192, -192], "view_radius": 1,
        "zones": {"columns": %d, "rows": %d}, "pvp": true, "start": {"x": -20, "y": -20},
        "walls": [{"x": -10, "y": -50, "width": 21}],
        "doors": [{"name": "gate", "x": 3, "y": -60}],
        "spawns": [{"creature": "boar", "x": -8, "y": -150, "respawn_seconds": 2}]}}
});
/* clang-format on */

static const char *world_text(int columns, int rows)
{
    static char text[sizeof WORLD];
    snprintf(text, sizeof text, WORLD, columns, rows);
    return text;
}

struct rig *moor_new(const char *lua)
{
    struct rig *rig = stage_new(world_text(2, 2), lua);
    rig->shard_count = 4;
    rig->game.load_radius = 1;
    return rig;
}

struct rig *moor_start(const char *lua)
{
    struct rig *rig = moor_new(lua);
    rig_start(rig);
    return rig;
}

void moor_cut(struct rig *rig, const char *lua, int columns, int rows)
{
    rig_set_world(rig, world_text(columns, rows));
    stage_set_script(rig, lua);
}

struct bot *moor_join(struct rig *rig, const char *name, int32_t tile_x, int32_t tile_y)
{
    struct bot *bot = bot_join(rig, name);
    rig_run(rig, 50);
    stage_warp(bot, "moor", tile_x, tile_y);
    rig_run(rig, ZONE_STAY_MS);
    return bot;
}

static struct instance *find_zone(const struct rig *rig, uint32_t zone, uint32_t *shard)
{
    for (*shard = 0; *shard < rig->shard_count; ++*shard) {
        struct instance *each;
        TABLE_EACH (each, &shard_realm(rig->shards[*shard].shard)->sites.by_id)
            for (; each; each = each->next_floor)
                if (each->zone && each->zone->number == zone) return each;
    }
    return NULL;
}

struct instance *zone_instance(const struct rig *rig, uint32_t zone)
{
    return find_zone(rig, zone, &(uint32_t){0});
}

struct rig_shard *zone_shard_of(const struct rig *rig, uint32_t zone)
{
    uint32_t shard;
    assert_non_null(find_zone(rig, zone, &shard));
    return &rig->shards[shard];
}

int zone_of(const struct rig *rig, uint64_t id)
{
    int owner = -1;
    const struct instance *instance;
    for (uint32_t zone = 0; (instance = zone_instance(rig, zone)); zone++) {
        if (!instance_own(instance, id)) continue;
        assert_int_equal(owner, -1);
        owner = (int)zone;
    }
    return owner;
}
