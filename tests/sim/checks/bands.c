/* Each stored band has one leader, and its roster and its members' memberships agree. At rest a
 * client knows its bands as they are stored, and is in no dungeon of another party's. */
#include "core/session/name.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"

/* NULL if it has ended. */
static const struct band_record *find_band(uint64_t id)
{
    const struct record *record = ledger_record(key_band(id));
    return record ? &record->band : NULL;
}

static uint32_t count_members(uint64_t band)
{
    uint32_t count = 0;
    const struct row *row;
    TABLE_EACH (row, ledger_rows())
        count += row->record.kind == RECORD_MEMBER && row->record.member.band == band;
    return count;
}

static bool has_name(const struct band_record *band, const char *folded)
{
    char own[FOLDED_BYTES_MAX + 1];
    return name_fold(NAME_OF_CHARACTER, band->name, own) && strcmp(own, folded) == 0;
}

static const char *find_flaw_of_band(const struct band_record *band)
{
    if (!ledger_record(key_member(band->id, band->leader))) return "its leader is no member";
    const struct settings *game = &sim.rig->game;
    if (count_members(band->id) >
        (band->kind == BAND_PARTY ? game->party_members : game->guild_members))
        return "it has too many members";
    char folded[FOLDED_BYTES_MAX + 1];
    if (!name_fold(NAME_OF_CHARACTER, band->name, folded))
        return band->kind == BAND_GUILD ? "it has no name" : NULL;
    const struct record *name = ledger_record(key_guild_name(folded));
    return name && name->guild_name.band == band->id ? NULL : "its name is not its own";
}

static const char *find_flaw(const struct record *record)
{
    const struct band_record *band;
    switch (record->kind) {
    case RECORD_BAND: return find_flaw_of_band(&record->band);
    case RECORD_MEMBER:
        band = find_band(record->member.band);
        if (!band || ledger_band_of(record->member.character, band->kind) != band->id)
            return "it has no band, or no membership";
        return record->member.rank == RANK_LEADER ? "it is a second leader" : NULL;
    case RECORD_MEMBERSHIP:
        band = find_band(record->membership.band);
        return band && band->kind == record->membership.kind &&
                       ledger_record(key_member(band->id, record->membership.character))
                   ? NULL
                   : "it is on no roster";
    case RECORD_GUILD_NAME:
        band = find_band(record->guild_name.band);
        return band && has_name(band, record->guild_name.folded) ? NULL : "no guild has it";
    default: return NULL;
    }
}

static void check_commit(const struct commit *commit)
{
    bool touched = false;
    for (uint32_t i = 0; i < commit->count; i++) {
        enum record_kind kind = rewrite_either(&commit->rewrites[i])->kind;
        touched |= kind == RECORD_BAND || kind == RECORD_MEMBER || kind == RECORD_MEMBERSHIP ||
                   kind == RECORD_GUILD_NAME;
    }
    if (!touched) return;
    const struct row *row;
    TABLE_EACH (row, ledger_rows()) {
        const char *flaw = find_flaw(&row->record);
        REQUIRE(!flaw, "%s: %s", record_describe(&row->record), flaw);
    }
    TALLY(bands_checked);
}

/* The incarnation at which a client plays the character, or 0. */
static uint32_t find_in_play(uint64_t character)
{
    for (const struct client *client = clients; client < clients + sim.options->clients; client++)
        if (client_self(client) && bot_id(client->bot) == character)
            return client->bot->rig->incarnation;
    return 0;
}

static const char *compare_member(const struct band_record *band, const struct wr_member *known)
{
    const struct record *record = ledger_record(key_member(band->id, known->id));
    if (!record) return "it knows a member who is none";
    const struct member_record *stored = &record->member;
    if (known->rank != (known->id == band->leader ? RANK_LEADER : stored->rank) ||
        strcmp(known->name, stored->name) != 0)
        return "it is wrong about a member's rank or name";
    uint32_t server = sim_leased(stored->server) ? stored->server : 0;
    if (server != find_in_play(known->id)) return "the store is wrong about who is online";
    return known->online == (server != 0) ? NULL : "it is wrong about who is online";
}

static const char *compare_band(const struct client *client, enum band_kind kind)
{
    const struct wr_band *known = wr_client_band(client->sdk, (enum wr_band_kind)kind);
    uint64_t id = ledger_band_of(bot_id(client->bot), kind);
    if ((known ? known->id : 0) != id) return "it is wrong about which band it is in";
    if (!known) return NULL;
    const struct band_record *band = find_band(id);
    CHECK(band);
    if (strcmp(known->name, band->name) != 0 || known->member_count != count_members(id))
        return "it is wrong about its band's name or size";
    const char *amiss = NULL;
    for (size_t i = 0; !amiss && i < known->member_count; i++)
        amiss = compare_member(band, &known->members[i]);
    if (!amiss) TALLY(rosters_checked);
    return amiss;
}

static const char *compare_client(const struct client *client)
{
    const struct session *session = session_of_client(client);
    const struct place *ground = &session->player.unit.instance->ground;
    uint64_t owner = ground->kind == PLACE_RUN ? ledger_find(ground->owner)->record.run.owner : 0;
    if (owner && owner != session->account && !client->turned_away &&
        owner != ledger_band_of(session->character.id, BAND_PARTY))
        return "it is in the dungeon of a party that it is not in";
    const char *amiss = compare_band(client, BAND_PARTY);
    return amiss ? amiss : compare_band(client, BAND_GUILD);
}

static void note_entry(const struct realm *realm, const struct session *session,
                       const struct message *message)
{
    (void)realm;
    if (message->type == MESSAGE_TRANSITION && message->result == RESULT_OK && session->party &&
        session->seat.owner == session->party && session->player.unit.instance->players.count > 1)
        TALLY(dungeons_shared);
}

static const char *find_online(const struct rig *server)
{
    const struct row *row;
    TABLE_EACH (row, ledger_rows())
        if (row->record.kind == RECORD_MEMBER && row->record.member.server == server->incarnation)
            return record_describe(&row->record);
    return NULL;
}

const struct check bands_check = {.durable = check_commit,
                                  .told = note_entry,
                                  .unsettled = compare_client,
                                  .unrested = find_online};
