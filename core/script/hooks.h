/* What scripts can be told of, and what an instance keeps for them. */
#pragma once

#include "core/base/list.h"
#include "core/base/timer.h"
#include "core/item/variables.h"

/* What a handler can be limited to. */
enum subject {
    SUBJECT_MAP,
    SUBJECT_CREATURE,
    SUBJECT_SPELL,
    SUBJECT_ITEM,
    SUBJECT_REGION,
    SUBJECT_ANY,
    SUBJECT_CHANNEL,
};

enum manner {
    MANNER_NOTICE, /* Queued, for every handler. */
    MANNER_VETO,   /* Asked at once, of every handler. */
    MANNER_ACTION, /* Run at once, by the one handler of its subject. */
};

/* The last column lists a handler's arguments: the first entity (a), the second or nil (b), the
 * subject (s), the numbers (n, m), bytes (d), an order's value (v) and a line of chat (l). */
/* clang-format off */
#define HOOKS(X)                                                                                   \
    X(INSTANCE_START,   "instance_start",   MAP,      NOTICE, "")                                  \
    X(INSTANCE_TICK,    "instance_tick",    MAP,      NOTICE, "")                                  \
    X(PLAYER_ENTER,     "player_enter",     MAP,      NOTICE, "a")                                 \
    X(PLAYER_LEAVE,     "player_leave",     MAP,      NOTICE, "a")                                 \
    X(PLAYER_DEATH,     "player_death",     MAP,      NOTICE, "ab")                                \
    X(PLAYER_REVIVE,    "player_revive",    MAP,      NOTICE, "a")                                 \
    X(PLAYER_LEVEL,     "player_level",     MAP,      NOTICE, "an")                                \
    X(PORTAL,           "portal",           MAP,      VETO,   "as")                                \
    X(CHAT,             "chat",             CHANNEL,  VETO,   "asl")                               \
    X(MESSAGE,          "message",          ANY,      ACTION, "ad")                                \
    X(SIGNAL,           "signal",           ANY,      NOTICE, "av")                                \
    X(CREATURE_SPAWN,   "creature_spawn",   CREATURE, NOTICE, "a")                                 \
    X(CREATURE_THINK,   "creature_think",   CREATURE, NOTICE, "a")                                 \
    X(CREATURE_AGGRO,   "creature_aggro",   CREATURE, NOTICE, "ab")                                \
    X(CREATURE_DEATH,   "creature_death",   CREATURE, NOTICE, "ab")                                \
    X(INTERACT,         "interact",         CREATURE, ACTION, "ab")                                \
    X(HURT,             "hurt",             CREATURE, NOTICE, "abn")                               \
    X(SPELL_CAST,       "spell_cast",       SPELL,    VETO,   "abs")                               \
    X(SPELL_HIT,        "spell_hit",        SPELL,    NOTICE, "bas")                               \
    X(ITEM_USE,         "item_use",         ITEM,     ACTION, "abd")                               \
    X(ITEM_PICK_UP,     "item_pick_up",     ITEM,     NOTICE, "as")                                \
    X(ITEM_EQUIP,       "item_equip",       ITEM,     NOTICE, "as")                                \
    X(ITEM_UNEQUIP,     "item_unequip",     ITEM,     NOTICE, "as")                                \
    X(ITEM_ADDED,       "item_added",       ITEM,     NOTICE, "a")                                 \
    X(MOBILE_ADDED,     "mobile_added",     CREATURE, NOTICE, "a")                                 \
    X(ZONE_ENTER,       "zone_enter",       CREATURE, NOTICE, "a")                                 \
    X(NPC_LOADED,       "npc_loaded",       CREATURE, NOTICE, "a")                                 \
    X(SECTOR_CHANGED,   "sector_changed",   CREATURE, NOTICE, "anm")                               \
    X(POSITION_CHANGED, "position_changed", CREATURE, NOTICE, "a")                                 \
    X(REGION_ENTER,     "region_enter",     REGION,   NOTICE, "as")                                \
    X(REGION_EXIT,      "region_exit",      REGION,   NOTICE, "as")
/* clang-format on */

enum hook {
#define X(name, ...) HOOK_##name,
    HOOKS(X)
#undef X
    /* These three call one function that a script left behind. */
    HOOK_TIMER,
    HOOK_OUTCOME,
    HOOK_CHOICE,
    HOOK_ORDER, /* Calls a method for another zone. */
};

struct notice {
    enum hook hook;
    uint32_t depth;      /* How many handlers, each causing the next, led to it. */
    const char *subject; /* It outlives the notice. */
    uint64_t first, second;
    int32_t numbers[2];
    int function;        /* From HOOK_TIMER on: a reference, which it owns. */
    struct order *order; /* Or NULL. It owns that, and `subject` is its name. */
    uint64_t speaker;    /* The creature that a player is dealing with, or 0. */
};

struct playbook {
    ARRAY(struct notice) queue;
    uint32_t delivered; /* Of the queue. */
    size_t order_bytes; /* In the queue. */
    bool behind;        /* Its last run ran out of instructions. */
    uint64_t second, spent_in_second;
    uint64_t chained; /* Spent on what handlers caused, since the queue was last empty. */
    uint32_t runs_while_empty;

    struct list timers;
    struct list timers_waiting; /* For a player to come. */
    uint32_t timer_count;       /* Those in the queue included. */
    int state;                  /* A reference to `instance.state`, or 0. */
    bool started;

    /* On the first floor, for all. No handler runs until the variables have been read. */
    struct variables variables;
    bool ready;
    struct store_request *read;
    uint64_t next_read_ms;
    bool doubted; /* Since the last read began. */
    struct timer reread;
};
