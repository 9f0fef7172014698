/* Each account, character, socket and ground has one owner among the shards, and only that owner
 * writes its rows. */
#include "core/zone/zone.h"
#include "net/conn.h"
#include "tests/sim/checks.h"
#include "tests/sim/checks/decrees.h"
#include "tests/sim/sim.h"

static bool same_ground(const struct place *a, const struct place *b)
{
    return a->kind == b->kind && a->owner == b->owner && strcmp(a->label, b->label) == 0;
}

static bool share_ground(const struct instance *a, const struct instance *b)
{
    bool are_neighbours = a->zone && a->id == b->id && a->zone->number != b->zone->number;
    return !are_neighbours && same_ground(&a->ground, &b->ground);
}

static void check_sessions(const struct session *a, const struct session *b)
{
    REQUIRE(a->id != b->id, "session %" PRIu64 " is in two places", a->id);
    REQUIRE(!a->account || a->account != b->account, "two sessions hold account %" PRIu64,
            a->account);
    REQUIRE(!a->owns_character || !b->owns_character || a->character.id != b->character.id,
            "two sessions own character %" PRIu64, a->character.id);
}

static void take_census(const struct census *census)
{
    uint32_t players = 0;
    for (uint32_t i = 0; i < census->sessions.count; i++) {
        players += census->sessions.items[i]->player.unit.instance != NULL;
        for (uint32_t k = 0; k < i; k++)
            check_sessions(census->sessions.items[i], census->sessions.items[k]);
    }
    for (uint32_t i = 0; i < census->conns.count; i++)
        for (uint32_t k = 0; k < i; k++)
            REQUIRE(census->conns.items[i]->socket != census->conns.items[k]->socket,
                    "socket %d has two owners", census->conns.items[i]->socket);
    for (uint32_t i = 0; i < census->instances.count; i++) {
        const struct instance *instance = census->instances.items[i];
        players -= instance->players.count;
        for (uint32_t k = 0; k < i; k++)
            REQUIRE(!share_ground(instance, census->instances.items[k]),
                    "two instances of \"%s\" share one ground", instance->map->label);
    }
    REQUIRE(players == 0, "the instances' players are not those of the sessions");
}

/* A character that is being created is its session's already. */
static bool has_holder(const struct realm *realm, enum place_kind kind, uint64_t owner)
{
    const struct session *session;
    TABLE_EACH (session, &realm->sessions)
        if (session->account &&
            owner == (kind == PLACE_ACCOUNT ? session->account : session->character.id))
            return true;
    return false;
}

/* A ground's variables are those of its group, whose floors share an owner. */
static bool keeps_ground(const struct realm *realm, const struct record *record)
{
    const struct place *place = record_place(record);
    const struct instance *instance;
    INSTANCE_EACH (instance, realm)
        if (!list_empty(&instance->deals) &&
            same_ground(place, record->kind == RECORD_VARIABLE
                                   ? &instance->first_floor->scripts.variables.place
                                   : &instance->ground))
            return true;
    return false;
}

static bool may_write(const struct commit *commit, const struct record *record)
{
    const struct realm *realm = sim_realm(commit->server, commit->shard);
    const struct place *place = record_place(record);
    if (record->kind == RECORD_CHARACTER)
        return has_holder(realm, PLACE_CHARACTER, record->character.id);
    if (!place) return true;
    if (!place_is_ground(place)) return has_holder(realm, place->kind, place->owner);
    return !commit->plan || keeps_ground(realm, record); /* goods.c judges a sweep. */
}

static void check_writer(const struct commit *commit)
{
    if (commit_is_edit(commit)) return; /* decrees.c judges that. */
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *record = rewrite_either(&commit->rewrites[i]);
        REQUIRE(may_write(commit, record), "shard %u wrote what it does not own: %s", commit->shard,
                record_describe(record));
    }
}

/* Only a variable is written on top of a write that may fail, and only names are raced for. In a
 * pool, so is the entry to the world, and an operator races with that anywhere. Any other conflict
 * means that the store had to stop a second owner. */
static void check_conflict(const struct commit *commit)
{
    const struct store_request *request = commit->request;
    const struct session *entrant = commit_entrant(commit);
    if (decree_of(commit) ||
        (entrant && (sim.cluster || decrees_have_edited(entrant->character.id))))
        return;
    for (uint32_t i = 0; request->status == STORE_CONFLICT && i < request->ops.count; i++) {
        const struct store_op *op = &request->ops.items[i];
        const struct row *row = ledger_row(&op->key);
        const struct record *record = row ? &row->record : &op->record;
        if (op->kind != STORE_PUT && !row) continue;
        if (record->kind != RECORD_CHARACTER && record->kind != RECORD_ITEM) continue;
        REQUIRE(op->expected == (row ? record->version : VERSION_ABSENT),
                "shard %u wrote from a stale copy of %s", commit->shard, record_describe(record));
    }
}

const struct check owners_check = {
    .census = take_census, .durable = check_writer, .refused = check_conflict};
