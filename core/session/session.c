#include "core/instance/broadcast.h"
#include "core/instance/movement.h"
#include "core/item/trade.h"
#include "core/session/flow.h"

enum {
    EMOTE_INTERVAL_MS = 1000,
    AUTOSAVE_BEAT_MS = 500,
    PAUSE_MS_MIN = 20,
    PAUSE_MS_MAX = 250,
    /* Longer than a dead server's lease lasts. One who is in the world can do nothing meanwhile. */
    PATIENCE_ENTERING_MS = 12000,
    PATIENCE_IN_WORLD_MS = 2000,
};

struct session *session_open(struct realm *realm, struct conn *conn, struct secret secret,
                             struct token token, uint64_t address)
{
    CHECK(!realm->stopping);
    struct session *session = NEW(struct session);
    session->id = realm_serial(realm);
    session->conn = conn;
    session->secret = secret;
    session->token = token;
    session->address = address;
    session->player.light = LIGHT_NONE;
    table_put(&realm->sessions, session->id, session);
    return session;
}

void session_free(struct session *session)
{
    login_free(session->login);
    token_forget(session);
    inventory_free(&session->player.inventory);
    trade_free(&session->player);
    free(session->player.unit.entity.fields.items);
    free(session->hearer.bookmark);
    speech_free(&session->speaker);
    free(session->player.menu);
    free(session->farewell);
    crossing_free(&session->crossing);
    free(session);
}

bool session_in_epoch(const struct session *session, uint16_t epoch)
{
    return session->player.unit.instance && epoch == session->epoch;
}

struct session_ref session_ref(const struct realm *realm, const struct session *session)
{
    return (struct session_ref){session->id, realm->shard};
}

void session_send(struct realm *realm, const struct session *session, const struct message *message)
{
    if (session->conn) realm_emit(realm, EFFECT_SEND, session->conn)->message = *message;
}

void session_reply(struct realm *realm, const struct session *session, enum message_type type,
                   enum result result)
{
    session_send(realm, session, &(struct message){.type = type, .result = (uint8_t)result});
}

void session_store(struct realm *realm, struct session *session, struct store_request *request,
                   void (*done)(struct realm *realm, struct store_request *request))
{
    session->awaited++;
    realm_store(realm, request, done, session);
}

bool session_pause(struct realm *realm, struct session *session,
                   void (*fire)(void *realm, struct timer *timer))
{
    if (session->paused_ms >=
        (session->stage == STAGE_ENTERING ? PATIENCE_ENTERING_MS : PATIENCE_IN_WORLD_MS))
        return false;
    uint32_t pause_ms =
        MIN(MAX(session->paused_ms, (uint32_t)PAUSE_MS_MIN), (uint32_t)PAUSE_MS_MAX);
    session->paused_ms += pause_ms;
    session->awaited++;
    realm_arm(realm, &session->pause, pause_ms, fire);
    return true;
}

struct whereabouts session_whereabouts(const struct session *session)
{
    const struct player *player = &session->player;
    if (!player->unit.instance) return session->last;
    return (struct whereabouts){player->unit.instance->map, player->unit.entity.at,
                                player->unit.entity.heading};
}

/* Takes the player out of its instance, if it is in one. The seat is kept. */
void session_withdraw(struct realm *realm, struct session *session)
{
    if (!session->player.unit.instance) return;
    session->last = session_whereabouts(session);
    player_leave(realm, &session->player);
}

static void time_to_resume_passed(void *context, struct timer *timer)
{
    session_end(context, CONTAINER_OF(timer, struct session, timer), CLOSE_IDLE_TIMEOUT);
}

static void autosave(void *context, struct timer *timer);

/* Autosaves fall on a coarse beat, so that many share one sync of the disk. */
static void arm_autosave(struct realm *realm, struct session *session, uint64_t within_ms)
{
    uint64_t latest_ms = realm->now.ms + within_ms;
    session->timer.fire = autosave;
    wheel_arm(&realm->wheel, &session->timer, latest_ms - latest_ms % AUTOSAVE_BEAT_MS);
}

static void autosave(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct session *session = CONTAINER_OF(timer, struct session, timer);
    arm_autosave(realm, session, (uint64_t)realm->settings->autosave_s * 1000);
    if (!session->saving && !session->journey.stage) save_character(realm, session, SAVE_PROGRESS);
    if (realm->pooled) sanction_review(realm, session);
}

void session_arm_timer(struct realm *realm, struct session *session)
{
    const struct settings *settings = realm->settings;
    if (session->conn) {
        /* The first comes at a random point, so that a wave of logins is not one of saves. */
        arm_autosave(realm, session, random_below(&realm->random, settings->autosave_s * 1000));
        return;
    }
    session->timer.fire = time_to_resume_passed;
    wheel_arm(&realm->wheel, &session->timer,
              session->disconnected_ms + (uint64_t)settings->resume_s * 1000);
}

/* The account is released only now that every commit is durable, so the next login sees them. */
static void finish(struct realm *realm, struct session *session)
{
    bool resumable = session->end_reason == CLOSE_REPLACED;
    if (session->account)
        accounts_tell(realm,
                      (struct mail){.type = MAIL_RELEASE,
                                    .result = resumable ? RESULT_OK : RESULT_EXPIRED,
                                    .account = session->account,
                                    .session = session_ref(realm, session),
                                    .bequest = {.seat = session->seat,
                                                .character = session->character.id,
                                                .character_version = session->character_version,
                                                .clearance = session->clearance.version,
                                                .unheard = session->hearer.position,
                                                .bookmark = session->hearer.bookmark,
                                                .map = session->last.map,
                                                .at = session->last.at,
                                                .heading = session->last.heading}});
    if (session->account) session->hearer.bookmark = NULL;
    if (session->conn) {
        struct effect *close = realm_emit(realm, EFFECT_CLOSE, session->conn);
        close->reason = session->end_reason;
        TEXT_COPY(close->detail, session->farewell ? session->farewell : "");
    }
    timer_cancel(&session->timer);
    table_remove(&realm->sessions, session->id);
    session_free(session);
}

/* The player stands until its deals are over. Otherwise hanging up would skip their handlers. */
static void leave(struct realm *realm, struct session *session)
{
    struct player *player = &session->player;
    if (player->deals == 0) {
        session_withdraw(realm, session);
    } else if (player->unit.instance) {
        player->intent_new = false;
        movement_stop(realm, &player->unit);
    }
}

void session_settle(struct realm *realm, struct session *session)
{
    if (session_is_leaving(session) || session->journey.stage) crossing_end_detours(realm, session);
    if (session_is_leaving(session)) leave(realm, session);
    if (session->awaited > 0) return;
    if (!session->conn && session->stage < STAGE_ENTERING) session->ending = true;

    if (session->ending) {
        journey_abandon(realm, session);
        if (session->owns_character)
            save_character(realm, session, SAVE_LAST);
        else
            finish(realm, session);
    } else if (session->journey.stage) {
        journey_advance(realm, session);
    } else if (session->save_due) {
        save_character(realm, session, SAVE_PROGRESS);
    } else {
        crossing_consider(realm, session);
    }
}

void session_answered(struct realm *realm, struct session *session)
{
    CHECK(session->awaited > 0);
    session->awaited--;
    session_settle(realm, session);
}

void session_mark_end(struct realm *realm, struct session *session, enum close_reason reason)
{
    if (session->ending) return;
    session->ending = true;
    session->end_reason = reason;
    hearing_pause(realm, session);
    ties_end(realm, session);
    if (session->login) login_abandon(realm, session);
    timer_cancel(&session->timer);
}

void session_end(struct realm *realm, struct session *session, enum close_reason reason)
{
    if (session->ending) return;
    session_mark_end(realm, session, reason);
    session_settle(realm, session);
}

void session_disconnect(struct realm *realm, struct session *session, bool resumable)
{
    session->conn = session->player.viewer.conn = NULL;
    hearing_pause(realm, session);
    ties_end(realm, session);
    if (session->ending) return;
    if (!resumable || realm->settings->resume_s == 0 ||
        (session->stage < STAGE_ENTERING && !session->resuming)) {
        session_end(realm, session, CLOSE_LOGGED_OUT);
        return;
    }
    session->disconnected_ms = realm->now.ms;
    session->save_due = true;
    session_arm_timer(realm, session);
    session_settle(realm, session);
}

static void emote(struct realm *realm, struct session *session, uint16_t gesture)
{
    const struct player *player = &session->player;
    if (realm->now.ms < session->next_emote_ms) return;
    session->next_emote_ms = realm->now.ms + EMOTE_INTERVAL_MS;
    struct message message = {.type = MESSAGE_EMOTED, .emoted = {player->unit.entity.id, gesture}};
    broadcast_view(realm, player->unit.instance, player->unit.entity.at, &message, player);
}

static void intend(struct session *session, const struct request *request)
{
    struct intent intent = {.kind = INTENT_STAND};
    if (request->type == REQUEST_WALK)
        intent = (struct intent){.kind = INTENT_WALK, .heading = request->heading};
    if (request->type == REQUEST_GO_TO)
        intent =
            (struct intent){.kind = INTENT_GO_TO, .goal = {request->go_to.x, request->go_to.y, 0}};
    player_intend(&session->player, intent, request->sequence);
}

static void request_in_world(struct realm *realm, struct session *session,
                             const struct request *request)
{
    enum request_type type = request->type;
    realm->stats.stale_requests += request->epoch != session->epoch;

    if (request_is_action(type))
        action_request(realm, session, request);
    else if (!session_in_epoch(session, request->epoch) || type == REQUEST_CHECK_VIEW)
        return;
    else if (type == REQUEST_ENTER_MAP)
        journey_request(realm, session, request->map);
    else if (type == REQUEST_EMOTE)
        emote(realm, session, request->emote);
    else
        intend(session, request);
}

static enum stage stage_for(enum request_type type)
{
    if (type >= REQUEST_WALK) return STAGE_WORLD;
    return type >= REQUEST_LIST_CHARACTERS ? STAGE_LOBBY : STAGE_GREETED;
}

bool session_request(struct realm *realm, struct session *session, const struct request *request)
{
    if (session->ending) return true;
    if (request->type != REQUEST_LOGOUT && session->stage != stage_for(request->type)) return false;

    switch (request->type) {
    case REQUEST_LOGOUT: session_end(realm, session, CLOSE_LOGGED_OUT); break;
    case REQUEST_REGISTER:
    case REQUEST_LOGIN: login_by_password(realm, session, request); break;
    case REQUEST_RESUME: login_resume(realm, session, request); break;
    case REQUEST_LIST_CHARACTERS: lobby_list(realm, session); break;
    case REQUEST_CREATE_CHARACTER: lobby_create(realm, session, request->name); break;
    case REQUEST_SELECT_CHARACTER: lobby_select(realm, session, request->character); break;
    case REQUEST_CHAT: speech_request(realm, session, request); break;
    default:
        CHECK(session->stage == STAGE_WORLD);
        if (request_is_of_band(request->type))
            asking_request(realm, session, request);
        else
            request_in_world(realm, session, request);
        break;
    }
    return true;
}

bool session_vouch(struct realm *realm, struct session *session, enum result verdict,
                   enum account_kind kind, const char *name)
{
    if (session->ending) return true;
    if (session->stage != STAGE_GREETED) return false;
    login_vouched(realm, session, verdict, kind, name);
    return true;
}
