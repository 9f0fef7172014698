/* The player's party and guild. A roster comes as several messages, and is shown once it is whole.
 */
#include "sdk/c/state.h"

struct wr_roster {
    struct wr_band band;
    ARRAY(struct wr_member) members;
    uint16_t members_due;
};

/* NULL for a kind of a later version. */
static struct wr_roster *roster_of(const struct wr_client *client, unsigned kind)
{
    return client->rosters && kind >= 1 && kind <= BAND_KINDS ? &client->rosters[kind - 1] : NULL;
}

static void expose_members(struct wr_roster *roster)
{
    roster->band.members = roster->members.items;
    roster->band.member_count = roster->members.count;
}

static const char *on_band(struct wr_client *client, struct wr_roster *roster,
                           const struct band_message *m)
{
    if (roster->members_due > 0) return "a band that lacks members";
    roster->band = (struct wr_band){.kind = m->kind, .id = m->id};
    TEXT_COPY(roster->band.name, m->name);
    roster->members.count = 0;
    roster->members_due = m->member_count;
    if (roster->members_due == 0) RAISE(client, .type = WR_EVENT_BAND, .band = &roster->band);
    return NULL;
}

static const char *on_member(struct wr_client *client, struct wr_roster *roster,
                             const struct band_message *m)
{
    if (!roster->band.id) return "a member outside a band";
    struct wr_member member = {.id = m->character, .rank = m->rank, .online = m->online};
    TEXT_COPY(member.name, m->character_name);

    uint32_t i = 0, count = roster->members.count;
    while (i < count && roster->members.items[i].id != member.id) i++;
    if (member.rank != RANK_NONE) {
        if (i == WR_MEMBERS_MAX) return "too many members";
        *(i < count ? &roster->members.items[i] : ARRAY_PUSH(&roster->members)) = member;
    } else if (i < count) {
        struct wr_member *gone = &roster->members.items[i];
        memmove(gone, gone + 1, (--roster->members.count - i) * sizeof *gone);
    }
    expose_members(roster);

    if (roster->members_due == 0)
        RAISE(client, .type = WR_EVENT_MEMBER, .member = {&roster->band, &member});
    else if (--roster->members_due == 0)
        RAISE(client, .type = WR_EVENT_BAND, .band = &roster->band);
    return NULL;
}

const char *wr_bands_handle(struct wr_client *client, const struct message *message)
{
    const struct band_message *m = &message->band;
    if (!client->rosters) client->rosters = memory_new(BAND_KINDS, sizeof *client->rosters);
    struct wr_roster *roster = roster_of(client, m->kind);
    if (!roster) return NULL;
    if (message->type == MESSAGE_BAND) return on_band(client, roster, m);
    if (message->type == MESSAGE_MEMBER) return on_member(client, roster, m);

    bool invited = message->type == MESSAGE_INVITED;
    RAISE(client, .type = invited ? WR_EVENT_INVITED : WR_EVENT_DECLINED,
          .invitation = {m->kind, m->id, m->character, m->character_name, invited ? m->name : ""});
    return NULL;
}

void wr_bands_forget(struct wr_client *client)
{
    for (unsigned i = 0; client->rosters && i < BAND_KINDS; i++)
        free(client->rosters[i].members.items);
    free(client->rosters);
    client->rosters = NULL;
}

const struct wr_band *wr_client_band(const struct wr_client *client, enum wr_band_kind kind)
{
    const struct wr_roster *roster = roster_of(client, kind);
    return roster && roster->band.id && roster->members_due == 0 ? &roster->band : NULL;
}
