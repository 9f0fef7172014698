/* Redeeming a token, and sweeping up those that nobody redeems. A token's key holds the incarnation
 * that it is for, so any other finds nothing, and leaves it good. Deleting it is what uses it: of
 * two who have both read it, the store lets one. That batch expects the account's sanction too, so
 * a token from before a kick displaces no session from after it. */
#include "core/session/flow.h"

enum {
    SWEEP_EVERY_MS = 10000,
    /* Until then, its issuer may yet renew it. */
    SWEEP_GRACE_MS = 30000,
};

static void refuse(struct realm *realm, struct session *session, enum store_status status)
{
    bool is_spent = status == STORE_OK || status == STORE_NOT_FOUND || status == STORE_CONFLICT;
    realm->stats.tokens_refused += is_spent;
    login_refuse(realm, session, is_spent ? RESULT_EXPIRED : result_of(status));
}

static void sanction_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status == STORE_OK) sanction_enforce(realm, session, request->rows.items);
    refuse(realm, session, STORE_CONFLICT);
    session_answered(realm, session);
}

static void deleted(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    struct clearance clearance = {session->pass->account, session->pass->clearance};
    if (request->status == STORE_OK) {
        realm->stats.tokens_redeemed++;
        login_claim_as(realm, session, clearance);
    } else if (request->status == STORE_CONFLICT) {
        session->clearance = clearance;
        session_store(realm, session, store_get(key_sanction(clearance.account)), sanction_read);
    } else {
        refuse(realm, session, request->status);
    }
    session_answered(realm, session);
}

/* It is judged by when it was shown, so that a slow store does not make it late. */
static void got(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    const struct record *row = request->status == STORE_OK ? request->rows.items : NULL;
    if (row && row->token.expires_wall_ms > session->shown_wall_ms) {
        *session->pass = row->token;
        struct store_request *batch = realm_batch(realm);
        batch->uses_reserve = true;
        store_delete(batch, request->key, row->version);
        store_expect(batch, key_sanction(row->token.account), row->token.clearance);
        session_store(realm, session, batch, deleted);
    } else {
        refuse(realm, session, request->status);
    }
    session_answered(realm, session);
}

bool session_redeem(struct realm *realm, struct session *session,
                    const uint8_t digest[TOKEN_DIGEST_BYTES])
{
    if (session->ending) return true;
    if (session->stage != STAGE_GREETED) return false;
    login_begin(session);
    session->pass = NEW(struct token_record);
    session->shown_wall_ms = realm->now.wall_ms;
    session_store(realm, session, store_get(key_token(realm->incarnation, digest)), got);
    return true;
}

void token_forget(struct session *session)
{
    free(session->pass);
    session->turned_back = RESULT_OK;
    session->pass = NULL;
}

/* This server's world may not be the issuer's, so nothing is taken on trust. */
static bool place(struct realm *realm, const struct location *location, struct whereabouts *out)
{
    const struct map *map = world_map(realm->world, location->map);
    if (!map) return false;
    bool is_blocked = terrain_blocked(&map->terrain, position_tile(location->at));
    *out = (struct whereabouts){map, is_blocked ? map_spawn(map, &realm->random) : location->at,
                                location->heading};
    return true;
}

bool token_lead(struct realm *realm, struct session *session)
{
    struct token_record *pass = session->pass;
    if (!pass) return false;
    bool is_current = pass->character_version == session->character_version;
    struct reader reader = {.bytes = pass->bookmark, .size = pass->bookmark_size};
    struct bookmark bookmark = bookmark_read(&reader);
    if (is_current && !reader.failed) hearing_inherit(realm, session, &bookmark);

    struct whereabouts to;
    if (!is_current || !place(realm, &pass->to, &to)) {
        pass->to = (struct location){0};
        return false;
    }
    journey_plan(session, to);
    session->journey.company = pass->company;
    session->journey.revives = pass->revives;
    return true;
}

bool token_turn_back(struct realm *realm, struct session *session)
{
    struct token_record *pass = session->pass;
    if (!pass || !pass->to.map[0]) return false;
    pass->to = (struct location){0};
    struct whereabouts to;
    if (!place(realm, &session->character.previous, &to) || to.map == session->journey.to.map)
        return false;
    session->journey.to = to;
    return true;
}

static void swept(struct realm *realm, struct store_request *request)
{
    realm->departures.sweeping = false;
    if (request->status != STORE_OK) return;
    realm->stats.tokens_swept += request->ops.count;
    realm->departures.sweep_due_ms = 0; /* There may be more. */
}

/* Each server sweeps its own and those of the gone. A conflict waits for the next round. */
static void scanned(struct realm *realm, struct store_request *request)
{
    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = true;
    for (uint32_t i = 0; i < request->rows.count; i++) {
        const struct record *row = &request->rows.items[i];
        uint32_t server = row->token.incarnation;
        if (server == realm->incarnation
                ? row->token.expires_wall_ms + SWEEP_GRACE_MS <= realm->now.wall_ms
                : realm_is_gone(realm, server))
            store_delete(batch, key_of(row), row->version);
    }
    realm->departures.sweeping = batch->ops.count > 0;
    if (realm->departures.sweeping)
        realm_store(realm, batch, swept, NULL);
    else
        store_request_free(batch);
}

void tokens_sweep(struct realm *realm)
{
    struct departures *departures = &realm->departures;
    if (realm->shard != 0 || realm->role == ROLE_LOGIN || realm->stopping || departures->sweeping ||
        realm->now.ms < departures->sweep_due_ms)
        return;
    departures->sweeping = true;
    departures->sweep_due_ms = realm->now.ms + SWEEP_EVERY_MS;
    realm_store(realm, store_scan(key_tokens(), STORE_SCAN_ROWS_MAX), scanned, NULL);
}
