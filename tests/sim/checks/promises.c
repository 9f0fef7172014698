/* Whatever a client is told has happened is durable by then, and whatever it is refused is not.
 * Messages are judged as the core makes them, so it does not matter how soon they would arrive. */
#include <xxhash.h>

#include "tests/sim/checks.h"
#include "tests/sim/sim.h"

TAP(action_request);
TAP(deal_submit);
TAP(session_send);

/* An action that awaits its OUTCOME, or has had it. */
struct promise {
    enum { ASKED, STORING, STORED, REFUSED, ANSWERED } state;
    bool must_store; /* It cannot succeed without a commit. */
};

/* The trade that a session was last shown. */
struct terms {
    int64_t gain; /* Of gold. */
    uint32_t count;
    struct {
        uint64_t id, receiver;
    } items[2 * TRADE_ITEMS_MAX];
    uint64_t partner;
};

static struct table promises; /* By session and sequence. */
static struct table trades;   /* By session. */

static uint64_t key_for(const struct session *session, uint16_t sequence)
{
    return XXH3_64bits_withSeed(&session->id, sizeof session->id, sequence);
}

void tap_action_request(struct realm *realm, struct session *session, const struct request *request)
{
    uint64_t key = key_for(session, request->sequence);
    struct promise *promise = table_get(&promises, key);
    if (!promise) table_put(&promises, key, promise = NEW(struct promise));
    enum request_type type = request->type;
    *promise =
        (struct promise){.must_store = type == REQUEST_DROP || type == REQUEST_PICK_UP ||
                                       (type >= REQUEST_MOVE_ITEM && type <= REQUEST_MOVE_GOLD)};
    real_action_request(realm, session, request);
}

enum result tap_deal_submit(struct realm *realm, struct deal *deal)
{
    struct plan *plan = plan_of(deal);
    plan->upkeep = deal->upkeep;
    if (deal->actor)
        plan->promise =
            table_get(&promises, key_for(session_of_player(deal->actor), deal->sequence));
    return real_deal_submit(realm, deal);
}

static void note_submitted(const struct commit *commit)
{
    struct promise *promise = commit->plan ? commit->plan->promise : NULL;
    if (!promise) return;
    REQUIRE(promise->state == ASKED, "batch %" PRIu64 " is for an action that %s",
            commit->request->batch_id,
            promise->state == ANSWERED ? "was answered before it was durable" : "had a batch");
    promise->state = STORING;
}

static void note_decided(const struct commit *commit)
{
    if (commit->plan && commit->plan->promise)
        commit->plan->promise->state = commit->request->status == STORE_OK ? STORED : REFUSED;
}

static void check_outcome(const struct session *session, const struct message *message)
{
    struct promise *promise = table_get(&promises, key_for(session, message->outcome));
    REQUIRE(promise && promise->state != ANSWERED,
            "character %" PRIu64 " gets an outcome for action %u, which awaits none",
            session->character.id, message->outcome);
    bool stored = promise->state == STORED, ok = message->result == RESULT_OK;
    bool truthful = ok ? stored || (promise->state == ASKED && !promise->must_store)
                       : !stored && promise->state != STORING;
    REQUIRE(truthful, "character %" PRIu64 " is told \"%s\" of action %u, which is %s",
            session->character.id, result_name(message->result), message->outcome,
            stored ? "durable" : "not durable");
    if (stored) TALLY(moves_confirmed);
    promise->state = ANSWERED;
}

/* NULL unless the item is durably in one of the session's containers. */
static const struct item_record *owned(const struct session *session, uint64_t id)
{
    const struct row *row = ledger_find(id);
    const struct place *place = row ? &row->record.item.place : NULL;
    if (!place || place_is_ground(place)) return NULL;
    uint64_t owner = place->kind == PLACE_ACCOUNT ? session->account : session->character.id;
    return place->owner == owner ? &row->record.item : NULL;
}

static bool item_is_durable(const struct session *session, const struct message *message)
{
    const struct item_record *item = owned(session, message->item.id);
    return item && item->count == message->item.count &&
           strcmp(item->place.label, message->item.container) == 0;
}

static bool gold_is_durable(const struct session *session, const struct message *message)
{
    const struct row *purse = strcmp(message->gold.container, "bank") == 0
                                  ? ledger_purse(PLACE_ACCOUNT, session->account)
                                  : ledger_purse(PLACE_CHARACTER, session->character.id);
    return (int64_t)message->gold.amount == (purse ? purse->answered : 0);
}

static bool journey_is_durable(const struct realm *realm, const struct session *session)
{
    const struct map *map = session->player.unit.instance->map;
    const struct row *row = ledger_find(session->character.id);
    if (!row || row->record.character.owner_incarnation != realm->incarnation) return false;
    const struct location *stored = &row->record.character.location;
    return map->login != LOGIN_AT_LAST ||
           (strcmp(stored->map, map->label) == 0 && position_equal(stored->at, session->last.at));
}

static bool trade_is_durable(const struct session *session, const struct terms *terms)
{
    for (uint32_t i = 0; i < terms->count; i++) {
        const struct row *row = ledger_find(terms->items[i].id);
        if (!row || row->record.item.place.owner != terms->items[i].receiver) return false;
    }
    const struct row *purse = ledger_purse(PLACE_CHARACTER, session->character.id);
    TALLY(trades_checked);
    return (purse ? purse->answered_change : 0) == terms->gain;
}

/* Returns false for a trade that is said to be done, and is not stored as it was shown. */
static bool follow_trade(const struct session *session, const struct message *message)
{
    struct terms *terms = table_get(&trades, session->id);
    if (!terms) table_put(&trades, session->id, terms = NEW(struct terms));
    if (message->type == MESSAGE_TRADE_ITEM) {
        CHECK(terms->count < COUNT_OF(terms->items));
        terms->items[terms->count].id = message->item.id;
        terms->items[terms->count++].receiver =
            message->item.theirs ? session->character.id : terms->partner;
    } else if (message->trade.state == TRADE_OPEN) {
        *terms = (struct terms){.gain = (int64_t)(message->trade.their_gold - message->trade.gold),
                                .partner = message->trade.partner};
    } else if (message->trade.state == TRADE_ENDED && message->trade.result == RESULT_OK) {
        return trade_is_durable(session, terms);
    }
    return true;
}

static void check_message(const struct realm *realm, const struct session *session,
                          const struct message *message)
{
    const char *lie = NULL;
    bool ok = message->result == RESULT_OK;
    switch (message->type) {
    case MESSAGE_OUTCOME: check_outcome(session, message); break;
    case MESSAGE_LOGGED_IN: lie = ok && !ledger_find(session->account) ? "an account" : NULL; break;
    case MESSAGE_CREATED:
        lie = ok && !ledger_find(message->character.id) ? "a new character" : NULL;
        break;
    case MESSAGE_TRANSITION:
        lie = ok && !journey_is_durable(realm, session) ? "an arrival" : NULL;
        break;
    case MESSAGE_ITEM: lie = item_is_durable(session, message) ? NULL : "an item"; break;
    case MESSAGE_ITEM_GONE:
        lie = owned(session, message->item_gone) ? "an item's going" : NULL;
        break;
    case MESSAGE_GOLD: lie = gold_is_durable(session, message) ? NULL : "gold"; break;
    case MESSAGE_TRADE:
    case MESSAGE_TRADE_ITEM: lie = follow_trade(session, message) ? NULL : "a trade"; break;
    default: return;
    }
    REQUIRE(!lie, "character %" PRIu64 " is told of %s that is not durable as told",
            session->character.id, lie);
    TALLY(confirmations_checked);
}

void tap_session_send(struct realm *realm, const struct session *session,
                      const struct message *message)
{
    check_message(realm, session, message);
    real_session_send(realm, session, message);
}

static void forget(void)
{
    void *value;
    TABLE_EACH (value, &promises) free(value);
    TABLE_EACH (value, &trades) free(value);
    table_free(&promises);
    table_free(&trades);
}

const struct check promises_check = {.submitted = note_submitted,
                                     .durable = note_decided,
                                     .refused = note_decided,
                                     .forget = forget};
