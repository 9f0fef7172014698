/* What a world says of its items, spells, creatures and levels. Immutable, like the rest of it. */
#pragma once

#include "core/base/random.h"
#include "core/base/text.h"

enum {
    EQUIPMENT_SLOTS_MAX = 32, /* Distinct slots among a world's item types. */
    LOOT_ENTRIES_MAX = 32,
    CHANCE_ONE = 1000000,
    POINTS_MAX = 100000000,         /* Of health, damage, healing, power and armor. */
    DURATION_MS_MAX = 86400 * 1000, /* Of any `_ms` here but `cast_ms`. */
    CAST_MS_MAX = 600 * 1000,
    RANGE_TILES_MAX = 256, /* Of any range, radius or distance here. */
};

/* Gold and experience fit a double exactly, for the clients that have nothing else. */
#define AMOUNT_MAX ((INT64_C(1) << 53) - 1)

/* A number drawn evenly, both ends included. `min` is at most `max`, which is at most POINTS_MAX.
 */
struct roll {
    uint32_t min, max;
};

static inline uint32_t roll_draw(struct roll roll, struct random *random)
{
    return roll.min + random_below(random, roll.max - roll.min + 1);
}

struct item_type {
    char label[LABEL_BYTES_MAX + 1];
    uint32_t stack_max;             /* At least 1. With 1, a row is never split or merged. */
    char slot[LABEL_BYTES_MAX + 1]; /* Where it is worn. Empty if it cannot be. */
    uint32_t power, armor;          /* While it is worn. */
    uint32_t heals;                 /* If not 0, using one spends it and gives this much health. */
};

enum spell_aim { AIM_ENEMY, AIM_FRIEND, AIM_SELF };

struct spell {
    char label[LABEL_BYTES_MAX + 1];
    enum spell_aim aim; /* A friend may be the caster. */
    uint32_t cast_ms, cooldown_ms;
    int32_t range_units;
    int32_t radius_units;            /* Around the target. 0 strikes it alone. */
    uint32_t projectile_units_per_s; /* 0 lands at once. Otherwise at least a tile a second. */
    struct roll damage, healing;     /* At most one of them is not zero. */
    uint16_t level_min;
    bool for_players;
    bool needs_sight;
    bool while_moving; /* If not, the caster stops, and moving interrupts it. */
    bool fragile;      /* Damage interrupts it. */
};

/* Each entry is drawn by itself. */
struct loot_entry {
    const struct item_type *type; /* NULL is gold, which goes straight to the killer. */
    uint32_t chance;              /* Of CHANCE_ONE. */
    struct roll count;            /* From 1, and for an item up to its `stack_max`. */
};

struct loot_table {
    char label[LABEL_BYTES_MAX + 1];
    struct loot_entry entries[LOOT_ENTRIES_MAX];
    uint32_t entry_count;
};

struct creature_type {
    char label[LABEL_BYTES_MAX + 1];
    char name[NAME_BYTES_MAX + 1]; /* Shown to players. May be empty. */
    uint16_t level;
    uint32_t health; /* 0 for one that takes no part in combat: a merchant, a lever. */
    uint32_t power, armor;
    uint32_t experience;       /* For its killer. */
    uint32_t walk_units_per_s; /* 0 never moves. */
    int32_t wander_units;      /* How far from home it strolls. 0 stands. */
    int32_t aggro_units;       /* It attacks players this near. 0 only defends itself. */
    int32_t leash_units;       /* This far from home it gives up. At least `wander_units`. */
    uint32_t think_ms;         /* At least 50. */
    uint32_t corpse_ms;
    const struct spell *spell;     /* What it attacks with: AIM_ENEMY. NULL never fights. */
    const struct loot_table *loot; /* May be NULL. */
};

/* A player's. */
struct level {
    uint64_t experience; /* In all, to reach it. 0 for the first, and rising. */
    uint32_t health;     /* At least 1. */
    uint32_t power, armor;
};
