/* What a character has, and its account's bank. Only deals change it. */
#pragma once

#include "core/item/item.h"
#include "core/item/variables.h"

struct inventory {
    uint64_t character, account;
    ARRAY(struct item) items;      /* Bounded by the slots of the worlds that it has been in. */
    uint32_t incoming[CONTAINERS]; /* Slots promised to deals under way. */
    struct variables purse, bank_purse, variables;
};

void inventory_init(struct inventory *inventory, uint64_t character, uint64_t account);

/* Leaves it empty. */
void inventory_free(struct inventory *inventory);

/* Takes any row of the character or the account. One that the world has no use for is reported. */
void inventory_load(struct realm *realm, struct inventory *inventory, const struct record *row);
void inventory_load_damaged(struct inventory *inventory, const struct key *key);

/* Good until the inventory next changes. Each is NULL if there is none. */
struct item *inventory_find(const struct inventory *inventory, uint64_t id);
struct item *inventory_worn(const struct inventory *inventory, const char *slot);

void inventory_remove(struct inventory *inventory, const struct item *item);

bool inventory_has_room(const struct inventory *inventory, const struct world *world,
                        enum container container, uint32_t slots);

struct place inventory_place(const struct inventory *inventory, enum container container);

/* For the bag or the bank. */
static inline struct variables *inventory_purse(struct inventory *inventory,
                                                enum container container)
{
    return container == CONTAINER_BANK ? &inventory->bank_purse : &inventory->purse;
}

static inline int64_t inventory_gold(struct inventory *inventory, enum container container)
{
    return variables_get(inventory_purse(inventory, container), VARIABLE_GOLD)->integer;
}

const char *container_name(enum container container);
bool container_named(const char *name, enum container *container);
