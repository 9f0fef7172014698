/* An account is in play on one server at a time. Its hold is read before any of its other rows,
 * taken in the batch that enters the world, and released in the batch of the last save. So if the
 * entering batch is applied, nobody has written those rows since they were read. */
#include <inttypes.h>

#include "core/session/flow.h"

void hold_put(struct store_request *batch, uint64_t account, struct hold was, uint32_t incarnation)
{
    struct record record = {RECORD_HOLD, was.version + 1, .hold = {account, incarnation}};
    store_put(batch, &record, was.version);
}

/* This server's own is free, since the account's home has let the session in. */
static bool is_free(const struct realm *realm, struct hold hold)
{
    return hold.incarnation == 0 || hold.incarnation == realm->incarnation ||
           realm_is_gone(realm, hold.incarnation);
}

static void read_again(void *context, struct timer *timer)
{
    struct session *session = CONTAINER_OF(timer, struct session, pause);
    if (!session->ending) hold_read(context, session);
    session_answered(context, session);
}

void hold_await(struct realm *realm, struct session *session)
{
    if (session_pause(realm, session, read_again)) return;
    realm->stats.holds_timed_out++;
    lobby_refuse_entry(realm, session, RESULT_IN_PLAY);
}

/* At every reading, since a bulletin may be lost, and a session may be between shards. */
static void ask_holder(struct realm *realm, const struct session *session)
{
    const struct pool_member *holder = pool_find(&realm->pool, session->hold.incarnation);
    /* A dead server's players all wait at once, and must not crowd the bus. */
    if ((holder && !holder->healthy) || !bus_takes_chat(realm)) return;
    bus_publish(realm,
                &(struct bulletin){.kind = BULLETIN_WANTED,
                                   .audience = session->account,
                                   .values = {session->hold.incarnation, session->hold.version}});
}

static void got(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    const struct record *row = request->status == STORE_OK ? request->rows.items : NULL;
    session->hold = row ? (struct hold){row->version, row->hold.incarnation} : (struct hold){0};

    if (!row && request->status != STORE_NOT_FOUND) {
        lobby_refuse_entry(realm, session, result_of(request->status));
    } else if (realm->role == ROLE_LOGIN || is_free(realm, session->hold)) {
        lobby_read_character(realm, session);
    } else if (!session->ending) {
        ask_holder(realm, session);
        hold_await(realm, session);
    }
    session_answered(realm, session);
}

void hold_read(struct realm *realm, struct session *session)
{
    session_store(realm, session, store_get(key_hold(session->account)), got);
}

/* A request names the hold's version, so a late one cannot end a session that came after it. One
 * that is still entering will have a version of its own, and be asked again. */
void hold_wanted(struct realm *realm, const struct mail *mail)
{
    struct session *session = table_get(&realm->sessions, mail->session.id);
    if (!session || session->ending) return;
    if (session->owns_character ? session->hold.version != mail->hold_version
                                : session->stage == STAGE_ENTERING)
        return;
    realm->stats.evictions++;
    session_end(realm, session, CLOSE_REPLACED);
}

static void released(struct realm *realm, struct store_request *request)
{
    if (request->status == STORE_OK)
        realm_log(realm, LOG_INFO, "released account %" PRIu64 ", whose last save had failed",
                  request->ops.items[0].record.hold.account);
}

void hold_release_stale(struct realm *realm, uint64_t account, uint64_t version)
{
    /* Both come from the bus. No hold ever gets so far. */
    if (realm->stopping || !account || version == 0 || version > (uint64_t)AMOUNT_MAX) return;
    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = true;
    hold_put(batch, account, (struct hold){.version = version}, 0);
    realm_store(realm, batch, released, NULL);
}
