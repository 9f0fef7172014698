/* A bot's drops and pick-ups, and its ledger of where the server has said that each item is. */
#pragma once

#include <worldring/client.h>

enum { LOOT_ITEMS = 16 };

struct bot;

struct loot_entry {
    uint64_t id;
    uint64_t due_us; /* Of its move, like the sequence. */
    uint16_t sequence;
    bool moving, on_ground;
};

struct ledger {
    uint32_t count, next;
    struct loot_entry entries[LOOT_ITEMS];
};

/* Moves the next item in turn to the ground, or back. */
void loot_move(struct bot *bot, uint64_t due_us);

/* Takes every event of a bot that has a ledger. */
void loot_see(struct bot *bot, const struct wr_event *event);

/* For a bot that has come back: its bag settles the moves that had no answer, and must agree with
 * those that had. */
void loot_reconcile(struct bot *bot);
