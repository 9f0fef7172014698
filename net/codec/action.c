#include "net/codec/action.h"

#include "net/codec/band.h"

static void read_offer(struct reader *r, struct request *request)
{
    request->offer.gold = read_amount(r);
    request->offer.count = read_u8_to(r, TRADE_ITEMS_MAX);
    for (uint8_t i = 0; i < request->offer.count; i++) request->offer.items[i] = read_u64(r);
}

static void write_offer(struct writer *w, const struct request *request)
{
    write_u64(w, request->offer.gold);
    write_u8(w, request->offer.count);
    for (uint8_t i = 0; i < request->offer.count; i++) write_u64(w, request->offer.items[i]);
}

static void read_chat(struct reader *r, struct request *request)
{
    request->chat.channel = read_u8_to(r, CHANNEL_GLOBAL);
    READ_LINE(r, request->chat.to);
    READ_LINE(r, request->chat.text);
    read_require(r, request->chat.text[0] != '\0');
    read_require(r, request->chat.channel == CHANNEL_WHISPER || request->chat.to[0] == '\0');
}

static void write_chat(struct writer *w, const struct request *request)
{
    write_u8(w, request->chat.channel);
    write_text(w, request->chat.to);
    write_text(w, request->chat.text);
}

void action_read(struct reader *r, struct request *request)
{
    switch (request->type) {
    case REQUEST_RESET_MAP: READ_LINE(r, request->map); return;
    case REQUEST_DROP:
    case REQUEST_PICK_UP: request->item = read_u64(r); return;
    case REQUEST_CAST:
        request->cast.target = read_u64(r);
        READ_LINE(r, request->cast.spell);
        return;
    case REQUEST_INTERACT:
    case REQUEST_TRADE_OPEN: request->target = read_u64(r); return;
    case REQUEST_CHOOSE:
        request->choose.menu = read_u16(r);
        request->choose.choice = read_u8(r);
        return;
    case REQUEST_USE:
        request->use.item = read_u64(r);
        request->use.target = read_u64(r);
        return;
    case REQUEST_MOVE_ITEM:
        request->move_item.item = read_u64(r);
        READ_LINE(r, request->move_item.container);
        return;
    case REQUEST_SPLIT:
        request->split.item = read_u64(r);
        request->split.count = read_u32(r);
        return;
    case REQUEST_MERGE:
        request->merge.item = read_u64(r);
        request->merge.into = read_u64(r);
        return;
    case REQUEST_MOVE_GOLD:
        request->move_gold.amount = read_amount(r);
        READ_LINE(r, request->move_gold.container);
        return;
    case REQUEST_TRADE_OFFER: read_offer(r, request); return;
    case REQUEST_TRADE_ACCEPT: request->revision = read_u32(r); return;
    case REQUEST_GAME: read_game(r, &request->game); return;
    case REQUEST_CHAT: read_chat(r, request); return;
    case REQUEST_REVIVE:
    case REQUEST_TRADE_CANCEL: return;
    default: band_request_read(r, request);
    }
}

void action_write(struct writer *w, const struct request *request)
{
    switch (request->type) {
    case REQUEST_RESET_MAP: write_text(w, request->map); return;
    case REQUEST_DROP:
    case REQUEST_PICK_UP: write_u64(w, request->item); return;
    case REQUEST_CAST:
        write_u64(w, request->cast.target);
        write_text(w, request->cast.spell);
        return;
    case REQUEST_INTERACT:
    case REQUEST_TRADE_OPEN: write_u64(w, request->target); return;
    case REQUEST_CHOOSE:
        write_u16(w, request->choose.menu);
        write_u8(w, request->choose.choice);
        return;
    case REQUEST_USE:
        write_u64(w, request->use.item);
        write_u64(w, request->use.target);
        return;
    case REQUEST_MOVE_ITEM:
        write_u64(w, request->move_item.item);
        write_text(w, request->move_item.container);
        return;
    case REQUEST_SPLIT:
        write_u64(w, request->split.item);
        write_u32(w, request->split.count);
        return;
    case REQUEST_MERGE:
        write_u64(w, request->merge.item);
        write_u64(w, request->merge.into);
        return;
    case REQUEST_MOVE_GOLD:
        write_u64(w, request->move_gold.amount);
        write_text(w, request->move_gold.container);
        return;
    case REQUEST_TRADE_OFFER: write_offer(w, request); return;
    case REQUEST_TRADE_ACCEPT: write_u32(w, request->revision); return;
    case REQUEST_GAME: write_game(w, &request->game); return;
    case REQUEST_CHAT: write_chat(w, request); return;
    case REQUEST_REVIVE:
    case REQUEST_TRADE_CANCEL: return;
    default: band_request_write(w, request);
    }
}
