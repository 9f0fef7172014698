#include "core/admin/proceeding.h"
#include "core/item/deal.h"

struct deal *grant_plan(const struct proceeding *proceeding, struct player *player)
{
    struct deal *deal = deal_new(player->unit.instance);
    deal_give(deal, player,
              &(struct item){.type = proceeding->item_type, .count = proceeding->decree->amount});
    return deal;
}

void grant_note(struct decree *decree, const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->items.count; i++) {
        const struct item *item = &deal->items.items[i].item;
        struct stack *stack = &decree->stacks[decree->stack_count++];
        *stack = (struct stack){.id = item->id, .count = item->count};
        TEXT_COPY(stack->type, item->type->label);
    }
}

void grant_refuse_full(struct realm *realm, struct proceeding *proceeding)
{
    const struct item_type *type = proceeding->item_type;
    decree_answer(realm, proceeding, RESULT_FULL,
                  "the bag has no room for %u of \"%s\": it has %u slots, and a stack holds %u",
                  proceeding->decree->amount, type->label, realm->world->bag_slots,
                  type->stack_max);
}
