/* Requests that an OUTCOME answers. */
#include "core/combat/casts.h"
#include "core/item/handling.h"
#include "core/item/trade.h"
#include "core/script/scripts.h"
#include "core/session/flow.h"

enum { ACTIONS_MAX = 8 };

static enum result reset_map(struct realm *realm, struct player *player,
                             const struct request *request)
{
    struct session *session = session_of_player(player);
    const struct map *map = world_map(realm->world, request->map);
    if (!map) return RESULT_MAP_NOT_FOUND;
    if (!map->group->resettable) return RESULT_NOT_ALLOWED;
    uint64_t owner = journey_owner(session, map->group);
    realm_post(realm, copies_home(realm, map->group->label, owner),
               (struct mail){.type = MAIL_RESET,
                             .session = session_ref(realm, session),
                             .reset = {map->group, owner, request->sequence}});
    session->awaited++;
    return RESULT_PENDING;
}

void action_reset_done(struct realm *realm, struct session *session, const struct mail *mail)
{
    player_answer(realm, &session->player, mail->reset.sequence, mail->result);
    session_answered(realm, session);
}

static const struct action {
    enum result (*begin)(struct realm *realm, struct player *player, const struct request *request);
    bool when_dead;
} actions[] = {
    [REQUEST_RESET_MAP] = {reset_map, true},
    [REQUEST_DROP] = {handling_drop, false},
    [REQUEST_PICK_UP] = {handling_pick_up, false},
    [REQUEST_CAST] = {casts_request, false},
    [REQUEST_REVIVE] = {journey_revive, true},
    [REQUEST_INTERACT] = {scripts_interact, false},
    [REQUEST_CHOOSE] = {scripts_choose, false},
    [REQUEST_USE] = {handling_use, false},
    [REQUEST_MOVE_ITEM] = {handling_move, false},
    [REQUEST_SPLIT] = {handling_split, false},
    [REQUEST_MERGE] = {handling_merge, false},
    [REQUEST_MOVE_GOLD] = {handling_move_gold, false},
    [REQUEST_TRADE_OPEN] = {trade_open, false},
    [REQUEST_TRADE_OFFER] = {trade_offer, false},
    [REQUEST_TRADE_ACCEPT] = {trade_accept, false},
    [REQUEST_TRADE_CANCEL] = {trade_cancel, true},
    [REQUEST_GAME] = {scripts_receive, true},
};

void player_answer(struct realm *realm, struct player *player, uint16_t sequence,
                   enum result result)
{
    session_of_player(player)->action_count--;
    player_send(
        realm, player,
        &(struct message){.type = MESSAGE_OUTCOME, .result = (uint8_t)result, .outcome = sequence});
}

enum result action_begin(struct realm *realm, struct player *player, const struct request *request)
{
    CHECK(request->type < COUNT_OF(actions) && actions[request->type].begin);
    const struct action *action = &actions[request->type];
    if (unit_dead(&player->unit) && !action->when_dead) return RESULT_DEAD;
    return action->begin(realm, player, request);
}

static enum result admit(struct realm *realm, struct session *session,
                         const struct request *request)
{
    if (request->epoch != session->epoch) return RESULT_STALE;
    if (session->action_count > ACTIONS_MAX || session->journey.stage) {
        realm->stats.actions_busy++;
        return RESULT_BUSY;
    }
    enum result result = crossing_detour(realm, session, request);
    return result == RESULT_OK ? action_begin(realm, &session->player, request) : result;
}

void action_request(struct realm *realm, struct session *session, const struct request *request)
{
    session->action_count++;
    enum result result = admit(realm, session, request);
    if (result != RESULT_PENDING) player_answer(realm, &session->player, request->sequence, result);
}
