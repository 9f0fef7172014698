/* Among servers, an account belongs to the one that its stored hold names, and a ground to the one
 * that its claim names. Neither is taken from a server that has its lease, and a server that has
 * lost its lease commits nothing. */
#include "tests/sim/checks.h"
#include "tests/sim/checks/decrees.h"
#include "tests/sim/sim.h"

static uint32_t claimant(const char *group, uint64_t owner)
{
    const struct record *claim = ledger_record(key_claim(group, owner));
    return claim ? claim->claim.incarnation : 0;
}

/* The label is a map's, or for variables its group's. A town's run is its maker's until it is
 * adopted. */
static uint32_t keeper_of(const struct place *ground)
{
    if (ground->kind != PLACE_RUN) {
        const struct map *map = world_map(sim.world, ground->label);
        return claimant(map ? map->group->label : ground->label, ground->owner);
    }
    const struct row *row = ledger_find(ground->owner);
    if (!row) return 0;
    const struct run_record *run = &row->record.run;
    if (run->owner) return claimant(run->group, run->owner);
    uint32_t adopter = claimant(run->group, run->instance);
    return adopter ? adopter : id_incarnation(run->instance);
}

static void take_census(const struct census *census)
{
    uint32_t incarnation = census->server->incarnation;
    for (uint32_t i = 0; i < census->sessions.count; i++) {
        const struct session *session = census->sessions.items[i];
        REQUIRE(!session->player.unit.instance || ledger_holder(session->account) == incarnation,
                "character %" PRIu64 " plays at incarnation %u, which does not hold its account",
                session->character.id, incarnation);
    }
    for (uint32_t i = 0; sim.cluster && i < census->instances.count; i++) {
        const struct instance *instance = census->instances.items[i];
        REQUIRE(keeper_of(&instance->ground) == incarnation,
                "\"%s\" is in use at incarnation %u, which has no claim to it",
                instance->map->label, incarnation);
    }
}

static uint32_t named_in(const struct record *record)
{
    if (record->kind == RECORD_HOLD) return record->hold.incarnation;
    return record->kind == RECORD_CLAIM ? record->claim.incarnation : 0;
}

static void check_title(const struct rewrite *rewrite, uint32_t writer)
{
    uint32_t from = named_in(&rewrite->before), to = named_in(&rewrite->after);
    REQUIRE(from == 0 || from == writer || !sim_leased(from),
            "incarnation %u takes from a server that has its lease: %s", writer,
            record_describe(&rewrite->before));
    REQUIRE(to == 0 || to == writer, "incarnation %u gives to another: %s", writer,
            record_describe(&rewrite->after));
    if (from == 0 || from == writer || to == 0 || !sim.cluster) return;
    if (rewrite->after.kind == RECORD_HOLD)
        TALLY(holds_inherited);
    else
        TALLY(claims_inherited);
}

/* A batch may take or release the hold under which it writes. A new character is nobody's yet. */
static bool is_entitled(const struct commit *commit, uint64_t account)
{
    uint32_t writer = commit->server->incarnation;
    for (const struct rewrite *each = commit->rewrites; each < commit->rewrites + commit->count;
         each++) {
        if (each->after.kind == RECORD_CHARACTER && !each->before.kind) return true;
        if (each->before.kind == RECORD_HOLD && each->before.hold.account == account &&
            each->before.hold.incarnation == writer)
            return true;
    }
    return ledger_holder(account) == writer;
}

/* 0 unless the row is an account's, or one of its characters'. Anybody may end a membership. */
static uint64_t account_of(const struct rewrite *rewrite)
{
    const struct record *record = rewrite_either(rewrite);
    const struct place *place = record_place(record);
    bool joins = rewrite->after.kind == RECORD_MEMBERSHIP;
    if (record->kind == RECORD_CHARACTER) return record->character.account;
    if (!joins && (!place || place_is_ground(place))) return 0;
    if (!joins && place->kind == PLACE_ACCOUNT) return place->owner;
    const struct row *character = ledger_find(joins ? record->membership.character : place->owner);
    REQUIRE(character, "stored for no character: %s", record_describe(record));
    return character->record.character.account;
}

static void check_commit(const struct commit *commit)
{
    uint32_t writer = commit->server->incarnation;
    REQUIRE(sim_leased(writer), "incarnation %u commits after it has lost its lease", writer);
    if (commit_is_edit(commit)) return; /* decrees.c judges that. */
    for (uint32_t i = 0; i < commit->count; i++) {
        check_title(&commit->rewrites[i], writer);
        const struct record *record = rewrite_either(&commit->rewrites[i]);
        const struct place *place = record_place(record);
        uint64_t account = account_of(&commit->rewrites[i]);
        REQUIRE(!account || is_entitled(commit, account),
                "incarnation %u writes without the account's hold: %s", writer,
                record_describe(record));
        /* goods.c judges a sweep. */
        if (sim.cluster && commit->plan && place && place_is_ground(place))
            REQUIRE(keeper_of(place) == writer, "incarnation %u writes without the claim: %s",
                    writer, record_describe(record));
    }
}

static void note_refusal(const struct commit *commit)
{
    if (!sim_leased(commit->server->incarnation)) TALLY(commits_fenced);
}

/* What stays is the claim of each standing copy. */
static const char *find_dangling(const struct rig *server)
{
    const struct row *row;
    uint32_t claims = 0;
    TABLE_EACH (row, ledger_rows()) {
        const struct claim_record *claim = &row->record.claim;
        if (row->record.kind != RECORD_CLAIM) continue;
        if (claim->owner || !sim_leased(claim->incarnation)) return record_describe(&row->record);
        claims += claim->incarnation == server->incarnation;
    }
    for (uint32_t i = 0; sim.cluster && i < sim.world->group_count; i++)
        if (sim.world->groups[i].standing && !claimant(sim.world->groups[i].label, 0))
            return "no server has one of the standing copies";
    return claims == rig_stats(server).claims ? NULL : "it has other claims than are stored";
}

const struct check leases_check = {.census = take_census,
                                   .durable = check_commit,
                                   .refused = note_refusal,
                                   .unrested = find_dangling};
