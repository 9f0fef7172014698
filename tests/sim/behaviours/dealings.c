/* Talking to creatures and scripts, and trading with other players. */
#include <stdio.h>

#include "tests/sim/behaviour.h"

enum { OFFER_ITEMS_MAX = 3, OFFER_GOLD_MAX = 30 };

static bool is_creature(const struct wr_entity *entity)
{
    return entity->kind == WR_ENTITY_CREATURE;
}

static bool is_peaceful(const struct wr_entity *entity)
{
    return is_creature(entity) && entity->health_max == 0;
}

static bool is_player(const struct wr_entity *entity)
{
    return entity->kind == WR_ENTITY_PLAYER;
}

enum progress dealings_visit(struct client *client)
{
    bool anyone = client->steps > 0 || one_in(5);
    const struct wr_entity *host = behaviour_target(client, anyone ? is_creature : is_peaceful);
    if (!host) return CANNOT;
    if (!behaviour_reach(client, host)) return GOES_ON;
    STEER(client, wr_stop);
    ACT(client, NONE, wr_interact, host->id);
    return DONE;
}

enum progress dealings_choose(struct client *client)
{
    const struct wr_menu *menu = wr_client_menu(client->sdk);
    if (!menu) return CANNOT;
    uint64_t speaker = menu->speaker;
    uint8_t choice = one_in(10) ? WR_CHOICE_CLOSE : (uint8_t)draw(menu->choice_count);
    ACT(client, menu_choices, wr_choose, menu->id, choice);
    if (speaker && one_in(2)) ACT(client, NONE, wr_interact, speaker);
    return DONE;
}

/* What a script expects in a message is unknown, so it gets a small number or nothing. */
enum progress dealings_message(struct client *client)
{
    const struct playground *playground = sim.playground;
    if (playground->messages.count == 0) return CANNOT;
    char text[8] = "";
    if (one_in(2)) snprintf(text, sizeof text, "%u", draw(10));
    const char *kind = playground->messages.items[draw(playground->messages.count)];
    ACT(client, game_messages, wr_game, kind, text, strlen(text));
    return DONE;
}

enum progress dealings_invite(struct client *client)
{
    const struct wr_entity *partner = behaviour_target(client, is_player);
    if (!partner || wr_client_trade(client->sdk)) return CANNOT;
    if (!behaviour_reach(client, partner)) return GOES_ON;
    STEER(client, wr_stop);
    ACT(client, NONE, wr_trade_open, partner->id);
    return DONE;
}

static void offer(struct client *client)
{
    uint64_t items[OFFER_ITEMS_MAX], gold = wr_client_gold(client->sdk, "bag");
    size_t count = 0;
    for (uint32_t left = draw(OFFER_ITEMS_MAX + 1); left > 0; left--) {
        const struct wr_item *item = behaviour_item(client, "bag");
        if (item && (count == 0 || items[count - 1] != item->id)) items[count++] = item->id;
    }
    ACT(client, NONE, wr_trade_offer, draw(MIN(gold, OFFER_GOLD_MAX) + 1), items, count);
}

/* It often breaks off to do something else, and so may spend what it has offered. */
enum progress dealings_trade(struct client *client)
{
    const struct wr_trade *trade = wr_client_trade(client->sdk);
    if (!trade) {
        if (!client->inviter) return CANNOT;
        STEER(client, wr_stop);
        ACT(client, NONE, wr_trade_open, client->inviter);
        client->inviter = 0;
        return DONE;
    }
    bool has_offered = trade->mine.gold > 0 || trade->mine.item_count > 0;
    if (one_in(40))
        ACT(client, NONE, wr_trade_cancel);
    else if (!has_offered && !one_in(3))
        offer(client);
    else if (!trade->mine.accepted)
        ACT(client, NONE, wr_trade_accept, trade->revision);
    return one_in(5) ? DONE : GOES_ON;
}
