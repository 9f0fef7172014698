/* A decree at the session that has its character. The proceeding is lent to this shard until the
 * report: RESULT_BUSY to try again, or RESULT_OFFLINE if the character is not this session's. */
#include "core/admin/proceeding.h"
#include "core/item/deal.h"

const char *activity_name(enum activity activity)
{
    static const char *const names[ACTIVITIES] = {"queued",  "lobby",     "entering",
                                                  "playing", "lingering", "leaving"};
    return names[activity];
}

static enum activity activity_of(const struct session *session)
{
    if (session->ending) return ACTIVITY_LEAVING;
    if (!session->account) return ACTIVITY_QUEUED;
    if (!session->conn) return ACTIVITY_LINGERING;
    if (session->stage == STAGE_WORLD) return ACTIVITY_PLAYING;
    return session->stage == STAGE_ENTERING ? ACTIVITY_ENTERING : ACTIVITY_LOBBY;
}

static struct player_report report_on(const struct realm *realm, const struct session *session)
{
    struct player_report report = {.activity = activity_of(session),
                                   .shard = realm->shard,
                                   .account = session->clearance.account};
    if (session->stage != STAGE_WORLD) return report;
    report.character = session->character.id;
    report.instance = session->seat.instance;
    report.location = location_of(session_whereabouts(session));
    report.level = session->player.unit.entity.vitals.level;
    report.health = session->player.unit.entity.vitals.health;
    TEXT_COPY(report.name, session->character.name);
    return report;
}

void realm_each_player(const struct realm *realm,
                       void (*visit)(void *context, const struct player_report *player),
                       void *context)
{
    const struct session *session;
    TABLE_EACH (session, &realm->sessions) {
        if (!session->clearance.account) continue;
        struct player_report report = report_on(realm, session);
        visit(context, &report);
    }
}

static void report(struct realm *realm, struct proceeding *proceeding, enum result result)
{
    realm_post(realm, proceeding->shard,
               (struct mail){.type = MAIL_REPORT, .result = result, .proceeding = proceeding});
}

static void granted(struct realm *realm, struct deal *deal, enum result result)
{
    struct proceeding *proceeding = deal->owner;
    if (result == RESULT_OK) grant_note(proceeding->decree, deal);
    report(realm, proceeding, result);
}

static enum result grant(struct realm *realm, struct proceeding *proceeding, struct player *player)
{
    struct deal *deal = grant_plan(proceeding, player);
    deal->done = granted;
    deal->owner = proceeding;
    return deal_submit(realm, deal);
}

/* A script or a party may have sent the player elsewhere instead. */
void visit_journey_ended(struct realm *realm, struct session *session, enum result result)
{
    struct proceeding *proceeding = session->escort;
    if (!proceeding) return;
    session->escort = NULL;
    struct whereabouts to = session->journey.to;
    bool as_asked = to.map == proceeding->to.map && position_equal(to.at, proceeding->to.at);
    report(realm, proceeding, as_asked ? result : RESULT_BUSY);
}

static enum result act(struct realm *realm, struct proceeding *proceeding, struct session *session)
{
    struct decree *decree = proceeding->decree;
    struct player *player = &session->player;
    if (session->stage < STAGE_ENTERING || session->character.id != decree->character)
        return RESULT_OFFLINE;
    if (decree->type == DECREE_LOCATE) {
        decree->player = report_on(realm, session);
        return RESULT_OK;
    }
    /* One that only lingers is in no instance to deal in. Once it has ended, the row is edited. */
    if (!session->conn) {
        session_end(realm, session, CLOSE_LOGGED_OUT);
        return RESULT_BUSY;
    }
    if (!player->unit.instance || !player_may_teleport(player)) return RESULT_BUSY;
    if (decree->type == DECREE_GRANT) return grant(realm, proceeding, player);
    session->escort = proceeding;
    player_teleport(realm, player, proceeding->to);
    return RESULT_PENDING;
}

/* A session that is not here has ended, or is moving. */
void visit_session(struct realm *realm, const struct mail *mail)
{
    struct session *session = table_get(&realm->sessions, mail->session.id);
    enum result result = session ? act(realm, mail->proceeding, session) : RESULT_BUSY;
    if (result != RESULT_PENDING) report(realm, mail->proceeding, result);
}
