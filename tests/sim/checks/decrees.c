/* A decree that is granted has been stored exactly once, and one that is refused not at all. No
 * edit touches a character that is in play, and no login from before a sanction gets into the
 * world. */
#include "tests/sim/checks/decrees.h"

#include "core/admin/proceeding.h"
#include "core/session/name.h"
#include "tests/sim/servers.h"

TAP(grant_plan);

struct warrant {
    struct decree decree;
    const struct rig *server;
    uint32_t commits;  /* That carried it out, and are durable. */
    uint64_t sanction; /* The version that it stored. */
};

static ARRAY(struct warrant *) warrants;
static struct table edited; /* Characters, by id. */

bool decrees_have_edited(uint64_t character)
{
    return table_get(&edited, character) != NULL;
}

static struct warrant *warrant_of(const struct decree *decree)
{
    return CONTAINER_OF(decree, struct warrant, decree);
}

const struct decree *decree_of(const struct commit *commit)
{
    LIST_EACH (link, &sim_realm(commit->server, commit->shard)->decrees) {
        const struct proceeding *proceeding = CONTAINER_OF(link, struct proceeding, link);
        if (proceeding == commit->request->owner) return proceeding->decree;
    }
    return NULL;
}

struct deal *tap_grant_plan(const struct proceeding *proceeding, struct player *player)
{
    const struct decree *decree = proceeding->decree;
    struct deal *deal = real_grant_plan(proceeding, player);
    plan_of(deal)->decree = decree;
    goods_add(&plan_of(deal)->goods, world_item_type(sim.world, decree->text), decree->amount);
    return deal;
}

static void drop(uint32_t index)
{
    free(warrants.items[index]);
    warrants.items[index] = warrants.items[--warrants.count];
}

static void check_gone(const struct warrant *warrant)
{
    SERVER_EACH (server)
        for (uint32_t i = 0; sim_is_live(server) && i < server->shard_count; i++) {
            const struct session *session;
            TABLE_EACH (session, &sim_realm(server, i)->sessions)
                REQUIRE(session->account != warrant->decree.account ||
                            !session->player.unit.instance ||
                            session->clearance.version >= warrant->sanction,
                        "account %" PRIu64 " is said to be ousted, and plays on", session->account);
        }
}

static void answered(struct decree *decree)
{
    static const enum tally tallies[] = {[DECREE_ANNOUNCE] = TALLY_announcements,
                                         [DECREE_KICK] = TALLY_players_kicked,
                                         [DECREE_BAN] = TALLY_bans,
                                         [DECREE_UNBAN] = TALLY_unbans,
                                         [DECREE_PASSWORD] = TALLY_password_resets,
                                         [DECREE_LOCATE] = TALLY_NONE,
                                         [DECREE_TELEPORT] = TALLY_teleports,
                                         [DECREE_GRANT] = TALLY_grants,
                                         [DECREE_RENAME] = TALLY_renames,
                                         [DECREE_DELETE] = TALLY_deletions};
    const struct warrant *warrant = warrant_of(decree);
    bool ok = decree->result == RESULT_OK;
    TRACE("decree %d of %s: %s %s", decree->type, decree->name, result_name(decree->result),
          decree->remark);
    bool stores = decree->type != DECREE_ANNOUNCE && decree->type != DECREE_LOCATE;
    /* A journey is one save among the player's own. */
    bool travels = decree->type == DECREE_TELEPORT && ok && decree->online;
    REQUIRE(travels ? warrant->commits > 0 : warrant->commits == (ok && stores),
            "decree %d of %s is answered \"%s\", and was stored %u times", decree->type,
            decree->name, result_name(decree->result), warrant->commits);
    if (ok && warrant->sanction && !decree->remark[0]) check_gone(warrant);
    if (ok) sim.outcome->tallies[tallies[decree->type]]++;
    for (uint32_t i = 0; i < warrants.count; i++)
        if (warrants.items[i] == warrant) drop(i);
}

static void check_edit(const struct commit *commit, const struct rewrite *rewrite)
{
    uint64_t id = rewrite->before.character.id;
    SERVER_EACH (server)
        for (uint32_t i = 0; sim_is_live(server) && i < server->shard_count; i++) {
            const struct session *session;
            TABLE_EACH (session, &sim_realm(server, i)->sessions)
                REQUIRE(session->character.id != id || !session->player.unit.instance,
                        "batch %" PRIu64 " edits character %" PRIu64 ", who is in play",
                        commit->request->batch_id, id);
        }
    if (!decrees_have_edited(id)) table_put(&edited, id, &edited);
    TALLY(edits_checked);
}

static const char *find_stray(const struct record *record)
{
    const struct place *place = record_place(record);
    const struct row *row;
    char folded[FOLDED_BYTES_MAX + 1];
    switch (record->kind) {
    case RECORD_NAME:
        row = ledger_find(record->name.character);
        return row && name_fold(NAME_OF_CHARACTER, row->record.character.name, folded) &&
                       strcmp(folded, record->name.folded) == 0
                   ? NULL
                   : "no character bears it";
    case RECORD_CHARACTER:
        CHECK(name_fold(NAME_OF_CHARACTER, record->character.name, folded));
        return ledger_record(key_name(folded)) ? NULL : "its name is free";
    case RECORD_MEMBER:
        row = ledger_find(record->member.character);
        return row && strcmp(row->record.character.name, record->member.name) == 0
                   ? NULL
                   : "no character has its name";
    default:
        return place && place->kind == PLACE_CHARACTER && !ledger_find(place->owner)
                   ? "its character is gone"
                   : NULL;
    }
}

static void check_strays(void)
{
    const struct row *row;
    TABLE_EACH (row, ledger_rows()) {
        const char *flaw = find_stray(&row->record);
        REQUIRE(!flaw, "%s: %s", record_describe(&row->record), flaw);
    }
}

static void note_own_batch(const struct commit *commit, struct warrant *warrant)
{
    for (const struct rewrite *each = commit->rewrites; each < commit->rewrites + commit->count;
         each++) {
        if (each->before.kind == RECORD_CHARACTER) {
            check_edit(commit, each);
            check_strays();
            warrant->commits++;
        } else if (each->after.kind == RECORD_SANCTION && warrant->decree.type < DECREE_LOCATE) {
            warrant->sanction = each->after.version;
            warrant->commits++;
        }
    }
}

/* A session's own save or handoff, on the way to where it was sent. */
static void note_journey(const struct commit *commit)
{
    const struct session *session;
    TABLE_EACH (session, &sim_realm(commit->server, commit->shard)->sessions)
        if (session == commit->request->owner && session->escort &&
            session->journey.stage > JOURNEY_PLANNED &&
            session->journey.to.map == session->escort->to.map &&
            position_equal(session->journey.to.at, session->escort->to.at))
            warrant_of(session->escort->decree)->commits++;
}

static void note_commit(const struct commit *commit)
{
    const struct session *entrant = commit_entrant(commit);
    const struct record *sanction = entrant ? ledger_record(key_sanction(entrant->account)) : NULL;
    REQUIRE(!sanction || (sanction->version == entrant->clearance.version &&
                          !sanction_bans(&sanction->sanction, sim_wall_ms())),
            "account %" PRIu64 " enters in spite of its sanction", entrant->account);
    if (decree_of(commit)) note_own_batch(commit, warrant_of(decree_of(commit)));
    if (commit->plan && commit->plan->decree) warrant_of(commit->plan->decree)->commits++;
    note_journey(commit);
}

void decrees_give(const struct decree *draft)
{
    struct rig *server = servers_draw();
    if (!server) return;
    struct warrant *warrant = NEW(struct warrant);
    warrant->decree = *draft;
    warrant->decree.answered = answered;
    warrant->server = server;
    *ARRAY_PUSH(&warrants) = warrant;
    uint32_t shard = draw(server->shard_count);
    TRACE("shard %u.%u: takes decree %d of %s: %s", server->number, shard, draft->type, draft->name,
          draft->text);
    rig_decree(server, shard, &warrant->decree);
    hub_run(server->hub, server->network.now); /* A crash in this slice must not lose a line. */
}

static const char *find_unanswered(const struct rig *server)
{
    for (uint32_t i = 0; i < warrants.count; i++)
        if (warrants.items[i]->server == server) return "a decree gets no answer";
    return NULL;
}

static void forget(const struct rig *server)
{
    for (uint32_t i = warrants.count; i-- > 0;)
        if (warrants.items[i]->server == server) drop(i);
}

static void free_warrants(void)
{
    free(warrants.items);
    table_free(&edited);
}

const struct check decrees_check = {
    .durable = note_commit, .unrested = find_unanswered, .forget = forget, .free = free_warrants};
