/* The bots' own account of every item and purse, kept from what they asked and were told. It knows
 * nothing of connections, servers or stores. */
#pragma once

#include "core/base/memory.h"
#include "core/base/table.h"
#include "core/store/record.h"

enum { MOVE_CHANGES_MAX = 8, HOLDING_TEXT_BYTES = 160 };

/* A stack of items, or a purse under the id of its owner. With a count of 0 it is nowhere. */
struct holding {
    uint64_t id, count;
    struct place place;
};

enum holding_kind { HOLDING_RELIC, HOLDING_STACK, HOLDING_PURSE };

struct entry {
    struct holding holding;
    enum holding_kind kind;
    uint32_t claims; /* The open moves that would change it. */
};

enum move_kind {
    MOVE_DROP,
    MOVE_PICK_UP,
    MOVE_BANK,
    MOVE_GOLD,
    MOVE_SPLIT,
    MOVE_MERGE,
    MOVE_TRADE,
    MOVE_KINDS,
};

/* What one request does if it succeeds. Open moves share an entry only if at most one can. */
struct move {
    enum move_kind kind;
    bool sent;            /* The server has all that it needs to carry it out. */
    uint32_t acceptances; /* Of a trade. */
    uint32_t change_count;
    struct change {
        struct holding before, after; /* A new stack has the id 0 until that is known. */
    } changes[MOVE_CHANGES_MAX];
};

/* Zero is empty. */
struct ledger {
    struct table entries;
    ARRAY(struct move *) open;
    uint64_t confirmed, confirmed_by_kind[MOVE_KINDS];
    uint64_t unconfirmed, unconfirmed_applied; /* Sent, and settled by an audit. */
    uint64_t lost, duplicated;

    /* Told of each thing that is lost or duplicated. May be NULL. */
    void (*complain)(void *context, const char *finding);
    void *context;
};

void ledger_free(struct ledger *ledger);

/* An opening balance. An id that it has already is a duplicate. */
void ledger_enter(struct ledger *ledger, struct holding holding, enum holding_kind kind);

struct entry *ledger_find(const struct ledger *ledger, uint64_t id);

/* Add its changes, which must conserve the count. It lasts until it is settled, or an audit. */
struct move *ledger_open(struct ledger *ledger, enum move_kind kind);

/* NULL `entry` makes a stack. */
void move_change(struct move *move, struct entry *entry, struct place to, uint64_t count);

/* Ends a move that the server has answered. */
void ledger_confirm(struct ledger *ledger, struct move *move);
void ledger_refuse(struct ledger *ledger, struct move *move);

/* The open moves that have been sent. */
uint32_t ledger_in_flight(const struct ledger *ledger);

/* Everything that was found in a store, or shown to clients. */
typedef ARRAY(struct holding) census;

/* Settles each open move by whether all of it is in the census, which must then equal the ledger.
 * What is missing, short or elsewhere is lost. What is there twice, over or unknown is duplicated.
 * `source` names the census in findings. */
void ledger_audit(struct ledger *ledger, const census *found, const char *source);

bool place_equal(const struct place *a, const struct place *b);
