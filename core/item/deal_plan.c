#include <string.h>

#include "core/item/deal.h"

/* As ARRAY_PUSH(), up to a limit. */
#define DEAL_PUSH(deal, array, max)                                                                \
    ((array)->count < (max)                                                                        \
         ? ARRAY_PUSH(array)                                                                       \
         : ((deal)->oversized = true, deal_refuse(deal, RESULT_FULL), &(array)->items[(max)-1]))

struct deal *deal_new(struct instance *instance)
{
    struct deal *deal = NEW(struct deal);
    deal->instance = instance;
    return deal;
}

struct deal *deal_of_action(struct player *actor, uint16_t sequence)
{
    struct deal *deal = deal_new(actor->unit.instance);
    deal->actor = actor;
    deal->sequence = sequence;
    deal_party(deal, actor);
    return deal;
}

static bool is_new(const struct item_change *change)
{
    return change->item.version == VERSION_ABSENT;
}

void deal_free(struct deal *deal)
{
    for (uint32_t i = 0; i < deal->items.count; i++)
        if (is_new(&deal->items.items[i])) item_free(&deal->items.items[i].item);
    free(deal->items.items);
    free(deal->variables.items);
    free(deal->npcs.items);
    free(deal->parties.items);
    free(deal->plots.items);
    free(deal->abroad.items);
    free(deal);
}

void deal_refuse(struct deal *deal, enum result result)
{
    if (deal->refusal == RESULT_OK) deal->refusal = result;
}

struct party *deal_party(struct deal *deal, struct player *player)
{
    for (uint32_t i = 0; i < deal->parties.count; i++)
        if (deal->parties.items[i].player == player) return &deal->parties.items[i];
    struct party *party = DEAL_PUSH(deal, &deal->parties, DEAL_ITEMS_MAX);
    *party = (struct party){.player = player};
    return party;
}

static struct item_change *find_item(const struct deal *deal, uint64_t id)
{
    for (uint32_t i = 0; i < deal->items.count; i++)
        if (deal->items.items[i].item.id == id) return &deal->items.items[i];
    return NULL;
}

static struct item_change *add_item(struct deal *deal, struct item_change change)
{
    bool reuses = deal->items.count == DEAL_ITEMS_MAX;
    struct item_change *added = DEAL_PUSH(deal, &deal->items, DEAL_ITEMS_MAX);
    if (reuses && is_new(added)) item_free(&added->item);
    *added = change;
    return added;
}

struct item_change *deal_item(struct deal *deal, const struct item *item, struct spot at)
{
    if (item->held) deal_refuse(deal, RESULT_BUSY);
    struct item_change *change = find_item(deal, item->id);
    return change ? change : add_item(deal, (struct item_change){*item, at, at});
}

void deal_create(struct deal *deal, const struct item *model, struct spot to)
{
    struct item item = {
        .type = model->type, .count = model->count, .decays_wall_ms = model->decays_wall_ms};
    item_set_extra(&item, model->extra, model->extra_size);
    add_item(deal, (struct item_change){.item = item, .to = to});
}

struct variable_change *deal_variable(struct deal *deal, struct variables *variables,
                                      const char *name)
{
    for (uint32_t i = 0; i < deal->variables.count; i++) {
        struct variable_change *change = &deal->variables.items[i];
        if (change->variables == variables && strcmp(change->name, name) == 0) return change;
    }
    struct variable_change *change = DEAL_PUSH(deal, &deal->variables, DEAL_VARIABLES_MAX);
    const struct value *value = variables_get(variables, name);
    if (variables_damaged(variables, name)) deal_refuse(deal, RESULT_DAMAGED);
    *change = (struct variable_change){.variables = variables, .before = *value, .after = *value};
    TEXT_COPY(change->name, name);
    return change;
}

struct npc_change *deal_npc(struct deal *deal)
{
    return memset(DEAL_PUSH(deal, &deal->npcs, DEAL_NPCS_MAX), 0, sizeof(struct npc_change));
}

/* 0 for one that is not in the bag. */
static uint32_t planned_count(const struct deal *deal, const struct item *item)
{
    if (item->container != CONTAINER_BAG) return 0;
    const struct item_change *change = find_item(deal, item->id);
    return change ? change->item.count : item->count;
}

static bool is_gift(const struct item_change *change, const struct player *player,
                    const struct item_type *type)
{
    return is_new(change) && change->to.holder == player && change->item.type == type;
}

uint64_t deal_count(const struct deal *deal, struct player *player, const struct item_type *type)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < player->inventory.items.count; i++) {
        const struct item *item = &player->inventory.items.items[i];
        if (item->type == type) count += planned_count(deal, item);
    }
    for (uint32_t i = 0; i < deal->items.count; i++)
        if (is_gift(&deal->items.items[i], player, type)) count += deal->items.items[i].item.count;
    return count;
}

static void top_up(struct item *stack, uint32_t *left)
{
    uint32_t added = MIN(*left, stack->type->stack_max - stack->count);
    stack->count += added;
    *left -= added;
}

void deal_give(struct deal *deal, struct player *player, const struct item *model)
{
    struct spot bag = spot_in(player, CONTAINER_BAG);
    uint32_t left = model->count, stack_max = model->type->stack_max;
    for (uint32_t i = 0; left > 0 && i < player->inventory.items.count; i++) {
        const struct item *item = &player->inventory.items.items[i];
        if (item->container == CONTAINER_BAG && !item->held && item_alike(item, model) &&
            planned_count(deal, item) < stack_max)
            top_up(&deal_item(deal, item, bag)->item, &left);
    }
    for (uint32_t i = 0; i < deal->items.count; i++) {
        struct item_change *change = &deal->items.items[i];
        if (is_gift(change, player, model->type) && item_alike(&change->item, model))
            top_up(&change->item, &left);
    }
    for (struct item stack = *model; left > 0 && deal->refusal == RESULT_OK; left -= stack.count) {
        stack.count = MIN(left, stack_max);
        deal_create(deal, &stack, bag);
    }
}

static void draw_down(struct item *stack, uint32_t *left)
{
    uint32_t taken = MIN(*left, stack->count);
    stack->count -= taken;
    *left -= taken;
}

static void take_from(struct deal *deal, struct player *player, const struct item *item,
                      const struct item_type *type, uint32_t *left)
{
    if (*left > 0 && item && item->type == type && !item->held && planned_count(deal, item) > 0)
        draw_down(&deal_item(deal, item, spot_in(player, CONTAINER_BAG))->item, left);
}

void deal_take(struct deal *deal, struct player *player, const struct item_type *type,
               uint32_t count, uint64_t first)
{
    const struct inventory *inventory = &player->inventory;
    if (deal_count(deal, player, type) < count) {
        deal_refuse(deal, RESULT_NOT_ENOUGH);
        return;
    }
    take_from(deal, player, inventory_find(inventory, first), type, &count);
    for (uint32_t i = 0; i < inventory->items.count; i++)
        take_from(deal, player, &inventory->items.items[i], type, &count);
    for (uint32_t i = 0; i < deal->items.count; i++)
        if (is_gift(&deal->items.items[i], player, type))
            draw_down(&deal->items.items[i].item, &count);
    if (count > 0) deal_refuse(deal, RESULT_BUSY);
}

int64_t deal_add_gold(struct deal *deal, struct player *player, enum container purse,
                      int64_t amount)
{
    deal_party(deal, player);
    struct value *value =
        &deal_variable(deal, inventory_purse(&player->inventory, purse), VARIABLE_GOLD)->after;
    int64_t gold = value->integer + amount;
    if (gold < 0 || gold > AMOUNT_MAX)
        deal_refuse(deal, gold < 0 ? RESULT_NOT_ENOUGH : RESULT_FULL);
    else if (amount != 0)
        *value = (struct value){.kind = VALUE_INTEGER, .integer = gold};
    return value->integer;
}

void deal_add_experience(struct deal *deal, struct player *player, int64_t amount)
{
    struct value *value = &deal_variable(deal, &player->inventory.purse, VARIABLE_REWARDS)->after;
    amount = MIN(amount, AMOUNT_MAX - value->integer);
    if (amount > 0)
        *value = (struct value){.kind = VALUE_INTEGER, .integer = value->integer + amount};
    deal_party(deal, player)->experience += (uint64_t)amount;
}
