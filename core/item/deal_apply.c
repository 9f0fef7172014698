#include <string.h>

#include "core/combat/health.h"
#include "core/creature/npc.h"
#include "core/item/deal.h"
#include "core/item/handling.h"
#include "core/script/scripts.h"
#include "core/zone/zone.h"

static bool is_worn(struct spot spot)
{
    return spot.holder && spot.container == CONTAINER_EQUIPMENT;
}

static void take_out(struct realm *realm, struct deal *deal, const struct item_change *change)
{
    struct player *holder = change->from.holder;
    uint64_t id = change->item.id;
    if (change->from.sector) ground_take(realm, deal->instance, ground_find(deal->instance, id));
    if (!holder) return;
    inventory_remove(&holder->inventory, inventory_find(&holder->inventory, id));
    if (change->to.holder != holder)
        player_send(realm, holder, &(struct message){.type = MESSAGE_ITEM_GONE, .item_gone = id});
}

/* The item's `extra` goes along, or is freed. */
static void put_in(struct realm *realm, struct deal *deal, struct item_change *change)
{
    struct player *holder = change->to.holder;
    change->item.version++;
    change->item.container = change->to.container;
    if (holder) {
        *ARRAY_PUSH(&holder->inventory.items) = change->item;
        handling_announce_item(realm, holder, &change->item);
    } else if (change->to.sector && instance_owns(deal->instance, change->to.sector->cell)) {
        ground_put(realm, deal->instance, change->item, change->to.at);
    } else {
        item_free(&change->item);
    }
}

static void apply_item(struct realm *realm, struct deal *deal, struct item_change *change)
{
    take_out(realm, deal, change);
    put_in(realm, deal, change);
    realm->stats.item_moves++;
    if (is_worn(change->from) == is_worn(change->to)) return;

    struct player *wearer = is_worn(change->to) ? change->to.holder : change->from.holder;
    health_reckon_player(realm, wearer);
    scripts_notify(realm, deal->instance, is_worn(change->to) ? HOOK_ITEM_EQUIP : HOOK_ITEM_UNEQUIP,
                   change->item.type->label, &wearer->unit.entity, NULL);
}

static void announce_gold(struct realm *realm, const struct deal *deal,
                          const struct variable_change *change)
{
    if (strcmp(change->name, VARIABLE_GOLD) != 0) return;
    for (uint32_t i = 0; i < deal->parties.count; i++) {
        struct player *player = deal->parties.items[i].player;
        if (change->variables == &player->inventory.purse)
            handling_announce_gold(realm, player, CONTAINER_BAG, change->after.integer);
        if (change->variables == &player->inventory.bank_purse)
            handling_announce_gold(realm, player, CONTAINER_BANK, change->after.integer);
    }
}

void deal_apply(struct realm *realm, struct deal *deal)
{
    for (uint32_t i = 0; i < deal->items.count; i++) apply_item(realm, deal, &deal->items.items[i]);
    for (uint32_t i = 0; i < deal->variables.count; i++)
        if (variable_written(&deal->variables.items[i]))
            announce_gold(realm, deal, &deal->variables.items[i]);
    for (uint32_t i = 0; i < deal->npcs.count; i++) {
        struct record row = npc_row_after(&deal->npcs.items[i]);
        if (deal->npcs.items[i].version == VERSION_ABSENT &&
            instance_owns(deal->instance, position_sector(row.npc.at)))
            npc_load(realm, deal->instance, &row, HOOK_CREATURE_SPAWN);
    }
}
