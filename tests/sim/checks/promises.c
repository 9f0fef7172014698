/* Whatever a client is told has happened is durable by then, and whatever it is refused is not.
 * Messages are judged as the core makes them, so it does not matter how soon they would arrive. */
#include <xxhash.h>

#include "tests/sim/checks.h"
#include "tests/sim/sim.h"

TAP(action_request);
TAP(asking_request);
TAP(deal_submit);
TAP(speech_request);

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

static struct book {
    struct table promises; /* By session and sequence. */
    struct table trades;   /* By session. */
    struct table stranded; /* By session: the map that it left for a handoff which failed. */
} books[SIM_SERVERS_MAX];

static struct book *book_here(void)
{
    return &books[sim_running()->number];
}

static uint64_t key_for(const struct session *session, uint16_t sequence)
{
    return XXH3_64bits_withSeed(&session->id, sizeof session->id, sequence);
}

static void note_request(const struct session *session, const struct request *request)
{
    uint64_t key = key_for(session, request->sequence);
    struct promise *promise = table_get(&book_here()->promises, key);
    if (!promise) table_put(&book_here()->promises, key, promise = NEW(struct promise));
    enum request_type type = request->type;
    *promise =
        (struct promise){.must_store = type == REQUEST_DROP || type == REQUEST_PICK_UP ||
                                       (type >= REQUEST_MOVE_ITEM && type <= REQUEST_MOVE_GOLD)};
}

void tap_action_request(struct realm *realm, struct session *session, const struct request *request)
{
    note_request(session, request);
    real_action_request(realm, session, request);
}

void tap_asking_request(struct realm *realm, struct session *session, const struct request *request)
{
    note_request(session, request);
    real_asking_request(realm, session, request);
}

void tap_speech_request(struct realm *realm, struct session *session, const struct request *request)
{
    note_request(session, request);
    real_speech_request(realm, session, request);
}

enum result tap_deal_submit(struct realm *realm, struct deal *deal)
{
    struct plan *plan = plan_of(deal);
    plan->upkeep = deal->upkeep;
    if (deal->actor)
        plan->promise = table_get(&book_here()->promises,
                                  key_for(session_of_player(deal->actor), deal->sequence));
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
    struct promise *promise = table_get(&book_here()->promises, key_for(session, message->outcome));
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

static bool is_location(const struct location *location, const char *map, struct position at)
{
    return strcmp(location->map, map) == 0 && position_equal(location->at, at);
}

static bool is_start_of(const struct location *location, const struct map *map)
{
    return is_location(location, map->label, map->safe_start);
}

/* What is stored is where a crash would put the character now, as the map's `login` has it. */
static bool journey_is_durable(const struct realm *realm, const struct session *session)
{
    const struct map *map = session->player.unit.instance->map;
    const struct row *row = ledger_find(session->character.id);
    if (!row || row->record.character.owner_incarnation != realm->incarnation) return false;
    const struct location *stored = &row->record.character.location;
    const struct location *previous = &row->record.character.previous;
    switch (map->login) {
    case LOGIN_AT_LAST: return is_location(stored, map->label, session->last.at);
    case LOGIN_AT_START: return is_start_of(stored, map);
    case LOGIN_AT_RETURN_MAP: return is_start_of(stored, map->return_map);
    case LOGIN_AT_PREVIOUS: break;
    }
    return previous->map[0] ? is_location(stored, previous->map, previous->at)
                            : is_start_of(stored, sim.world->default_map);
}

/* Returns false for an arrival that is not stored. A player who is put back where it stood has made
 * no journey. */
static bool follow_journey(const struct realm *realm, const struct session *session, bool arrives)
{
    const struct instance *instance = session->player.unit.instance;
    const struct map *left = table_remove(&book_here()->stranded, session->id);
    if (arrives) return instance->map == left || journey_is_durable(realm, session);
    if (!instance && session->last.map)
        table_put(&book_here()->stranded, session->id, (void *)session->last.map);
    return true;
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
    struct terms *terms = table_get(&book_here()->trades, session->id);
    if (!terms) table_put(&book_here()->trades, session->id, terms = NEW(struct terms));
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
    case MESSAGE_TRANSITION: lie = follow_journey(realm, session, ok) ? NULL : "an arrival"; break;
    case MESSAGE_ITEM: lie = item_is_durable(session, message) ? NULL : "an item"; break;
    case MESSAGE_ITEM_GONE:
        lie = owned(session, message->item_gone) ? "an item's going" : NULL;
        break;
    case MESSAGE_GOLD: lie = gold_is_durable(session, message) ? NULL : "gold"; break;
    case MESSAGE_TRADE:
    case MESSAGE_TRADE_ITEM: lie = follow_trade(session, message) ? NULL : "a trade"; break;
    default: return;
    }
    /* A server that has lost its lease tells of what was durable, and may have changed since. */
    REQUIRE(!lie || !sim_leased(realm->incarnation),
            "character %" PRIu64 " is told of %s that is not durable as told",
            session->character.id, lie);
    TALLY(confirmations_checked);
}

static void forget(const struct rig *server)
{
    struct book *book = &books[server->number];
    void *value;
    TABLE_EACH (value, &book->promises) free(value);
    TABLE_EACH (value, &book->trades) free(value);
    table_free(&book->promises);
    table_free(&book->trades);
    table_free(&book->stranded);
}

const struct check promises_check = {.submitted = note_submitted,
                                     .durable = note_decided,
                                     .refused = note_decided,
                                     .told = check_message,
                                     .forget = forget};
