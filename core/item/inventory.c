#include "core/item/inventory.h"

#include <inttypes.h>
#include <string.h>

#include "core/state.h"

static const char *const container_names[CONTAINERS] = {"bag", "equipment", "bank"};

const char *container_name(enum container container)
{
    return container_names[container];
}

bool container_named(const char *name, enum container *container)
{
    for (int each = 0; each < CONTAINERS; each++) {
        *container = (enum container)each;
        if (strcmp(name, container_names[each]) == 0) return true;
    }
    return false;
}

void inventory_init(struct inventory *inventory, uint64_t character, uint64_t account)
{
    *inventory = (struct inventory){
        .character = character,
        .account = account,
        .purse.place = {PLACE_CHARACTER, character, PLACE_PURSE},
        .bank_purse.place = {PLACE_ACCOUNT, account, PLACE_PURSE},
        .variables.place = {PLACE_CHARACTER, character, PLACE_SCRIPT},
    };
}

void inventory_free(struct inventory *inventory)
{
    for (uint32_t i = 0; i < inventory->items.count; i++) item_free(&inventory->items.items[i]);
    free(inventory->items.items);
    variables_clear(&inventory->purse);
    variables_clear(&inventory->bank_purse);
    variables_clear(&inventory->variables);
    *inventory = (struct inventory){0};
}

struct place inventory_place(const struct inventory *inventory, enum container container)
{
    struct place place = {.kind = PLACE_CHARACTER, .owner = inventory->character};
    if (container == CONTAINER_BANK)
        place = (struct place){.kind = PLACE_ACCOUNT, .owner = inventory->account};
    TEXT_COPY(place.label, container_names[container]);
    return place;
}

static void load_item(struct realm *realm, struct inventory *inventory, const struct record *row)
{
    const struct place *place = &row->item.place;
    enum container container;
    struct item item;
    if (!container_named(place->label, &container) ||
        place->kind != inventory_place(inventory, container).kind ||
        inventory_find(inventory, row->item.id)) {
        realm->stats.unknown_items++;
        realm_log(realm, LOG_WARNING,
                  "item %" PRIu64 " in \"%s\" stays in the store, unused: it does not belong there",
                  row->item.id, place->label);
    } else if (item_load(realm, &item, row)) {
        item.container = container;
        *ARRAY_PUSH(&inventory->items) = item;
    }
}

void inventory_load(struct realm *realm, struct inventory *inventory, const struct record *row)
{
    if (row->kind == RECORD_ITEM) load_item(realm, inventory, row);
    if (row->kind != RECORD_VARIABLE) return;

    const struct place *place = &row->variable.place;
    struct variables *const sets[] = {&inventory->purse, &inventory->bank_purse,
                                      &inventory->variables};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (place->kind == sets[i]->place.kind && strcmp(place->label, sets[i]->place.label) == 0)
            variables_load(sets[i], row);
}

void inventory_load_damaged(struct inventory *inventory, const struct key *key)
{
    variables_load_damaged(&inventory->purse, key);
    variables_load_damaged(&inventory->bank_purse, key);
    variables_load_damaged(&inventory->variables, key);
}

struct item *inventory_find(const struct inventory *inventory, uint64_t id)
{
    for (uint32_t i = 0; i < inventory->items.count; i++)
        if (inventory->items.items[i].id == id) return &inventory->items.items[i];
    return NULL;
}

struct item *inventory_worn(const struct inventory *inventory, const char *slot)
{
    for (uint32_t i = 0; i < inventory->items.count; i++) {
        struct item *item = &inventory->items.items[i];
        if (item->container == CONTAINER_EQUIPMENT && strcmp(item->type->slot, slot) == 0)
            return item;
    }
    return NULL;
}

void inventory_remove(struct inventory *inventory, const struct item *item)
{
    struct item *items = inventory->items.items;
    items[item - items] = items[--inventory->items.count];
}

bool inventory_has_room(const struct inventory *inventory, const struct world *world,
                        enum container container, uint32_t slots)
{
    const uint32_t limits[CONTAINERS] = {world->bag_slots, EQUIPMENT_SLOTS_MAX, world->bank_slots};
    uint32_t used = inventory->incoming[container];
    for (uint32_t i = 0; i < inventory->items.count; i++)
        used += inventory->items.items[i].container == container;
    return used + slots <= limits[container];
}
