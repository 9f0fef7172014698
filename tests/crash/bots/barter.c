/* A trade between two bots. It is planned whole, as one move, and each then plays its side. */
#include "core/base/check.h"
#include "tests/crash/bots/bot.h"

enum { BOTH_OFFERED = 2 }; /* The revision. */

static void plan_goods(struct move *move, struct bot *giver, const struct bot *taker)
{
    static const enum holding_kind kinds[] = {HOLDING_RELIC, HOLDING_RELIC, HOLDING_STACK};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct entry *item = errands_pick(giver, bot_container(giver, "bag"), kinds[i]);
        if (item && random_below(&giver->troupe->random, 2))
            move_change(move, item, bot_container(taker, "bag"), item->holding.count);
    }
}

void barter_begin(struct bot *bot, struct bot *partner)
{
    struct troupe *troupe = bot->troupe;
    struct entry *payer = errands_pick(bot, bot_purse(bot, "bag"), HOLDING_PURSE);
    struct entry *payee = errands_pick(bot, bot_purse(partner, "bag"), HOLDING_PURSE);
    if (!payer || !payee || payer->holding.count == 0) return;

    uint64_t price = 1 + random_below(&troupe->random, (uint32_t)payer->holding.count);
    struct move *move = ledger_open(&troupe->ledger, MOVE_TRADE);
    move_change(move, payer, payer->holding.place, payer->holding.count - price);
    move_change(move, payee, payee->holding.place, payee->holding.count + price);
    plan_goods(move, bot, partner);
    plan_goods(move, partner, bot);
    bot->partner = partner;
    partner->partner = bot;
    bot->trade = partner->trade = move;
    wr_trade_open(bot->client, partner->character);
}

static void offer(struct bot *bot)
{
    const struct move *move = bot->trade;
    uint64_t items[MOVE_CHANGES_MAX], gold = 0;
    size_t count = 0;
    for (const struct change *each = move->changes; each < move->changes + move->change_count;
         each++) {
        if (each->before.place.owner != bot->character) continue;
        if (each->before.id != bot->character)
            items[count++] = each->before.id;
        else if (each->before.count > each->after.count)
            gold = each->before.count - each->after.count;
    }
    bot->offered = wr_trade_offer(bot->client, gold, items, count) >= 0;
}

void barter_end(struct bot *bot, enum wr_result result)
{
    struct move *move = bot->trade;
    if (move) {
        bot->trade = NULL;
        if (bot->partner->trade == move) bot->partner->trade = NULL;
        bot_settle(bot, move, result);
    }
    bot->partner = NULL;
    bot->offered = bot->accepted = false;
}

void barter_see(struct bot *bot, const struct wr_event *event)
{
    const struct wr_trade *trade = event->trade;
    /* One that has logged in again may yet hear from its last partner. */
    if (!bot->partner || trade->partner != bot->partner->character) return;
    if (trade->state == WR_TRADE_ENDED) barter_end(bot, event->result);
    if (!bot->trade) return;
    if (trade->state == WR_TRADE_INVITED) {
        wr_trade_open(bot->client, trade->partner);
    } else if (!bot->offered) {
        offer(bot);
    } else if (trade->revision == BOTH_OFFERED && !bot->accepted) {
        bot->accepted = wr_trade_accept(bot->client, trade->revision) >= 0;
        bot->trade->acceptances += bot->accepted;
        bot->trade->sent = bot->trade->acceptances == 2;
    }
}
