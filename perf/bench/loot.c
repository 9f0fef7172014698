#include "perf/bench/loot.h"

#include "perf/bench/swarm.h"

/* NULL if all are on the move. */
static struct loot_entry *next_at_rest(struct ledger *ledger)
{
    for (uint32_t tried = 0; tried < ledger->count; tried++) {
        struct loot_entry *entry = &ledger->entries[ledger->next++ % ledger->count];
        if (!entry->moving) return entry;
    }
    return NULL;
}

void loot_move(struct bot *bot, uint64_t due_us)
{
    struct swarm *swarm = bot->swarm;
    struct loot_entry *entry = next_at_rest(bot->ledger);
    int sequence = WR_ERROR_STATE;
    if (entry) sequence = (entry->on_ground ? wr_pick_up : wr_drop)(bot->link.client, entry->id);
    if (sequence < 0) {
        swarm->tally.moves_refused += window_contains(swarm->moves_window, due_us);
        return;
    }
    entry->moving = true;
    entry->sequence = (uint16_t)sequence;
    entry->due_us = due_us;
    swarm->moves_pending++;
}

static void settle(struct swarm *swarm, struct loot_entry *entry, bool confirmed)
{
    entry->moving = false;
    entry->on_ground ^= confirmed;
    swarm->moves_pending--;
    if (!window_contains(swarm->moves_window, entry->due_us)) return;
    if (confirmed)
        histogram_add(&swarm->tally.confirm_us, wr_now_us() - entry->due_us);
    else
        swarm->tally.moves_refused++;
}

void loot_see(struct bot *bot, const struct wr_event *event)
{
    struct ledger *ledger = bot->ledger;
    /* The first to be announced are the starting items. */
    if (event->type == WR_EVENT_ITEM && ledger->count < LOOT_ITEMS)
        ledger->entries[ledger->count++].id = event->item->id;
    if (event->type != WR_EVENT_OUTCOME) return;
    for (uint32_t i = 0; i < ledger->count; i++) {
        struct loot_entry *entry = &ledger->entries[i];
        if (entry->moving && entry->sequence == event->sequence)
            settle(bot->swarm, entry, event->result == WR_OK);
    }
}

void loot_reconcile(struct bot *bot)
{
    struct ledger *ledger = bot->ledger;
    for (uint32_t i = 0; i < ledger->count; i++) {
        struct loot_entry *entry = &ledger->entries[i];
        bool on_ground = !wr_client_item(bot->link.client, entry->id);
        if (entry->moving)
            bot->swarm->moves_pending--;
        else
            bot->swarm->tally.soak.misplaced += on_ground != entry->on_ground;
        entry->moving = false;
        entry->on_ground = on_ground;
    }
}
