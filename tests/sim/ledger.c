#include "tests/sim/ledger.h"

#include <stdio.h>
#include <xxhash.h>

#include "storage/record_format.h"
#include "tests/sim/sim.h"

static struct {
    struct table by_key, by_id, holdings;
    struct table ids_used; /* Every id that was ever stored. */
} ledger;

static uint64_t hash_key(const struct key *key)
{
    return XXH3_64bits(key->bytes, key->size);
}

static uint64_t id_of(const struct record *record)
{
    switch (record->kind) {
    case RECORD_ACCOUNT: return record->account.id;
    case RECORD_CHARACTER: return record->character.id;
    case RECORD_ITEM: return record->item.id;
    case RECORD_NPC: return record->npc.id;
    case RECORD_RUN: return record->run.instance;
    case RECORD_BAND: return record->band.id;
    default: return 0;
    }
}

const struct place *record_place(const struct record *record)
{
    switch (record->kind) {
    case RECORD_ITEM: return &record->item.place;
    case RECORD_NPC: return &record->npc.place;
    case RECORD_VARIABLE: return &record->variable.place;
    default: return NULL;
    }
}

/* The kinds that tie one thing to another. */
static void describe_bond(const struct record *record, char *out, size_t size)
{
    switch (record->kind) {
    case RECORD_MEMBER:
        snprintf(out, size, " %" PRIu64 " of band %" PRIu64 ", at incarnation %u",
                 record->member.character, record->member.band, record->member.server);
        break;
    case RECORD_MEMBERSHIP:
        snprintf(out, size, " of %" PRIu64 " in band %" PRIu64, record->membership.character,
                 record->membership.band);
        break;
    case RECORD_HOLD:
        snprintf(out, size, " of account %" PRIu64 " by incarnation %u", record->hold.account,
                 record->hold.incarnation);
        break;
    case RECORD_TOKEN:
        snprintf(out, size, " of character %" PRIu64 " for incarnation %u", record->token.character,
                 record->token.incarnation);
        break;
    case RECORD_CLAIM:
        snprintf(out, size, " to \"%s\" of %" PRIu64 " by incarnation %u", record->claim.group,
                 record->claim.owner, record->claim.incarnation);
        break;
    default: break;
    }
}

const char *record_describe(const struct record *record)
{
    static const char *const kinds[] = {
        "nothing",    "server",   "account",  "name",  "character", "item",
        "run",        "variable", "creature", "mute",  "band",      "membership",
        "guild name", "hold",     "token",    "claim", "member",    "sanction"};
    static const char *const owners[] = {"", "character", "account", "map", "house", "run"};
    static char line[400];
    char what[128] = "", where[128] = "";
    const struct place *place = record_place(record);
    uint64_t id = id_of(record);
    if (record->kind == RECORD_ITEM)
        snprintf(what, sizeof what, " %" PRIu64 " (%u %s)", id, record->item.count,
                 record->item.type);
    else if (record->kind == RECORD_VARIABLE)
        snprintf(what, sizeof what, " %s = %" PRId64, record->variable.name,
                 record->variable.value.integer);
    else if (id)
        snprintf(what, sizeof what, " %" PRIu64, id);
    else
        describe_bond(record, what, sizeof what);
    if (place)
        snprintf(where, sizeof where, " in \"%s\" of %s %" PRIu64, place->label,
                 owners[place->kind], place->owner);
    snprintf(line, sizeof line, "%s%s%s, version %" PRIu64,
             record->kind < COUNT_OF(kinds) ? kinds[record->kind] : "record", what, where,
             record->version);
    return line;
}

struct row *ledger_row(const struct key *key)
{
    return table_get(&ledger.by_key, hash_key(key));
}

const struct record *ledger_record(struct key key)
{
    const struct row *row = ledger_row(&key);
    return row ? &row->record : NULL;
}

uint32_t ledger_holder(uint64_t account)
{
    const struct record *hold = ledger_record(key_hold(account));
    return hold ? hold->hold.incarnation : 0;
}

uint64_t ledger_band_of(uint64_t character, enum band_kind kind)
{
    const struct record *membership = ledger_record(key_membership(character, kind));
    return membership ? membership->membership.band : 0;
}

struct row *ledger_find(uint64_t id)
{
    return table_get(&ledger.by_id, id);
}

struct row *ledger_purse(enum place_kind kind, uint64_t owner)
{
    struct key key = key_of(
        &(struct record){.kind = RECORD_VARIABLE,
                         .variable = {.place = {kind, owner, PLACE_PURSE}, .name = VARIABLE_GOLD}});
    return ledger_row(&key);
}

const struct table *ledger_rows(void)
{
    return &ledger.by_key;
}

uint64_t ledger_place(const struct place *place)
{
    return XXH3_64bits(place->label, strlen(place->label)) ^
           random_next(&(struct random){place->owner << 3 ^ place->kind});
}

struct holding ledger_holding(uint64_t place, struct cell sector)
{
    const struct holding *holding = table_get(&ledger.holdings, place + cell_key(sector));
    return holding ? *holding : (struct holding){0};
}

static void count(const struct record *record, uint32_t change)
{
    bool is_item = record->kind == RECORD_ITEM;
    if (!is_item && record->kind != RECORD_NPC) return;
    struct cell sector = position_sector(is_item ? record->item.at : record->npc.at);
    uint64_t key = ledger_place(record_place(record)) + cell_key(sector);
    struct holding *holding = table_get(&ledger.holdings, key);
    if (!holding) table_put(&ledger.holdings, key, holding = NEW(struct holding));
    *(is_item ? &holding->items : &holding->creatures) += change;
}

static void take_out(const struct store_op *op, struct rewrite *rewrite)
{
    struct row *row = ledger_row(&op->key);
    if (!row || op->kind == STORE_EXPECT) return;
    rewrite->before = row->record;
    count(&row->record, UINT32_MAX);
    if (id_of(&row->record)) table_remove(&ledger.by_id, id_of(&row->record));
    if (op->kind == STORE_DELETE) free(table_remove(&ledger.by_key, hash_key(&op->key)));
}

static void put_in(const struct store_op *op, struct rewrite *rewrite)
{
    struct row *row = ledger_row(&op->key);
    if (!row) table_put(&ledger.by_key, hash_key(&op->key), row = NEW(struct row));
    rewrite->after = row->record = op->record;
    count(&row->record, 1);
    uint64_t id = id_of(&row->record);
    if (!id) return;
    REQUIRE(!ledger_find(id), "stored in two places: %s", record_describe(&row->record));
    table_put(&ledger.by_id, id, row);
    if (!table_get(&ledger.ids_used, id)) table_put(&ledger.ids_used, id, &ledger);
}

void ledger_apply(const struct store_request *commit, struct rewrite *rewrites)
{
    const struct store_op *ops = commit->ops.items;
    for (uint32_t i = 0; i < commit->ops.count; i++) {
        uint64_t id = ops[i].kind == STORE_PUT ? id_of(&ops[i].record) : 0;
        REQUIRE(!table_get(&ledger.ids_used, id) || ledger_find(id),
                "stored again after it was deleted: %s", record_describe(&ops[i].record));
    }
    for (uint32_t i = 0; i < commit->ops.count; i++) take_out(&ops[i], &rewrites[i]);
    for (uint32_t i = 0; i < commit->ops.count; i++)
        if (ops[i].kind == STORE_PUT) put_in(&ops[i], &rewrites[i]);
}

static void compare_row(void *context, const struct record *stored)
{
    if (stored->kind == RECORD_SERVER) return;
    ++*(uint32_t *)context;
    struct key key = key_of(stored);
    struct row *row = ledger_row(&key);
    uint8_t found[RECORD_BYTES_MAX], expected[RECORD_BYTES_MAX];
    size_t size = record_encode(stored, found);
    REQUIRE(row && record_encode(&row->record, expected) == size &&
                memcmp(found, expected, size) == 0,
            "the store has what no commit wrote: %s", record_describe(stored));
}

void ledger_compare_with_store(struct rig *server)
{
    uint32_t rows = 0;
    *fake_faults(server->store) = (struct fake_faults){0};
    rig_each_row(server, (struct key){0}, compare_row, &rows);
    REQUIRE(rows == ledger.by_key.count, "the store has %u of the %u rows that were durable", rows,
            ledger.by_key.count);
}

void ledger_free(void)
{
    void *value;
    TABLE_EACH (value, &ledger.by_key) free(value);
    TABLE_EACH (value, &ledger.holdings) free(value);
    table_free(&ledger.by_key);
    table_free(&ledger.by_id);
    table_free(&ledger.holdings);
    table_free(&ledger.ids_used);
}
