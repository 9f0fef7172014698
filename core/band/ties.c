#include "core/band/ties.h"

#include "core/band/band.h"
#include "core/session/flow.h"

enum { NEWS_FRESH_MS = 1000 }; /* After that, every server has had it or has lost it. */

struct tie *tie_of(struct session *session, enum band_kind kind)
{
    CHECK(kind == BAND_PARTY || kind == BAND_GUILD);
    return &session->ties.of[kind - BAND_PARTY];
}

static enum channel channel_of(enum band_kind kind)
{
    return kind == BAND_PARTY ? CHANNEL_PARTY : CHANNEL_GUILD;
}

static void detach(struct tie *tie)
{
    if (tie->copy) tie->doubted = band_in_doubt(tie->copy);
    list_remove(&tie->in_copy);
    tie->copy = NULL;
}

static void end(struct realm *realm, const struct session *session, struct tie *tie)
{
    detach(tie);
    if (tie->counted) presence_tell(realm, tie->band.id, session->character.id, -1);
    tie->counted = false;
}

static void note(struct realm *realm, struct session *session, enum band_kind kind,
                 const struct standing *standing)
{
    struct tie *tie = tie_of(session, kind);
    uint64_t id = standing->band.id;
    if (kind == BAND_PARTY) {
        session->party = id;
        seat_set_party(realm, &session->seat, id);
    }
    tie->band = standing->band;
    tie->revision = standing->revision;
    tie->rank = standing->rank;
    hearing_tune(realm, session, channel_of(kind), id);
}

static void untie(struct realm *realm, struct session *session, enum band_kind kind)
{
    struct tie *tie = tie_of(session, kind);
    if (!tie->band.id) return;
    end(realm, session, tie);
    if (tie->told_revision)
        session_send(realm, session,
                     &(struct message){.type = MESSAGE_BAND, .band.kind = (uint8_t)kind});
    tie->told_revision = 0;
    note(realm, session, kind, &(struct standing){0});
    passage_enforce(realm, session);
}

/* Brings the tie up to its copy, unless the copy is the one behind. That may undo it. */
static void follow(struct realm *realm, struct tie *tie)
{
    const struct roster *roster = &tie->copy->roster;
    if (!tie->copy->known || (roster->revision && roster->revision < tie->revision)) return;
    enum rank rank = roster_rank(roster, tie->session->character.id);
    if (rank == RANK_NONE || roster->band.kind != tie->band.kind)
        untie(realm, tie->session, tie->band.kind);
    else
        note(realm, tie->session, tie->band.kind,
             &(struct standing){roster->revision, roster->band, rank});
}

static void attach(struct realm *realm, struct session *session, struct tie *tie)
{
    if (!tie->band.id || tie->copy) return;
    if (!tie->counted) presence_tell(realm, tie->band.id, session->character.id, 1);
    tie->counted = true;
    tie->session = session;
    struct band *copy = tie->copy = band_open(realm, tie->band.id);
    list_append(&copy->ties, &tie->in_copy);
    if (copy->known && copy->roster.revision < tie->revision) band_read(realm, copy);
    if (tie->doubted) band_doubt(realm, copy);
    tie->doubted = false;
    follow(realm, tie);
    if (tie->copy) telling_whole(realm, copy, tie);
}

void tie_set(struct realm *realm, struct session *session, enum band_kind kind,
             const struct standing *standing)
{
    struct tie *tie = tie_of(session, kind);
    if (!standing || standing->band.id != tie->band.id) untie(realm, session, kind);
    if (!standing || standing->revision < tie->revision) return;
    note(realm, session, kind, standing);
    if (!session_is_leaving(session) && session->stage == STAGE_WORLD) attach(realm, session, tie);
}

void ties_attach(struct realm *realm, struct session *session)
{
    if (session_is_leaving(session)) return;
    seat_set_party(realm, &session->seat, session->party);
    for (unsigned i = 0; i < BAND_KINDS; i++) attach(realm, session, &session->ties.of[i]);
    passage_enforce(realm, session);
}

void ties_detach(struct session *session)
{
    for (unsigned i = 0; i < BAND_KINDS; i++) detach(&session->ties.of[i]);
    timer_cancel(&session->ties.eviction);
}

void ties_end(struct realm *realm, struct session *session)
{
    for (unsigned i = 0; i < BAND_KINDS; i++) end(realm, session, &session->ties.of[i]);
    timer_cancel(&session->ties.eviction);
}

void ties_update(struct realm *realm, struct band *band, const struct roster *old)
{
    LIST_EACH_SAFE (link, &band->ties) follow(realm, CONTAINER_OF(link, struct tie, in_copy));
    telling_changes(realm, band, old);
    telling_whole(realm, band, NULL);
}

void ties_doubt(struct realm *realm, struct session *session, uint64_t position)
{
    if (position <= session->ties.read_at_position) return;
    for (unsigned i = 0; i < BAND_KINDS; i++)
        if (session->ties.of[i].copy) band_doubt(realm, session->ties.of[i].copy);
}

static const struct tie *tie_for(const struct session *session, const struct bulletin *line)
{
    if (line->channel != CHANNEL_PARTY && line->channel != CHANNEL_GUILD) return NULL;
    return &session->ties.of[line->channel == CHANNEL_GUILD];
}

/* The speaker's own last line needs no naming if it was said here: one origin stays in order. */
void ties_mark(const struct realm *realm, const struct session *session, struct bulletin *line)
{
    const struct tie *tie = tie_for(session, line);
    if (!tie || !tie->copy) return;
    line->values[0] = tie->revision;
    bool follows_own = line->after.origin && line->after.origin != realm->incarnation;
    if (!follows_own && realm->now.ms < tie->copy->heard_ms + NEWS_FRESH_MS)
        line->after = tie->copy->heard;
}

bool ties_withhold(struct realm *realm, const struct session *session, const struct bulletin *line)
{
    const struct tie *tie = tie_for(session, line);
    if (!tie || !tie->copy || !band_in_doubt(tie->copy) || line->values[0] <= tie->revision)
        return false;
    realm->stats.lines_withheld++;
    return true;
}
