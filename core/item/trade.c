#include "core/item/trade.h"

#include "core/item/deal.h"
#include "core/item/handling.h"
#include "core/state.h"

struct offer {
    struct player *player;
    int64_t gold;
    uint8_t count;
    struct {
        uint64_t id, version; /* What the other side was shown is exactly what it gets. */
    } items[TRADE_ITEMS_MAX];
    bool accepted;
};

struct trade {
    struct offer sides[2];
    uint32_t revision;
    bool storing;
};

static struct offer *offer_of(const struct player *player)
{
    return &player->trade->sides[player->trade->sides[1].player == player];
}

/* NULL if it has changed since it was offered. */
static const struct item *offered(const struct offer *offer, uint32_t index)
{
    const struct item *item = inventory_find(&offer->player->inventory, offer->items[index].id);
    return item && item->version == offer->items[index].version ? item : NULL;
}

static bool is_intact(const struct trade *trade)
{
    for (const struct offer *offer = trade->sides; offer < trade->sides + 2; offer++)
        for (uint32_t i = 0; i < offer->count; i++)
            if (!offered(offer, i)) return false;
    return true;
}

void trade_free(struct player *player)
{
    struct trade *trade = player->trade;
    if (!trade) return;
    trade->sides[0].player->trade = trade->sides[1].player->trade = NULL;
    free(trade);
}

static void end(struct realm *realm, struct trade *trade, enum result result)
{
    for (int side = 0; side < 2; side++)
        player_send(
            realm, trade->sides[side].player,
            &(struct message){.type = MESSAGE_TRADE,
                              .trade = {.state = TRADE_ENDED,
                                        .result = (uint8_t)result,
                                        .partner = trade->sides[!side].player->unit.entity.id,
                                        .revision = trade->revision}});
    realm->stats.trades += result == RESULT_OK;
    trade_free(trade->sides[0].player);
}

static void show_items(struct realm *realm, const struct player *to, const struct offer *offer)
{
    for (uint32_t i = 0; i < offer->count; i++) {
        struct message message = handling_describe(offered(offer, i));
        message.type = MESSAGE_TRADE_ITEM;
        message.item.theirs = offer->player != to;
        player_send(realm, to, &message);
    }
}

/* Ends a trade that is no longer what was offered. */
static void show(struct realm *realm, struct trade *trade)
{
    if (!is_intact(trade)) {
        end(realm, trade, RESULT_CHANGED);
        return;
    }
    for (int side = 0; side < 2; side++) {
        const struct offer *own = &trade->sides[side], *other = &trade->sides[!side];
        player_send(
            realm, own->player,
            &(struct message){.type = MESSAGE_TRADE,
                              .trade = {.state = TRADE_OPEN,
                                        .partner = other->player->unit.entity.id,
                                        .revision = trade->revision,
                                        .accepted = own->accepted,
                                        .they_accepted = other->accepted,
                                        .gold = (uint64_t)own->gold,
                                        .their_gold = (uint64_t)other->gold,
                                        .item_count = (uint8_t)(own->count + other->count)}});
        show_items(realm, own->player, own);
        show_items(realm, own->player, other);
    }
}

static bool are_near(const struct realm *realm, const struct player *a, const struct player *b)
{
    return position_within(a->unit.entity.at, b->unit.entity.at, realm->world->reach_units);
}

enum result trade_open(struct realm *realm, struct player *player, const struct request *request)
{
    uint64_t id = player->unit.entity.id;
    struct player *partner = player_of(grid_find(&player->unit.instance->grid, request->target));
    if (!partner || partner == player || unit_dead(&partner->unit)) return RESULT_NOT_FOUND;
    if (!are_near(realm, player, partner)) return RESULT_TOO_FAR;
    if (player->trade || partner->trade) return RESULT_BUSY;

    if (partner->invited != id) {
        player->invited = request->target;
        player_send(realm, partner,
                    &(struct message){.type = MESSAGE_TRADE,
                                      .trade = {.state = TRADE_INVITED, .partner = id}});
        return RESULT_OK;
    }
    struct trade *trade = NEW(struct trade);
    trade->sides[0].player = partner;
    trade->sides[1].player = player;
    player->trade = partner->trade = trade;
    player->invited = partner->invited = 0;
    show(realm, trade);
    return RESULT_OK;
}

static enum result check_open(const struct player *player)
{
    if (!player->trade) return RESULT_NOT_FOUND;
    return player->trade->storing ? RESULT_BUSY : RESULT_OK;
}

enum result trade_offer(struct realm *realm, struct player *player, const struct request *request)
{
    enum result result = check_open(player);
    if (result != RESULT_OK) return result;
    struct offer offer = {.player = player, .count = request->offer.count};
    for (uint32_t i = 0; i < offer.count; i++) {
        const struct item *item = inventory_find(&player->inventory, request->offer.items[i]);
        if (!item || item->container != CONTAINER_BAG) return RESULT_NOT_FOUND;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (offer.items[earlier].id == item->id) return RESULT_NOT_FOUND;
        offer.items[i].id = item->id;
        offer.items[i].version = item->version;
    }
    if (request->offer.gold > (uint64_t)inventory_gold(&player->inventory, CONTAINER_BAG))
        return RESULT_NOT_ENOUGH;
    offer.gold = (int64_t)request->offer.gold;

    struct trade *trade = player->trade;
    *offer_of(player) = offer;
    trade->sides[0].accepted = trade->sides[1].accepted = false;
    trade->revision++;
    show(realm, trade);
    return RESULT_OK;
}

static void stored(struct realm *realm, struct deal *deal, enum result result)
{
    end(realm, deal->owner, result);
}

static enum result exchange(struct realm *realm, struct trade *trade)
{
    const struct offer *sides = trade->sides;
    if (!is_intact(trade)) return RESULT_CHANGED;
    if (!are_near(realm, sides[0].player, sides[1].player)) return RESULT_TOO_FAR;

    struct deal *deal = deal_new(sides[0].player->unit.instance);
    deal->done = stored;
    deal->owner = trade;
    for (int side = 0; side < 2; side++) {
        const struct offer *offer = &sides[side];
        deal_add_gold(deal, offer->player, CONTAINER_BAG, -offer->gold);
        for (uint32_t i = 0; i < offer->count; i++)
            deal_item(deal, offered(offer, i), spot_in(offer->player, CONTAINER_BAG))->to.holder =
                sides[!side].player;
    }
    for (int side = 0; side < 2; side++)
        deal_add_gold(deal, sides[side].player, CONTAINER_BAG, sides[!side].gold);
    return deal_submit(realm, deal);
}

enum result trade_accept(struct realm *realm, struct player *player, const struct request *request)
{
    struct trade *trade = player->trade;
    enum result result = check_open(player);
    if (result != RESULT_OK) return result;
    if (request->revision != trade->revision) return RESULT_CHANGED;
    if (offer_of(player)->accepted) return RESULT_OK;

    offer_of(player)->accepted = true;
    if (!trade->sides[0].accepted || !trade->sides[1].accepted) {
        show(realm, trade);
        return RESULT_OK;
    }
    result = exchange(realm, trade);
    trade->storing = result == RESULT_PENDING;
    if (!trade->storing) end(realm, trade, result);
    return RESULT_OK;
}

enum result trade_cancel(struct realm *realm, struct player *player, const struct request *request)
{
    (void)request;
    enum result result = check_open(player);
    trade_abandon(realm, player);
    return result;
}

void trade_abandon(struct realm *realm, struct player *player)
{
    player->invited = 0;
    if (check_open(player) == RESULT_OK) end(realm, player->trade, RESULT_CANCELLED);
}
