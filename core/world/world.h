/* World content. A reader builds and validates it; from then on it is immutable and shared by all
 * shards. The core trusts what the comments here promise. */
#pragma once

#include "core/world/cut.h"
#include "core/world/region.h"
#include "core/world/rules.h"
#include "core/world/sources.h"
#include "core/world/spawner.h"

enum {
    WORLD_MAPS_MAX = 65535,
    WORLD_TYPES_MAX = 65535, /* Each of items, spells, loot tables, creatures and levels. */
    WORLD_STARTING_ITEMS_MAX = 64,
    MAP_PORTALS_MAX = 256,
    MAP_DOORS_MAX = 256,
    DOOR_SIDE_TILES_MAX = 64,
    MAP_PLAYERS_MAX = 65536,
    BAG_SLOTS_MAX = 256,
    BANK_SLOTS_MAX = 512,
    WALK_TILES_PER_S_MAX = 60,
    VIEW_RADIUS_DEFAULT = -1,
};

enum map_kind { MAP_TOWN, MAP_PRIVATE, MAP_OPEN };

/* Where a character who logged out on a map comes back. */
enum map_login { LOGIN_AT_LAST, LOGIN_AT_START, LOGIN_AT_PREVIOUS, LOGIN_AT_RETURN_MAP };

/* Maps that are copied, owned and freed together. A map that names no group has one of its own,
 * under the map's label. Only a private group holds several maps: the floors of a dungeon. */
struct group {
    char label[LABEL_BYTES_MAX + 1]; /* Unique among groups. */
    enum map_kind kind;
    uint32_t max_players; /* In one copy: 1 to MAP_PLAYERS_MAX. */
    uint32_t expiry_s;    /* How long an empty copy lasts. */
    bool standing;        /* The first copy never expires. Always if open, never if private. */
    bool keep;            /* Private: its contents outlive the copy, and an account owns it. */
    bool resettable;      /* Private without `keep`: its owner may end an empty copy early. */
};

/* Whether, in a pool, one server at a time has it for an owner: the one that its claim names. */
static inline bool group_is_claimed(const struct group *group)
{
    return group->kind != MAP_TOWN;
}

struct portal {
    const struct map *to;
    struct position at; /* Inside its own map. */
    int32_t radius_units;
    struct rect tiles; /* A traveller is both in these and within the radius. They hold `at`. */
    bool has_arrival;  /* If not, travellers come out in the start area. */
    struct position arrival; /* On an open tile of `to`. */
};

/* While it is shut, its tiles are blocked. */
struct door {
    char label[LABEL_BYTES_MAX + 1]; /* Unique in its map. */
    struct rect tiles;               /* Inside the map, and not empty. */
    bool open;                       /* In a new instance. */
};

struct map {
    char label[LABEL_BYTES_MAX + 1]; /* Names it on the wire and in the store. */
    char title[TITLE_BYTES_MAX + 1];
    char description[DESCRIPTION_BYTES_MAX + 1];
    const struct group *group;
    struct terrain terrain;
    struct cut cut;             /* Only an open map has one. */
    struct rect start;          /* Tiles, inside the bounds. */
    struct position safe_start; /* On an open tile of `start`. Its z is the whole area's. */
    uint16_t level_min, level_max;
    int32_t view_radius;  /* In sectors, up to RADIUS_SECTORS_MAX; or VIEW_RADIUS_DEFAULT. */
    enum map_login login; /* On a private map without `keep`, never LOGIN_AT_LAST or _START. */
    const struct map *return_map; /* Not private. Set wherever `login` is LOGIN_AT_RETURN_MAP. */
    struct portal *portals;
    uint32_t portal_count;
    ARRAY(struct door) doors;
    struct regions regions;
    struct spawners spawners;
    int16_t light; /* 0 to 255 at every hour, or LIGHT_NONE. */
    bool pvp;
    const struct map *revival_map; /* In whose start area those who die here revive. Never NULL. */
};

struct starting_item {
    const struct item_type *type;
    uint32_t count; /* At least 1. */
};

/* Owns its arrays and what each map holds, all from malloc. */
struct world {
    char title[TITLE_BYTES_MAX + 1];
    struct map *maps; /* These six are in strcmp() order of their labels. */
    struct group *groups;
    struct item_type *item_types;
    struct spell *spells;
    struct loot_table *loot_tables;
    struct creature_type *creature_types;
    uint32_t map_count, group_count, item_type_count;
    uint32_t spell_count, loot_table_count, creature_type_count;

    struct level *levels; /* From level 1. At least one. */
    uint32_t level_count;
    uint32_t regeneration;  /* Health a second, for a player out of combat. */
    uint32_t loot_s;        /* How long loot lies before it decays. 0 is for ever. */
    struct sources scripts; /* As they were at the start. */

    const struct map *default_map; /* Not private. New characters start here. */
    uint16_t starting_level;
    struct starting_item *starting_items; /* No more than `bag_slots`. */
    uint32_t starting_item_count;
    uint32_t starting_gold;
    uint32_t bag_slots, bank_slots;
    uint32_t walk_units_per_s;
    int32_t reach_units; /* How far away a player can pick up, talk and trade. */
};

/* Each returns NULL for an unknown label. */
const struct map *world_map(const struct world *world, const char *label);
const struct group *world_group(const struct world *world, const char *label);
const struct item_type *world_item_type(const struct world *world, const char *label);
const struct spell *world_spell(const struct world *world, const char *label);
const struct creature_type *world_creature_type(const struct world *world, const char *label);

/* Past the end of the table, a level is as the last. */
static inline const struct level *world_level(const struct world *world, uint32_t level)
{
    return &world->levels[MIN(MAX(level, 1), world->level_count) - 1];
}

/* Takes NULL, and a world that is only partly built. */
void world_free(struct world *world);

/* Frees what the map holds. */
void map_free(struct map *map);

/* The centre of a random open tile of the start area. */
struct position map_spawn(const struct map *map, struct random *random);
