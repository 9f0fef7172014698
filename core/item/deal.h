/* Whatever changes items, gold, variables or stored creatures is a deal: one batch, applied wholly
 * or not at all.
 *
 * Plan, hold, commit, apply. Planning changes nothing, and notes the first refusal. Submitting
 * holds the items, which then look unchanged and refuse other uses, pins the players and holds the
 * sectors. Only the store's answer ends that, and only then does anyone see the change. A deal is
 * planned and submitted within one call into the core, and never ends in that call once it is
 * pending. */
#pragma once

#include "core/instance/ground.h"

enum { DEAL_ITEMS_MAX = 128, DEAL_VARIABLES_MAX = 128, DEAL_NPCS_MAX = 64, PLAYER_DEALS_MAX = 64 };

/* Where an item is. With neither a holder nor a sector, nowhere. */
struct spot {
    struct player *holder;
    enum container container;
    struct sector *sector;
    struct position at;
};

struct item_change {
    struct item item; /* As it will be. A count of 0 destroys it. It owns `extra` only if new. */
    struct spot from, to;
};

/* A row is absent before if `version` is VERSION_ABSENT, and after if `gone`. */
struct npc_change {
    struct npc_record before, after;
    uint64_t version;
    bool gone;
};

struct party {
    struct player *player;
    int32_t growth[CONTAINERS]; /* In slots. */
    uint64_t experience;
    struct whereabouts destination; /* None without a map. It sets out once the rest is stored. */
};

struct plot {
    struct sector *sector;
    int32_t growth; /* In rows. */
};

typedef ARRAY(struct plot) plot_array;

/* Gold for a player of another zone. */
struct bounty {
    uint64_t player;
    int64_t gold;
};

struct deal {
    struct instance *instance;
    enum result refusal;
    bool oversized;
    ARRAY(struct item_change) items;
    ARRAY(struct variable_change) variables;
    ARRAY(struct npc_change) npcs;
    ARRAY(struct party) parties; /* At most DEAL_ITEMS_MAX. */

    /* The planner may set these. */
    bool upkeep;          /* The rules' own, bounded by the entities, and so never too many. */
    bool uses_reserve;    /* As in a store request. */
    struct player *actor; /* Whose action it is, to be answered. */
    uint16_t sequence;
    void (*done)(struct realm *realm, struct deal *deal,
                 enum result result); /* If it was pending. */
    void *owner;
    struct notice sequel;
    struct bounty bounty;

    /* While it is pending. */
    struct list link;
    plot_array plots, abroad; /* The second are other zones' sectors, and only grow. */
    uint32_t booked;          /* So many of those. */
    struct sector_waiter waiter;
    struct player *keeper;
};

static inline struct spot spot_in(struct player *holder, enum container container)
{
    return (struct spot){.holder = holder, .container = container};
}

static inline struct spot spot_of_entity(const struct entity *entity)
{
    return (struct spot){.sector = entity->sector, .at = entity->at};
}

/* deal_plan.c */

struct deal *deal_new(struct instance *instance);
struct deal *deal_of_action(struct player *actor, uint16_t sequence);

/* For one that is not pending. */
void deal_free(struct deal *deal);

void deal_refuse(struct deal *deal, enum result result);

/* What each of these four returns is for the caller to change, and good until the next call. A deal
 * that has outgrown its limits is refused, and its last entry reused. */
struct party *deal_party(struct deal *deal, struct player *player);
struct item_change *deal_item(struct deal *deal, const struct item *item, struct spot at);
struct variable_change *deal_variable(struct deal *deal, struct variables *variables,
                                      const char *name);
struct npc_change *deal_npc(struct deal *deal);

/* Makes a new item like `model`, which lends its `extra`. */
void deal_create(struct deal *deal, const struct item *model, struct spot to);

/* The bag as the deal would leave it, so far as it only gives and takes. Giving tops up stacks
 * first. Taking starts with the item `first`, which may be 0. */
uint64_t deal_count(const struct deal *deal, struct player *player, const struct item_type *type);
void deal_give(struct deal *deal, struct player *player, const struct item *model);
void deal_take(struct deal *deal, struct player *player, const struct item_type *type,
               uint32_t count, uint64_t first);

/* Returns what the purse then holds. `amount` is within AMOUNT_MAX of 0. */
int64_t deal_add_gold(struct deal *deal, struct player *player, enum container purse,
                      int64_t amount);

void deal_add_experience(struct deal *deal, struct player *player, int64_t amount);

/* deal.c */

/* Takes the deal. RESULT_PENDING, or else a refusal, or RESULT_OK if it had nothing to store. */
enum result deal_submit(struct realm *realm, struct deal *deal);

/* The answer to its booking. */
void deal_booked(struct realm *realm, struct deal *deal, enum result result);

/* For the last player to leave. Its seat keeps the instance, and so the instance's keys, until
 * every deal is over; the caller clears `keeper` once it has begun its own. */
void deals_keep(struct instance *instance, struct player *keeper);

/* Only when the realm is freed. */
void deals_free(struct instance *instance);

/* deal_apply.c, for deal.c: shows what has been stored. */
void deal_apply(struct realm *realm, struct deal *deal);
