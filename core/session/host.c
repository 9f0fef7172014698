/* What the rules ask of a player's session. They may be in the middle of a step or a script, so
 * nothing here but unpinning lets the session go on. */
#include "core/session/flow.h"

/* Deals that follow each other closely could otherwise put a journey or a logout off for ever. */
enum { JOURNEY_DELAYS_MAX = 16 };

void player_send(struct realm *realm, const struct player *player, const struct message *message)
{
    session_send(realm, session_of_player(player), message);
}

void player_pin(struct player *player)
{
    session_of_player(player)->awaited++;
}

void player_unpin(struct realm *realm, struct player *player)
{
    session_answered(realm, session_of_player(player));
}

bool player_may_linger(struct player *player)
{
    struct session *session = session_of_player(player);
    bool has_business = session->journey.stage || session_is_leaving(session);
    return !has_business || session->journey.delays++ < JOURNEY_DELAYS_MAX;
}

static void nudged(void *context, struct timer *timer)
{
    session_answered(context, CONTAINER_OF(timer, struct session, nudge));
}

void session_nudge(struct realm *realm, struct session *session)
{
    if (timer_armed(&session->nudge)) return;
    session->awaited++;
    realm_arm(realm, &session->nudge, 0, nudged);
}

bool player_may_teleport(const struct player *player)
{
    const struct session *session = session_of_player(player);
    return !session->journey.stage && !session->ending;
}

void player_teleport(struct realm *realm, struct player *player, struct whereabouts to)
{
    struct session *session = session_of_player(player);
    CHECK(session->journey.stage <= JOURNEY_PLANNED);
    bool revives = session->journey.stage && session->journey.revives;
    journey_plan(session, to);
    session->journey.revives = revives;
    session_nudge(realm, session);
}

void player_save_soon(struct realm *realm, struct player *player)
{
    struct session *session = session_of_player(player);
    session->save_due = true;
    session_nudge(realm, session);
}
