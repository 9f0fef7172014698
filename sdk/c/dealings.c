/* Menus and trades. Each comes as several messages, which the stream may deliver apart, so it is
 * gathered in a draft and shown only once it is whole. */
#include "sdk/c/state.h"

struct wr_dealings {
    bool menu_open, trade_open;
    uint8_t choices_due, items_due;
    uint8_t trade_result;
    struct wr_menu menu, menu_draft;
    struct wr_trade trade, trade_draft;
};

static void show_menu_if_whole(struct wr_client *client)
{
    struct wr_dealings *dealings = client->dealings;
    if (dealings->choices_due > 0) return;
    dealings->menu = dealings->menu_draft;
    dealings->menu_open = true;
    RAISE(client, .type = WR_EVENT_MENU, .menu = &dealings->menu);
}

static const char *on_menu(struct wr_client *client, const struct message *m)
{
    struct wr_dealings *dealings = client->dealings;
    if (dealings->choices_due > 0) return "a menu that lacks choices";
    dealings->menu_draft = (struct wr_menu){.id = m->menu.id, .speaker = m->menu.speaker};
    TEXT_COPY(dealings->menu_draft.text, m->menu.text);
    dealings->choices_due = m->menu.choice_count;
    show_menu_if_whole(client);
    return NULL;
}

static const char *on_choice(struct wr_client *client, const char *choice)
{
    struct wr_dealings *dealings = client->dealings;
    if (dealings->choices_due == 0) return "a choice outside a menu";
    struct wr_menu *menu = &dealings->menu_draft;
    TEXT_COPY(menu->choices[menu->choice_count], choice);
    menu->choice_count++;
    dealings->choices_due--;
    show_menu_if_whole(client);
    return NULL;
}

static void show_trade_if_whole(struct wr_client *client)
{
    struct wr_dealings *dealings = client->dealings;
    if (dealings->items_due > 0) return;
    dealings->trade = dealings->trade_draft;
    dealings->trade_open = dealings->trade.state == WR_TRADE_OPEN;
    RAISE(client, .type = WR_EVENT_TRADE, .result = dealings->trade_result,
          .trade = &dealings->trade);
}

static const char *on_trade(struct wr_client *client, const struct message *m)
{
    struct wr_dealings *dealings = client->dealings;
    if (dealings->items_due > 0) return "a trade that lacks items";
    dealings->trade_draft = (struct wr_trade){
        .state = m->trade.state,
        .partner = m->trade.partner,
        .revision = m->trade.revision,
        .mine = {.accepted = m->trade.accepted, .gold = m->trade.gold},
        .theirs = {.accepted = m->trade.they_accepted, .gold = m->trade.their_gold},
    };
    dealings->trade_result = m->trade.result;
    dealings->items_due = m->trade.item_count;
    show_trade_if_whole(client);
    return NULL;
}

static const char *on_trade_item(struct wr_client *client, const struct message *m)
{
    struct wr_dealings *dealings = client->dealings;
    if (dealings->items_due == 0) return "an item outside a trade";
    struct wr_trade *trade = &dealings->trade_draft;
    struct wr_offer *offer = m->item.theirs ? &trade->theirs : &trade->mine;
    if (offer->item_count == WR_TRADE_ITEMS_MAX) return "too many items in an offer";
    offer->items[offer->item_count++] = wr_item_from(m);
    dealings->items_due--;
    show_trade_if_whole(client);
    return NULL;
}

const char *wr_dealings_handle(struct wr_client *client, const struct message *message)
{
    if (!client->dealings) client->dealings = NEW(struct wr_dealings);
    switch (message->type) {
    case MESSAGE_MENU: return on_menu(client, message);
    case MESSAGE_CHOICE: return on_choice(client, message->choice);
    case MESSAGE_TRADE: return on_trade(client, message);
    case MESSAGE_TRADE_ITEM: return on_trade_item(client, message);
    default: return NULL;
    }
}

void wr_dealings_end(struct wr_client *client)
{
    struct wr_dealings *dealings = client->dealings;
    if (!dealings) return;
    dealings->menu_open = dealings->trade_open = false;
    dealings->choices_due = dealings->items_due = 0;
}

void wr_dealings_close_menu(struct wr_client *client, uint16_t id)
{
    if (client->dealings && client->dealings->menu.id == id) client->dealings->menu_open = false;
}

const struct wr_menu *wr_client_menu(const struct wr_client *client)
{
    return client->dealings && client->dealings->menu_open ? &client->dealings->menu : NULL;
}

const struct wr_trade *wr_client_trade(const struct wr_client *client)
{
    return client->dealings && client->dealings->trade_open ? &client->dealings->trade : NULL;
}
