#include "core/band/petition.h"

#include "core/band/roster.h"
#include "core/settings.h"

static enum result check_entry(const struct roster *roster, uint64_t character,
                               const struct settings *settings)
{
    uint32_t members_max =
        roster->band.kind == BAND_PARTY ? settings->party_members : settings->guild_members;
    if (roster_find(roster, character)) return RESULT_ALREADY_MEMBER;
    return roster->members.count < members_max ? RESULT_OK : RESULT_FULL;
}

/* An invitation is worth only as much as its sender's rank is now. */
static enum result admit(const struct petition *petition, struct roster *roster,
                         const struct settings *settings, uint32_t server)
{
    if (roster_rank(roster, petition->other) < RANK_OFFICER) return RESULT_EXPIRED;
    enum result result = check_entry(roster, petition->actor, settings);
    if (result != RESULT_OK) return result;
    struct member_record row = {
        .character = petition->actor, .rank = RANK_MEMBER, .server = server};
    TEXT_COPY(row.name, petition->name);
    roster_put(roster, row);
    return RESULT_OK;
}

/* The highest in rank, and among those the first to have joined. */
static uint64_t heir_of(const struct roster *roster)
{
    const struct member_record *heir = &roster->members.items[0].row;
    for (uint32_t i = 1; i < roster->members.count; i++) {
        const struct member_record *row = &roster->members.items[i].row;
        if (row->rank != heir->rank ? row->rank > heir->rank : row->joined < heir->joined)
            heir = row;
    }
    return heir->character;
}

static void release(struct roster *roster, uint64_t character)
{
    roster_remove(roster, character);
    if (roster->members.count == 0)
        roster_free(roster);
    else if (character == roster->band.leader)
        roster->band.leader = heir_of(roster);
}

static enum result appoint(struct roster *roster, struct member_record row, enum rank rank)
{
    if (rank == RANK_LEADER) {
        roster->band.leader = row.character;
        return RESULT_OK;
    }
    if (roster->band.kind == BAND_PARTY) return RESULT_NOT_ALLOWED;
    row.rank = rank;
    roster_put(roster, row);
    return RESULT_OK;
}

static enum result act_on_member(const struct petition *petition, struct roster *roster,
                                 enum rank rank)
{
    const struct member *other = roster_find(roster, petition->other);
    if (!other) return RESULT_NOT_FOUND;
    if (petition->other == petition->actor) return RESULT_BAD_TARGET;
    if (petition->type == REQUEST_RANK)
        return rank == RANK_LEADER ? appoint(roster, other->row, petition->rank)
                                   : RESULT_NOT_ALLOWED;
    if (rank <= roster_rank(roster, petition->other)) return RESULT_NOT_ALLOWED;
    release(roster, petition->other);
    return RESULT_OK;
}

enum result petition_apply(const struct petition *petition, struct roster *roster,
                           const struct settings *settings, uint32_t server)
{
    if (petition->type == REQUEST_ACCEPT) return admit(petition, roster, settings, server);
    enum rank rank = roster_rank(roster, petition->actor);
    if (rank == RANK_NONE) return RESULT_NOT_MEMBER;

    switch (petition->type) {
    case REQUEST_INVITE:
        if (rank < RANK_OFFICER) return RESULT_NOT_ALLOWED;
        return check_entry(roster, petition->other, settings);
    case REQUEST_LEAVE: release(roster, petition->actor); return RESULT_OK;
    case REQUEST_DISBAND:
        if (rank < RANK_LEADER) return RESULT_NOT_ALLOWED;
        roster_free(roster);
        return RESULT_OK;
    default: return act_on_member(petition, roster, rank);
    }
}
