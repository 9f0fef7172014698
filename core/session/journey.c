/* Every way into an instance: a login, a resumption, a portal. Until the move is stored the player
 * stays where it is, so a refusal at any step changes nothing. */
#include "core/session/flow.h"

uint64_t journey_owner(const struct session *session, const struct group *group)
{
    if (group->kind != MAP_PRIVATE) return 0;
    return session->party && !group->keep ? session->party : session->account;
}

void journey_plan(struct session *session, struct whereabouts to)
{
    session->journey = (struct journey){.stage = JOURNEY_PLANNED, .to = to};
}

static enum result find_portal(const struct session *session, const struct map *to,
                               const struct portal **found)
{
    const struct map *map = session->player.instance->map;
    enum result result = RESULT_MAP_NOT_FOUND;
    for (const struct portal *portal = map->portals; portal != map->portals + map->portal_count;
         portal++) {
        if (portal->to != to) continue;
        result = RESULT_NOT_NEAR_PORTAL;
        if (!position_within(session->player.entity.at, portal->at, portal->radius_units)) continue;
        if (session->character.level < to->level_min) return RESULT_LEVEL_TOO_LOW;
        if (session->character.level > to->level_max) return RESULT_LEVEL_TOO_HIGH;
        *found = portal;
        return RESULT_OK;
    }
    return result;
}

static void refuse(struct realm *realm, struct session *session, enum result result)
{
    seat_vacate(realm, &session->journey.seat);
    session->journey.stage = JOURNEY_NONE;
    realm->stats.transitions_refused++;
    if (session->stage == STAGE_ENTERING)
        lobby_refuse_entry(realm, session, result);
    else
        session_reply(realm, session, MESSAGE_TRANSITION, result);
}

void journey_request(struct realm *realm, struct session *session, const char *map)
{
    if (session->journey.stage) return;
    const struct portal *portal = NULL;
    enum result result = find_portal(session, world_map(realm->world, map), &portal);
    if (!portal) {
        refuse(realm, session, result);
        return;
    }
    struct position at =
        portal->has_arrival ? portal->arrival : map_spawn(portal->to, &realm->random);
    journey_plan(session, (struct whereabouts){portal->to, at, session->player.entity.heading});
    session_settle(realm, session);
}

void journey_reserved(struct realm *realm, struct session *session, const struct mail *mail)
{
    struct journey *journey = &session->journey;
    const struct map *map = journey->to.map, *fallback = realm->world->default_map;
    bool logging_in = session->stage == STAGE_ENTERING;
    if (mail->result == RESULT_OK) {
        journey->seat = mail->seat;
        journey->stage = JOURNEY_SEATED;
    } else if (logging_in && mail->result == RESULT_FULL && map != fallback) {
        journey->to =
            (struct whereabouts){.map = fallback, .at = map_spawn(fallback, &realm->random)};
    } else {
        refuse(realm, session, mail->result);
    }
    session_answered(realm, session);
}

void journey_stored(struct realm *realm, struct session *session, enum result result)
{
    if (result != RESULT_OK) {
        refuse(realm, session, result);
        return;
    }
    session->journey.stage = JOURNEY_STORED;
    session->owns_character = true;
}

/* The old seat goes only now, with no commit under way, so its copy's items have one owner. */
static void depart(struct realm *realm, struct session *session)
{
    struct journey *journey = &session->journey;
    session_withdraw(realm, session);
    timer_cancel(&session->timer);
    if (journey->seat.group) {
        seat_vacate(realm, &session->seat);
        session->seat = journey->seat;
    }
    session->last = journey->to;
    *journey = (struct journey){0};
}

void journey_abandon(struct realm *realm, struct session *session)
{
    if (session->journey.stage == JOURNEY_STORED) depart(realm, session);
    seat_vacate(realm, &session->journey.seat);
    session->journey.stage = JOURNEY_NONE;
}

static void announce_map(struct realm *realm, const struct session *session)
{
    const struct instance *instance = session->player.instance;
    const struct map *map = instance->map;
    struct message message = {
        .type = MESSAGE_TRANSITION,
        .transition = {.epoch = session->epoch,
                       .instance = instance->id,
                       .at = session->last.at,
                       .heading = session->last.heading,
                       .speed = instance->walk_speed,
                       .kind = (uint8_t)map->group->kind,
                       .view_radius = (uint8_t)instance->view_radius,
                       .bounds = map->terrain.bounds},
    };
    TEXT_COPY(message.transition.map, map->label);
    TEXT_COPY(message.transition.title, map->title);
    TEXT_COPY(message.transition.description, map->description);
    session_send(realm, session, &message);

    for (uint32_t i = 0; i < map->portal_count; i++) {
        const struct portal *portal = &map->portals[i];
        message = (struct message){
            .type = MESSAGE_PORTAL,
            .portal = {.at = portal->at, .radius = (uint32_t)portal->radius_units}};
        TEXT_COPY(message.portal.map, portal->to->label);
        session_send(realm, session, &message);
    }
}

static void arrive(struct realm *realm, struct session *session)
{
    bool logging_in = session->stage == STAGE_ENTERING;
    session->stage = STAGE_WORLD;
    session->epoch++;
    realm->stats.transitions++;
    session_arm_timer(realm, session);
    if (!session->conn) return;

    session->player = (struct player){
        .viewer.conn = session->conn,
        .entity = {.id = session->character.id,
                   .kind = ENTITY_PLAYER,
                   .at = session->last.at,
                   .heading = session->last.heading,
                   .type = "",
                   .name = session->character.name},
    };
    instance_enter(realm, sites_open(realm, &session->seat, session->last.map), &session->player);
    if (logging_in) lobby_announce_entry(realm, session);
    announce_map(realm, session);
}

static void travel(struct realm *realm, struct session *session)
{
    depart(realm, session);
    uint32_t shard = id_shard(session->seat.instance, realm->shards);
    if (shard == realm->shard) {
        arrive(realm, session);
        return;
    }
    table_remove(&realm->sessions, session->id);
    struct effect *effect = realm_emit(realm, EFFECT_MAIL, session->conn);
    effect->shard = shard;
    effect->mail = (struct mail){.type = MAIL_TRAVELLER, .traveller = session};
}

void journey_land(struct realm *realm, struct session *session)
{
    table_put(&realm->sessions, session->id, session);
    accounts_tell(realm, (struct mail){.type = MAIL_MOVED,
                                       .account = session->account,
                                       .session = session_ref(realm, session)});
    session->awaited++;
    if (realm->stopping)
        session_end(realm, session, CLOSE_SHUTDOWN);
    else
        arrive(realm, session);
}

void journey_advance(struct realm *realm, struct session *session)
{
    struct journey *journey = &session->journey;
    const struct group *group = journey->to.map->group;
    if (journey->stage == JOURNEY_STORED) {
        travel(realm, session);
    } else if (journey->stage == JOURNEY_SEATED || group == session->seat.group) {
        journey->stage = JOURNEY_SEATED;
        save_character(realm, session, SAVE_JOURNEY);
    } else {
        uint64_t owner = journey_owner(session, group);
        session->awaited++;
        realm_post(realm, copies_home(realm, group->label, owner),
                   (struct mail){.type = MAIL_RESERVE,
                                 .session = session_ref(realm, session),
                                 .seat = {.group = group, .owner = owner}});
    }
}
