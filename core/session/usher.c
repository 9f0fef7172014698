/* The login role's choice of a game server. The first of these that takes players is it:
 *
 *   1  the one that has the account in play, which can end the older session by itself
 *   2  the one that has the map where the character comes back, if it has room
 *   3  pool_choose()'s, with the tokens in the store counted as seats
 */
#include <string.h>

#include "core/session/flow.h"

void departures_pool_changed(struct realm *realm)
{
    memset(realm->departures.sent, 0, sizeof realm->departures.sent);
    realm->departures.pool_wall_ms = realm->now.wall_ms;
    tokens_sweep(realm);
}

/* A token issued since the pool was read may be redeemed already, and so be in no count but that of
 * the shard which sent it. If it is not, it is in both. */
static void count_expected(const struct realm *realm, const struct store_request *scan,
                           uint32_t expected[POOL_MEMBERS_MAX])
{
    uint32_t recent[POOL_MEMBERS_MAX] = {0};
    for (uint32_t i = 0; i < scan->rows.count; i++) {
        const struct token_record *token = &scan->rows.items[i].token;
        const struct pool_member *member = pool_find(&realm->pool, token->incarnation);
        if (!member || token->expires_wall_ms <= realm->now.wall_ms) continue;
        bool is_recent = token->expires_wall_ms - TOKEN_LIFE_MS >= realm->departures.pool_wall_ms;
        (is_recent ? recent : expected)[member - realm->pool.members]++;
    }
    for (uint32_t i = 0; i < realm->pool.count; i++)
        expected[i] += MAX(recent[i], realm->departures.sent[i]);
}

/* One scan serves all who have come meanwhile. Their tokens are committed before the next scan is
 * made, so that one sees them. */
static void tokens_scanned(struct realm *realm, struct store_request *request)
{
    uint32_t expected[POOL_MEMBERS_MAX] = {0};
    count_expected(realm, request, expected);

    struct departures *departures = &realm->departures;
    for (uint32_t i = 0; i < departures->choosers.count; i++) {
        struct session *session = departures->choosers.items[i];
        const struct pool_member *member = pool_choose(&realm->pool, expected, 0, &realm->random);
        if (member) {
            expected[member - realm->pool.members]++;
            handoff_plan(realm, session, member);
        } else {
            realm->stats.no_server++;
            lobby_refuse_entry(realm, session, RESULT_NO_SERVER);
        }
        session_answered(realm, session);
    }
    departures->choosers.count = 0;
}

static void choose(struct realm *realm, struct session *session)
{
    session->awaited++;
    *ARRAY_PUSH(&realm->departures.choosers) = session;
    if (realm->departures.choosers.count == 1)
        realm_store(realm, store_scan(key_tokens(), STORE_SCAN_ROWS_MAX), tokens_scanned, NULL);
}

static bool try_server(struct realm *realm, struct session *session, uint32_t incarnation)
{
    const struct pool_member *member = pool_find(&realm->pool, incarnation);
    if (!handoff_may_go_to(member)) return false;
    handoff_plan(realm, session, member);
    return true;
}

/* A wrong guess costs only a second handoff. */
static void claim_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    uint32_t holder = request->status == STORE_OK ? request->rows.items[0].claim.incarnation : 0;
    const struct pool_member *member = pool_find(&realm->pool, holder);
    if (!member || !handoff_has_room(realm, member) || !try_server(realm, session, holder))
        choose(realm, session);
    session_answered(realm, session);
}

void usher_in(struct realm *realm, struct session *session)
{
    session->journey = (struct journey){0};
    if (try_server(realm, session, session->hold.incarnation)) return;
    const struct group *group = save_placement(realm, &session->character).map->group;
    if (!group_is_claimed(group))
        choose(realm, session);
    else
        session_store(realm, session,
                      store_get(key_claim(group->label, journey_owner(session, group))),
                      claim_read);
}
