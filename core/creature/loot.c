#include "core/creature/loot.h"

#include "core/state.h"
#include "core/zone/errand.h"

int64_t loot_decays_wall_ms(const struct realm *realm)
{
    return realm->world->loot_s ? realm->now.wall_ms + (int64_t)realm->world->loot_s * 1000 : 0;
}

/* Whatever could refuse the gold would refuse the rest of the loot with it. */
static void pay(struct deal *deal, struct player *killer, int64_t gold)
{
    if (variables_damaged(&killer->inventory.purse, VARIABLE_GOLD) || !player_may_linger(killer))
        return;
    int64_t room = AMOUNT_MAX - inventory_gold(&killer->inventory, CONTAINER_BAG);
    deal_add_gold(deal, killer, CONTAINER_BAG, MIN(gold, room));
}

void loot_draw(struct realm *realm, struct creature *creature, struct deal *deal)
{
    deal->upkeep = true;
    if (!creature->loot_owed) return;
    creature->loot_owed = false;

    struct instance *instance = creature->unit.instance;
    struct player *killer = player_of(grid_find(&instance->grid, creature->killer));
    struct position at = creature->unit.entity.at;
    struct spot spot = {.sector = ground_open(realm, instance, position_sector(at)), .at = at};
    int64_t gold = 0;
    const struct loot_table *table = creature->type->loot;
    for (const struct loot_entry *entry = table->entries;
         entry < table->entries + table->entry_count; entry++) {
        if (random_below(&instance->random, CHANCE_ONE) >= entry->chance) continue;
        struct item item = {.type = entry->type,
                            .count = roll_draw(entry->count, &instance->random),
                            .decays_wall_ms = loot_decays_wall_ms(realm)};
        if (!entry->type)
            gold += item.count;
        else if (ground_has_room_for_loot(realm, spot.sector, deal->items.count + 1))
            deal_create(deal, &item, spot);
        else
            realm->stats.sectors_full++;
    }
    if (gold > 0 && killer) pay(deal, killer, gold);
    if (gold > 0 && !killer) deal->bounty = (struct bounty){creature->killer, gold};
}

void loot_send(struct realm *realm, const struct instance *instance, struct bounty bounty)
{
    struct entity *killer = instance->zone ? grid_find(&instance->grid, bounty.player) : NULL;
    if (killer && bounty.gold > 0)
        errand_pursue(realm, killer,
                      (struct errand){.kind = ERRAND_REWARD, .reward.gold = bounty.gold},
                      (struct span){0});
}

void loot_pay(struct realm *realm, struct player *killer, int64_t gold)
{
    struct deal *deal = deal_new(killer->unit.instance);
    deal->upkeep = true;
    pay(deal, killer, gold);
    deal_submit(realm, deal);
}
