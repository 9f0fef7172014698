/* What each deal is entitled to make or destroy. This is noted where it is asked for, from the
 * arguments that a script gives and from the world's tables, and not from what the deal writes. */
#pragma once

#include "core/item/deal.h"

struct rig;

struct amount {
    const struct item_type *type; /* NULL is gold. */
    int64_t count;
};

/* Zero is none. */
struct goods {
    ARRAY(struct amount) amounts;
};

void goods_add(struct goods *goods, const struct item_type *type, int64_t count);
int64_t goods_count(const struct goods *goods, const struct item_type *type);

struct plan {
    struct goods goods;   /* Below 0 for what it destroys. */
    struct table removed; /* The items on the ground that those include, by id. */
    uint32_t creatures;   /* That it makes. */
    uint64_t looted;      /* The creature whose loot it is, or 0. */
    struct bounty bounty; /* The gold of that loot which another zone is to pay. */
    bool scripted, upkeep;
    const struct decree *decree; /* That grants it, or NULL. */
    uint64_t made_ms;
    struct promise *promise; /* Of the action that it answers, or NULL. */
};

/* Creates it if need be. It lasts as long as the deal. */
struct plan *plan_of(const struct deal *deal);

/* NULL unless the request is a deal's. */
struct plan *plan_of_request(const struct store_request *request);

/* The plan's batch is durable, so its bounty may be paid. */
void plan_grant_bounty(const struct rig *server, const struct plan *plan);

/* The server has ended. */
void plans_forget(const struct rig *server);
