/* The end of a journey that leads to another server. The player leaves its instance, and whatever
 * that begins is stored. Then one batch saves the character, releases the account and stores the
 * token. Only after that does the client learn the token. */
#include <string.h>

#include "core/admin/proceeding.h"
#include "core/session/flow.h"

bool handoff_may_go_to(const struct pool_member *member)
{
    return member && member->healthy && member->status == MEMBER_OPEN;
}

bool handoff_has_room(const struct realm *realm, const struct pool_member *member)
{
    uint64_t on_their_way = realm->departures.sent[member - realm->pool.members];
    return member->players + on_their_way < member->capacity;
}

void handoff_plan(struct realm *realm, struct session *session, const struct pool_member *member)
{
    session->journey.stage = JOURNEY_ELSEWHERE;
    session->journey.server = member->incarnation;
    realm->departures.sent[member - realm->pool.members]++;
}

bool handoff_may_bounce(const struct session *session)
{
    return !session->pass || session->pass->bounces < BOUNCES_MAX;
}

static struct record token_for(struct realm *realm, struct session *session)
{
    const struct journey *journey = &session->journey;
    const struct token_record *pass = session->pass;
    struct token_record token = {
        .incarnation = journey->server,
        .leaver = pass ? pass->leaver : 0,
        .digest_size = TOKEN_DIGEST_BYTES,
        .account = session->account,
        .character = session->character.id,
        .expires_wall_ms = realm->now.wall_ms + TOKEN_LIFE_MS,
        .clearance = session->clearance.version,
        .character_version = session->character_version + session->owns_character,
        .company = journey->company,
        .revives = journey->revives,
        .bounces = pass ? pass->bounces + 1 : 0,
    };
    if (realm->draining) token.leaver = realm->incarnation;
    memcpy(token.digest, session->token.digest, sizeof token.digest);
    if (journey->to.map) token.to = location_of(journey->to);

    _Static_assert((int)BOOKMARK_BYTES_MAX <= TOKEN_BOOKMARK_BYTES_MAX, "a bookmark fits");
    struct bookmark bookmark = hearing_depart(realm, session);
    struct writer writer = {.bytes = token.bookmark, .capacity = sizeof token.bookmark};
    bookmark_write(&writer, &bookmark);
    token.bookmark_size = (uint16_t)writer.size;
    return (struct record){RECORD_TOKEN, 1, .token = token};
}

static void send_off(struct realm *realm, struct session *session)
{
    const struct pool_member *member = pool_find(&realm->pool, session->journey.server);
    if (session->ending) return;
    session_mark_end(realm, session, member ? CLOSE_HANDED_OFF : CLOSE_SHUTDOWN);
    if (!member) return;
    realm->stats.handoffs++;
    struct message message = {.type = MESSAGE_HANDOFF,
                              .handoff = {.port = member->port, .token = session->token.secret}};
    TEXT_COPY(message.handoff.host, member->host);
    session_send(realm, session, &message);
}

static void renewed(struct realm *realm, struct store_request *request)
{
    send_off(realm, request->owner);
    session_answered(realm, request->owner);
}

/* A store that stalls must not use up the token's life before the client has it. */
static void renew(struct realm *realm, struct session *session, struct record token)
{
    token.version++;
    token.token.expires_wall_ms = realm->now.wall_ms + TOKEN_LIFE_MS;
    struct store_request *batch = realm_batch(realm);
    store_put(batch, &token, token.version - 1);
    session_store(realm, session, batch, renewed);
}

/* A player that has left its instance goes back into it, where it stood. */
static void fail(struct realm *realm, struct session *session, enum result result)
{
    realm->stats.handoffs_failed++;
    if (realm->draining) {
        session_mark_end(realm, session, CLOSE_SHUTDOWN);
        return;
    }
    journey_refuse(realm, session, result);
    if (session->stage == STAGE_WORLD && !session->player.unit.instance)
        session->journey = (struct journey){.stage = JOURNEY_STORED, .to = session->last};
}

static void issued(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    const struct record *token = &request->ops.items[0].record;
    if (request->status != STORE_OK) {
        fail(realm, session, result_of(request->status));
    } else {
        realm->stats.saves += session->owns_character;
        session->owns_character = false;
        visit_journey_ended(realm, session, RESULT_OK);
        seat_vacate(realm, &session->seat);
        if (token->token.expires_wall_ms - realm->now.wall_ms < TOKEN_LIFE_MS / 2)
            renew(realm, session, *token);
        else
            send_off(realm, session);
    }
    session_answered(realm, session);
}

void handoff_advance(struct realm *realm, struct session *session)
{
    if (!session->conn || !pool_find(&realm->pool, session->journey.server)) {
        fail(realm, session, RESULT_NO_SERVER);
        session_nudge(realm, session);
        return;
    }
    session_withdraw(realm, session);
    if (session->awaited > 0) return;

    struct store_request *batch = realm_batch(realm);
    struct record record = token_for(realm, session);
    store_put(batch, &record, VERSION_ABSENT);
    if (session->owns_character) {
        record = save_record(realm, session, SAVE_JOURNEY);
        record.character.owner_incarnation = 0;
        store_put(batch, &record, session->character_version);
    }
    if (session->hold.incarnation == realm->incarnation)
        hold_put(batch, session->account, session->hold, 0);
    session_store(realm, session, batch, issued);
}
