#include "net/codec/play.h"

#include "net/codec/band.h"

static void read_item(struct reader *r, struct message *m)
{
    if (m->type == MESSAGE_TRADE_ITEM) m->item.theirs = read_flag(r);
    m->item.id = read_u64(r);
    m->item.count = read_u32(r);
    if (m->type == MESSAGE_ITEM) READ_TEXT(r, m->item.container);
    READ_TEXT(r, m->item.type);
    m->item.data_size = read_data(r, m->item.data, sizeof m->item.data);
}

static void write_item(struct writer *w, const struct message *m)
{
    if (m->type == MESSAGE_TRADE_ITEM) write_u8(w, m->item.theirs);
    write_u64(w, m->item.id);
    write_u32(w, m->item.count);
    if (m->type == MESSAGE_ITEM) write_text(w, m->item.container);
    write_text(w, m->item.type);
    write_sized(w, (struct span){m->item.data, m->item.data_size});
}

static void read_casting(struct reader *r, struct message *m)
{
    m->casting.caster = read_u64(r);
    m->casting.target = read_u64(r);
    m->casting.ticks = read_u32(r);
    READ_TEXT(r, m->casting.spell);
}

static void write_casting(struct writer *w, const struct message *m)
{
    write_u64(w, m->casting.caster);
    write_u64(w, m->casting.target);
    write_u32(w, m->casting.ticks);
    write_text(w, m->casting.spell);
}

static void read_hit(struct reader *r, struct message *m)
{
    m->hit.source = read_u64(r);
    m->hit.target = read_u64(r);
    m->hit.change = read_signed_varint(r);
    m->hit.health = read_u32(r);
    READ_TEXT(r, m->hit.spell);
}

static void write_hit(struct writer *w, const struct message *m)
{
    write_u64(w, m->hit.source);
    write_u64(w, m->hit.target);
    write_signed_varint(w, m->hit.change);
    write_u32(w, m->hit.health);
    write_text(w, m->hit.spell);
}

static void read_trade(struct reader *r, struct message *m)
{
    m->trade.state = read_u8_to(r, TRADE_ENDED);
    m->trade.result = read_u8(r);
    m->trade.partner = read_u64(r);
    m->trade.revision = read_u32(r);
    m->trade.accepted = read_flag(r);
    m->trade.they_accepted = read_flag(r);
    m->trade.gold = read_amount(r);
    m->trade.their_gold = read_amount(r);
    m->trade.item_count = read_u8_to(r, 2 * TRADE_ITEMS_MAX);
}

static void write_trade(struct writer *w, const struct message *m)
{
    write_u8(w, m->trade.state);
    write_u8(w, m->trade.result);
    write_u64(w, m->trade.partner);
    write_u32(w, m->trade.revision);
    write_u8(w, m->trade.accepted);
    write_u8(w, m->trade.they_accepted);
    write_u64(w, m->trade.gold);
    write_u64(w, m->trade.their_gold);
    write_u8(w, m->trade.item_count);
}

static void read_menu(struct reader *r, struct message *m)
{
    m->menu.id = read_u16(r);
    m->menu.speaker = read_u64(r);
    m->menu.choice_count = read_u8_to(r, MENU_CHOICES_MAX);
    READ_TEXT(r, m->menu.text);
}

static void write_menu(struct writer *w, const struct message *m)
{
    write_u16(w, m->menu.id);
    write_u64(w, m->menu.speaker);
    write_u8(w, m->menu.choice_count);
    write_text(w, m->menu.text);
}

static void read_heard(struct reader *r, struct message *m)
{
    m->heard.channel = read_u8(r);
    m->heard.speaker = read_u64(r);
    READ_LINE(r, m->heard.name);
    READ_LINE(r, m->heard.text);
}

static void write_heard(struct writer *w, const struct message *m)
{
    write_u8(w, m->heard.channel);
    write_u64(w, m->heard.speaker);
    write_text(w, m->heard.name);
    write_text(w, m->heard.text);
}

bool play_read(struct reader *r, struct message *m)
{
    switch (m->type) {
    case MESSAGE_ITEM:
    case MESSAGE_TRADE_ITEM: read_item(r, m); return true;
    case MESSAGE_ITEM_GONE: m->item_gone = read_u64(r); return true;
    case MESSAGE_EMOTED:
        m->emoted.entity = read_u64(r);
        m->emoted.emote = read_u16(r);
        return true;
    case MESSAGE_DOOR:
        m->door.tiles = read_rect(r);
        m->door.open = read_flag(r);
        READ_TEXT(r, m->door.name);
        return true;
    case MESSAGE_REGION: READ_TEXT(r, m->region); return true;
    case MESSAGE_LIGHT:
        m->light.level = read_u8(r);
        m->light.minute = read_u16(r);
        m->light.minute_ms = read_u32(r);
        return true;
    case MESSAGE_CASTING: read_casting(r, m); return true;
    case MESSAGE_CAST_ENDED:
        m->cast_ended.caster = read_u64(r);
        m->cast_ended.result = read_u8(r);
        m->cast_ended.flight_ticks = read_u32(r);
        return true;
    case MESSAGE_HIT: read_hit(r, m); return true;
    case MESSAGE_PROGRESS:
        m->progress.level = read_u16(r);
        m->progress.experience = read_amount(r);
        m->progress.next_experience = read_amount(r);
        return true;
    case MESSAGE_GOLD:
        m->gold.amount = read_amount(r);
        READ_TEXT(r, m->gold.container);
        return true;
    case MESSAGE_BANK:
        m->bank.open = read_flag(r);
        m->bank.slots = read_u16(r);
        return true;
    case MESSAGE_TRADE: read_trade(r, m); return true;
    case MESSAGE_MENU: read_menu(r, m); return true;
    case MESSAGE_CHOICE: READ_TEXT(r, m->choice); return true;
    case MESSAGE_NOTICE: READ_TEXT(r, m->notice); return true;
    case MESSAGE_GAME: read_game(r, &m->game); return true;
    case MESSAGE_HEARD: read_heard(r, m); return true;
    default: return band_message_read(r, m);
    }
}

void play_write(struct writer *w, const struct message *m)
{
    switch (m->type) {
    case MESSAGE_ITEM:
    case MESSAGE_TRADE_ITEM: write_item(w, m); return;
    case MESSAGE_ITEM_GONE: write_u64(w, m->item_gone); return;
    case MESSAGE_EMOTED:
        write_u64(w, m->emoted.entity);
        write_u16(w, m->emoted.emote);
        return;
    case MESSAGE_DOOR:
        write_rect(w, m->door.tiles);
        write_u8(w, m->door.open);
        write_text(w, m->door.name);
        return;
    case MESSAGE_REGION: write_text(w, m->region); return;
    case MESSAGE_LIGHT:
        write_u8(w, m->light.level);
        write_u16(w, m->light.minute);
        write_u32(w, m->light.minute_ms);
        return;
    case MESSAGE_CASTING: write_casting(w, m); return;
    case MESSAGE_CAST_ENDED:
        write_u64(w, m->cast_ended.caster);
        write_u8(w, m->cast_ended.result);
        write_u32(w, m->cast_ended.flight_ticks);
        return;
    case MESSAGE_HIT: write_hit(w, m); return;
    case MESSAGE_PROGRESS:
        write_u16(w, m->progress.level);
        write_u64(w, m->progress.experience);
        write_u64(w, m->progress.next_experience);
        return;
    case MESSAGE_GOLD:
        write_u64(w, m->gold.amount);
        write_text(w, m->gold.container);
        return;
    case MESSAGE_BANK:
        write_u8(w, m->bank.open);
        write_u16(w, m->bank.slots);
        return;
    case MESSAGE_TRADE: write_trade(w, m); return;
    case MESSAGE_MENU: write_menu(w, m); return;
    case MESSAGE_CHOICE: write_text(w, m->choice); return;
    case MESSAGE_NOTICE: write_text(w, m->notice); return;
    case MESSAGE_GAME: write_game(w, &m->game); return;
    case MESSAGE_HEARD: write_heard(w, m); return;
    default: band_message_write(w, m);
    }
}
