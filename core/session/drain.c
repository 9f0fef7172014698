/* Hands every player to another server, to the place where it stands. Those of one instance go
 * together and to one server, since none of them can enter there until the last has left here. */
#include "core/session/flow.h"

enum {
    BEAT_MS = 50,
    BEATS = 40, /* In which all are sent on their way. */
    PER_BEAT_MIN = 8,
    DRAIN_MS_MAX = 20000,
};

static const struct pool_member *choose(struct realm *realm)
{
    return pool_choose(&realm->pool, realm->departures.sent, realm->incarnation, &realm->random);
}

void drain_divert(struct realm *realm, struct session *session)
{
    struct departures *departures = &realm->departures;
    uint64_t instance = session->seat.group ? session->seat.instance : 0;
    const struct seat *seat = &session->seat;
    if (seat->ground == PLACE_RUN && session->journey.to.map->group == seat->group)
        session->journey.company = seat->owner ? seat->owner : seat->instance;
    const struct pool_member *member = pool_find(&realm->pool, departures->last_server);
    if (!instance || instance != departures->last_instance || !handoff_may_go_to(member))
        member = choose(realm);
    if (!member || !handoff_may_bounce(session)) {
        realm->stats.no_server++;
        session_mark_end(realm, session, CLOSE_SHUTDOWN);
    } else {
        departures->last_instance = instance;
        departures->last_server = member->incarnation;
        handoff_plan(realm, session, member);
    }
    session_nudge(realm, session);
}

static int compare_sessions(const void *a, const void *b)
{
    const struct session *left = *(struct session *const *)a, *right = *(struct session *const *)b;
    if (left->seat.instance != right->seat.instance)
        return left->seat.instance < right->seat.instance ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

/* One that is on its way in is diverted when its journey begins. */
static bool has_a_character(const struct session *session)
{
    return session->conn && (session->stage >= STAGE_ENTERING || session->pass);
}

static void beat(void *context, struct timer *timer)
{
    struct realm *realm = context;
    if (realm->now.ms >= realm->departures.drain_ends_ms) {
        realm_stop(realm);
        return;
    }
    realm_arm(realm, timer, BEAT_MS, beat);

    /* Either step may take the session out of the table. */
    struct session **sessions = memory_new(realm->sessions.count, sizeof(struct session *));
    struct session *session;
    uint32_t count = 0, quota = realm->departures.drain_per_beat;
    TABLE_EACH (session, &realm->sessions) sessions[count++] = session;
    qsort(sessions, count, sizeof(struct session *), compare_sessions);

    for (uint32_t i = 0; i < count; i++) {
        session = sessions[i];
        if (!has_a_character(session)) {
            session_end(realm, session, CLOSE_SHUTDOWN);
        } else if (quota > 0 && session->stage == STAGE_WORLD && !session->journey.stage &&
                   !session->ending) {
            quota--;
            journey_plan(session, session_whereabouts(session));
            session_settle(realm, session);
        }
    }
    free(sessions);
}

void realm_drain(struct realm *realm)
{
    if (realm->stopping) return;
    if (!choose(realm)) {
        realm_stop(realm);
        return;
    }
    realm->stopping = realm->draining = true;
    copies_stop(realm);
    struct departures *departures = &realm->departures;
    departures->drain_ends_ms = realm->now.ms + DRAIN_MS_MAX;
    departures->drain_per_beat = MAX(PER_BEAT_MIN, realm->sessions.count / BEATS + 1);
    realm_arm(realm, &departures->drain_beat, 0, beat);
}
