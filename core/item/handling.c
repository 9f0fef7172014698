#include "core/item/handling.h"

#include <string.h>

#include "core/combat/health.h"
#include "core/item/deal.h"
#include "core/script/scripts.h"

_Static_assert((int)ITEM_EXTRA_BYTES_MAX == (int)ITEM_DATA_BYTES_MAX, "a client sees all of it");

struct message handling_describe(const struct item *item)
{
    struct message message = {
        .type = MESSAGE_ITEM,
        .item = {.id = item->id, .count = item->count, .data_size = item->extra_size}};
    TEXT_COPY(message.item.container, container_name(item->container));
    TEXT_COPY(message.item.type, item->type->label);
    if (item->extra) memcpy(message.item.data, item->extra, item->extra_size);
    return message;
}

void handling_announce_item(struct realm *realm, const struct player *player,
                            const struct item *item)
{
    struct message message = handling_describe(item);
    player_send(realm, player, &message);
}

void handling_announce_gold(struct realm *realm, const struct player *player, enum container purse,
                            int64_t amount)
{
    struct message message = {.type = MESSAGE_GOLD, .gold.amount = (uint64_t)amount};
    TEXT_COPY(message.gold.container, container_name(purse));
    player_send(realm, player, &message);
}

void handling_announce_all(struct realm *realm, struct player *player)
{
    static const enum container purses[] = {CONTAINER_BAG, CONTAINER_BANK};
    for (uint32_t i = 0; i < player->inventory.items.count; i++)
        handling_announce_item(realm, player, &player->inventory.items.items[i]);
    for (size_t i = 0; i < COUNT_OF(purses); i++) {
        int64_t gold = inventory_gold(&player->inventory, purses[i]);
        if (gold > 0) handling_announce_gold(realm, player, purses[i], gold);
    }
}

static void set_bank(struct realm *realm, struct player *player, bool open)
{
    player->bank_open = open;
    player_send(realm, player,
                &(struct message){.type = MESSAGE_BANK,
                                  .bank = {open, (uint16_t)realm->world->bank_slots}});
}

void bank_open(struct realm *realm, struct player *player)
{
    player->bank_at = player->unit.entity.at;
    set_bank(realm, player, true);
}

void bank_close(struct realm *realm, struct player *player)
{
    if (player->bank_open) set_bank(realm, player, false);
}

static struct item_change *change_carried(struct deal *deal, const struct item *item)
{
    return deal_item(deal, item, spot_in(deal->actor, item->container));
}

static const struct item *find_in_bag(const struct player *player, uint64_t id)
{
    const struct item *item = inventory_find(&player->inventory, id);
    return item && item->container == CONTAINER_BAG ? item : NULL;
}

/* The bag, or the bank while it is open. */
static bool is_at_hand(const struct player *player, enum container container)
{
    return container == CONTAINER_BAG || (container == CONTAINER_BANK && player->bank_open);
}

enum result handling_drop(struct realm *realm, struct player *player, const struct request *request)
{
    const struct item *item = find_in_bag(player, request->item);
    if (!item) return RESULT_NOT_FOUND;
    struct deal *deal = deal_of_action(player, request->sequence);
    change_carried(deal, item)->to = spot_of_entity(&player->unit.entity);
    return deal_submit(realm, deal);
}

static const struct item *stack_with_room(const struct player *player, const struct item *for_item)
{
    for (uint32_t i = 0; i < player->inventory.items.count; i++) {
        const struct item *stack = &player->inventory.items.items[i];
        if (stack->container == CONTAINER_BAG && !stack->held && item_alike(stack, for_item) &&
            (uint64_t)stack->count + for_item->count <= stack->type->stack_max)
            return stack;
    }
    return NULL;
}

static void picked_up(struct realm *realm, struct deal *deal, enum result result)
{
    if (result == RESULT_OK)
        scripts_notify(realm, deal->instance, HOOK_ITEM_PICK_UP,
                       deal->items.items[0].item.type->label, &deal->actor->unit.entity, NULL);
}

enum result handling_pick_up(struct realm *realm, struct player *player,
                             const struct request *request)
{
    const struct ground_item *lying = ground_find(player->unit.instance, request->item);
    if (!lying) return RESULT_NOT_FOUND;
    if (!position_within(player->unit.entity.at, lying->entity.at, realm->world->reach_units))
        return RESULT_TOO_FAR;

    struct deal *deal = deal_of_action(player, request->sequence);
    deal->done = picked_up;
    const struct item *stack = stack_with_room(player, &lying->item);
    struct item_change *change = deal_item(deal, &lying->item, spot_of_entity(&lying->entity));
    change->to = spot_in(player, CONTAINER_BAG);
    if (stack) {
        change->item.count = 0;
        change_carried(deal, stack)->item.count += lying->item.count;
    }
    return deal_submit(realm, deal);
}

static bool may_move(const struct player *player, const struct item *item, enum container to)
{
    enum container from = item->container;
    if (to == CONTAINER_EQUIPMENT) return from == CONTAINER_BAG && item->type->slot[0];
    if (from == CONTAINER_EQUIPMENT) return to == CONTAINER_BAG;
    return from != to && player->bank_open;
}

enum result handling_move(struct realm *realm, struct player *player, const struct request *request)
{
    const struct item *item = inventory_find(&player->inventory, request->move_item.item),
                      *worn = NULL;
    enum container to;
    if (!item) return RESULT_NOT_FOUND;
    if (item->held) return RESULT_BUSY;
    if (!container_named(request->move_item.container, &to) || !may_move(player, item, to))
        return RESULT_NOT_ALLOWED;

    /* An empty slot cannot be held, so another item may be on its way there. */
    for (uint32_t i = 0; to == CONTAINER_EQUIPMENT && i < player->inventory.items.count; i++) {
        const struct item *rival = &player->inventory.items.items[i];
        if (rival->held && strcmp(rival->type->slot, item->type->slot) == 0) return RESULT_BUSY;
    }
    if (to == CONTAINER_EQUIPMENT) worn = inventory_worn(&player->inventory, item->type->slot);

    struct deal *deal = deal_of_action(player, request->sequence);
    if (worn) change_carried(deal, worn)->to.container = CONTAINER_BAG;
    change_carried(deal, item)->to.container = to;
    return deal_submit(realm, deal);
}

enum result handling_split(struct realm *realm, struct player *player,
                           const struct request *request)
{
    const struct item *item = inventory_find(&player->inventory, request->split.item);
    if (!item) return RESULT_NOT_FOUND;
    if (item->held) return RESULT_BUSY;
    if (item->type->stack_max == 1 || !is_at_hand(player, item->container) ||
        request->split.count == 0)
        return RESULT_NOT_ALLOWED;
    if (request->split.count >= item->count) return RESULT_NOT_ENOUGH;

    struct item part = *item;
    part.count = request->split.count;
    struct deal *deal = deal_of_action(player, request->sequence);
    change_carried(deal, item)->item.count -= part.count;
    deal_create(deal, &part, spot_in(player, item->container));
    return deal_submit(realm, deal);
}

enum result handling_merge(struct realm *realm, struct player *player,
                           const struct request *request)
{
    const struct item *item = inventory_find(&player->inventory, request->merge.item);
    const struct item *into = inventory_find(&player->inventory, request->merge.into);
    if (!item || !into) return RESULT_NOT_FOUND;
    if (item->held || into->held) return RESULT_BUSY;
    if (item == into || !item_alike(item, into) || item->container != into->container ||
        !is_at_hand(player, item->container))
        return RESULT_NOT_ALLOWED;
    if (into->count >= into->type->stack_max) return RESULT_FULL;

    uint32_t moved = MIN(item->count, into->type->stack_max - into->count);
    struct deal *deal = deal_of_action(player, request->sequence);
    change_carried(deal, item)->item.count -= moved;
    change_carried(deal, into)->item.count += moved;
    return deal_submit(realm, deal);
}

enum result handling_move_gold(struct realm *realm, struct player *player,
                               const struct request *request)
{
    int64_t amount = (int64_t)request->move_gold.amount;
    enum container to;
    if (!player->bank_open || !container_named(request->move_gold.container, &to) ||
        !is_at_hand(player, to) || amount <= 0 || amount > AMOUNT_MAX)
        return RESULT_NOT_ALLOWED;

    struct deal *deal = deal_of_action(player, request->sequence);
    deal_add_gold(deal, player, to == CONTAINER_BAG ? CONTAINER_BANK : CONTAINER_BAG, -amount);
    deal_add_gold(deal, player, to, amount);
    return deal_submit(realm, deal);
}

static void consumed(struct realm *realm, struct deal *deal, enum result result)
{
    struct unit *unit = &deal->actor->unit;
    uint32_t heals = deal->items.items[0].item.type->heals;
    if (result != RESULT_OK || unit_dead(unit)) return;

    /* One who has left meanwhile has paid all the same, and is saved after this. */
    if (unit->instance)
        health_change(realm, unit, (int32_t)heals, NULL, NULL);
    else
        health_set(unit, unit->entity.vitals.health + heals);
}

enum result handling_use(struct realm *realm, struct player *player, const struct request *request)
{
    const struct item *item = find_in_bag(player, request->use.item);
    uint64_t target = request->use.target;
    if (!item) return RESULT_NOT_FOUND;
    if (item->held) return RESULT_BUSY;
    if (target && !grid_find(&player->unit.instance->grid, target)) return RESULT_NOT_FOUND;
    if (scripts_handle(realm, HOOK_ITEM_USE, item->type->label))
        return scripts_use(realm, player, item, request);
    if (item->type->heals == 0) return RESULT_NOT_ALLOWED;

    struct deal *deal = deal_of_action(player, request->sequence);
    deal->done = consumed;
    change_carried(deal, item)->item.count--;
    return deal_submit(realm, deal);
}
