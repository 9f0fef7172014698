/* Requests that an OUTCOME answers. */
#include "core/session/flow.h"

enum { ACTIONS_MAX = 8 };

static void send_outcome(struct realm *realm, const struct session *session, uint16_t sequence,
                         enum result result)
{
    session_send(
        realm, session,
        &(struct message){.type = MESSAGE_OUTCOME, .result = (uint8_t)result, .outcome = sequence});
}

void action_finish(struct realm *realm, struct session *session, uint16_t sequence,
                   enum result result)
{
    session->action_count--;
    send_outcome(realm, session, sequence, result);
    session_answered(realm, session);
}

static enum result reset_map(struct realm *realm, struct session *session,
                             const struct request *request)
{
    const struct map *map = world_map(realm->world, request->map);
    if (!map) return RESULT_MAP_NOT_FOUND;
    if (!map->group->resettable) return RESULT_NOT_ALLOWED;
    uint64_t owner = journey_owner(session, map->group);
    realm_post(realm, copies_home(realm, map->group->label, owner),
               (struct mail){.type = MAIL_RESET,
                             .session = session_ref(realm, session),
                             .reset = {map->group, owner, request->sequence}});
    return RESULT_OK;
}

void action_reset_done(struct realm *realm, struct session *session, const struct mail *mail)
{
    action_finish(realm, session, mail->reset.sequence, mail->result);
}

static enum result begin(struct realm *realm, struct session *session,
                         const struct request *request)
{
    if (request->epoch != session->epoch) return RESULT_STALE;
    if (session->action_count == ACTIONS_MAX || session->journey.stage) {
        realm->stats.actions_busy++;
        return RESULT_BUSY;
    }
    if (request->type == REQUEST_DROP) return bag_drop(realm, session, request);
    if (request->type == REQUEST_PICK_UP) return bag_pick_up(realm, session, request);
    return reset_map(realm, session, request);
}

void action_request(struct realm *realm, struct session *session, const struct request *request)
{
    enum result result = begin(realm, session, request);
    if (result != RESULT_OK) {
        send_outcome(realm, session, request->sequence, result);
        return;
    }
    session->action_count++;
    session->awaited++;
}
