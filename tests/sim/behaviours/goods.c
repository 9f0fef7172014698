/* Handling one's own items and gold, and those on the ground. */
#include "tests/sim/behaviour.h"

static bool is_item(const struct wr_entity *entity)
{
    return entity->kind == WR_ENTITY_ITEM;
}

static bool is_anything(const struct wr_entity *entity)
{
    (void)entity;
    return true;
}

enum progress goods_drop(struct client *client)
{
    const struct wr_item *item = behaviour_item(client, "bag");
    if (!item) return CANNOT;
    ACT(client, drops, wr_drop, item->id);
    return DONE;
}

enum progress goods_pick_up(struct client *client)
{
    const struct wr_entity *item = behaviour_target(client, is_item);
    if (!item) return CANNOT;
    if (!behaviour_reach(client, item)) return GOES_ON;
    ACT(client, pick_ups, wr_pick_up, item->id);
    return DONE;
}

enum progress goods_split(struct client *client)
{
    const struct wr_item *item = behaviour_item(client, NULL);
    if (!item || item->count < 2) return CANNOT;
    ACT(client, splits, wr_split, item->id, 1 + draw(item->count));
    return DONE;
}

enum progress goods_merge(struct client *client)
{
    size_t count;
    const struct wr_item *items = wr_client_items(client->sdk, &count);
    const struct wr_item *item = behaviour_item(client, NULL);
    for (size_t i = 0; i < count; i++) {
        if (&items[i] == item || strcmp(items[i].type, item->type) != 0) continue;
        ACT(client, merges, wr_merge, item->id, items[i].id);
        return DONE;
    }
    return CANNOT;
}

enum progress goods_equip(struct client *client)
{
    const struct wr_item *item = behaviour_item(client, NULL);
    if (!item || !world_item_type(sim.world, item->type)->slot[0]) return CANNOT;
    if (strcmp(item->container, "equipment") == 0)
        ACT(client, NONE, wr_move_item, item->id, "bag");
    else
        ACT(client, equips, wr_move_item, item->id, "equipment");
    return DONE;
}

enum progress goods_use(struct client *client)
{
    const struct wr_item *item = behaviour_item(client, "bag");
    if (!item) return CANNOT;
    const struct wr_entity *target = one_in(4) ? behaviour_pick(client, is_anything) : NULL;
    if (!target && one_in(4)) target = client_self(client);
    ACT(client, uses, wr_use, item->id, target ? target->id : 0);
    return DONE;
}

enum progress goods_bank(struct client *client)
{
    if (!wr_client_bank(client->sdk) || one_in(2)) return CANNOT;
    bool deposits = one_in(2);
    const char *from = deposits ? "bag" : "bank", *to = deposits ? "bank" : "bag";
    const struct wr_item *item = behaviour_item(client, from);
    uint64_t gold = wr_client_gold(client->sdk, from);
    if (item && one_in(2))
        ACT(client, bank_moves, wr_move_item, item->id, to);
    else
        ACT(client, gold_moves, wr_move_gold, 1 + draw(MIN(gold, 100) + 1), to);
    return DONE;
}

/* Many requests at once about one item, which may be another player's. Most must be refused. */
enum progress goods_fumble(struct client *client)
{
    static const char *const containers[] = {"bag", "bank", "equipment"};
    const struct client *owner = one_in(4) ? &clients[draw(sim.options->clients)] : client;
    const struct wr_item *item = behaviour_item(owner, NULL);
    const struct wr_item *other = behaviour_item(client, NULL);
    if (!item || !other) return CANNOT;
    for (uint32_t left = draw_scale(16); left > 0; left--) {
        switch (draw(6)) {
        case 0: ACT(client, drops, wr_drop, item->id); break;
        case 1: ACT(client, pick_ups, wr_pick_up, item->id); break;
        case 2: ACT(client, splits, wr_split, item->id, draw(3)); break;
        case 3: ACT(client, merges, wr_merge, item->id, other->id); break;
        case 4: ACT(client, gold_moves, wr_move_gold, 1, containers[draw(3)]); break;
        default: ACT(client, NONE, wr_move_item, item->id, containers[draw(3)]);
        }
    }
    return DONE;
}
