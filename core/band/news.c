/* The bulletin that follows each commit to a band, which is its audience. If one row has changed,
 * it carries that: the character as its sender, the name, and the rank as its channel. So a copy
 * that is one revision behind needs no read. */
#include "core/band/band.h"
#include "core/session/flow.h"

/* The values. A revision of 0 says that the band has ended. */
enum { REVISION, LEADER, ROWS_CHANGED, SERVER };

struct bulletin news_of(const struct roster *from, const struct roster *to)
{
    struct bulletin news = {.kind = BULLETIN_ROSTER,
                            .audience = from->band.id,
                            .values = {[REVISION] = to->revision, [LEADER] = to->band.leader}};
    for (struct roster_walk walk = {.from = from, .to = to}; roster_walk_writes(&walk);) {
        const struct member_record *row = walk.after ? &walk.after->row : &walk.before->row;
        news.values[ROWS_CHANGED]++;
        news.values[SERVER] = row->server;
        news.sender = row->character;
        news.channel = (uint8_t)(walk.after ? row->rank : RANK_NONE);
        TEXT_COPY(news.name, row->name);
    }
    return news;
}

/* False unless the news is all that the roster lacks, and makes sense. */
static bool apply(const struct bulletin *news, struct roster *roster)
{
    if (news->values[REVISION] != ++roster->revision || news->values[ROWS_CHANGED] > 1)
        return false;
    if (news->channel == RANK_NONE) {
        roster_remove(roster, news->sender);
    } else {
        bool fits = roster->members.count < BAND_MEMBERS_MAX || roster_find(roster, news->sender);
        if (!fits || !news->sender || !news->name[0] || news->channel > RANK_OFFICER ||
            news->values[SERVER] > INCARNATION_MAX)
            return false;
        struct member_record row = {.character = news->sender,
                                    .rank = news->channel,
                                    .server = (uint32_t)news->values[SERVER]};
        TEXT_COPY(row.name, news->name);
        roster_put(roster, row);
    }
    roster->band.leader = news->values[LEADER];
    return roster_find(roster, roster->band.leader) != NULL;
}

/* Whoever is out must hear no more, and cannot wait for a roster to be read. A login reads its
 * membership and then its band, so its tie can bear the very revision that removed it. */
void news_replay(struct realm *realm, struct session *session, const struct bulletin *news)
{
    uint64_t revision = news->values[REVISION];
    bool removed = news->sender == session->character.id && news->channel == RANK_NONE;
    for (enum band_kind kind = BAND_PARTY; kind <= BAND_GUILD; kind++) {
        const struct tie *tie = tie_of(session, kind);
        if (tie->band.id == news->audience && (!revision || (removed && revision >= tie->revision)))
            tie_set(realm, session, kind, NULL);
    }
}

void news_deliver(struct realm *realm, const struct bulletin *news)
{
    struct band *band = table_get(&realm->bands, news->audience);
    uint64_t revision = news->values[REVISION];
    if (!band) return;
    band->heard = news->stamp;
    band->heard_ms = realm->now.ms;
    home_heard(realm, band, news);
    if (revision && revision <= band->roster.revision) return;
    struct session *session = hearing_find(realm, news->sender);
    if (session) news_replay(realm, session, news);

    struct roster next = revision ? roster_copy(&band->roster) : (struct roster){0};
    if (!revision || (next.revision && apply(news, &next))) {
        band_adopt(realm, band, &next);
        return;
    }
    roster_free(&next);

    /* A shard that has no session left may already have said that its shutdown is done. */
    if (realm->stopping && realm->sessions.count == 0)
        band_doubt(realm, band);
    else
        band_read(realm, band);
}
