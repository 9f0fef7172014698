/* Every way into an instance: a login, a resumption, a portal, a revival, a script. Until the move
 * is stored the player stays where it is, so a refusal at any step changes nothing. Only a handoff
 * commits to a journey before its seat is known. */
#include "core/admin/proceeding.h"
#include "core/combat/health.h"
#include "core/instance/movement.h"
#include "core/instance/surroundings.h"
#include "core/script/scripts.h"
#include "core/session/flow.h"
#include "core/zone/zone.h"

uint64_t journey_owner(const struct session *session, const struct group *group)
{
    if (group->kind != MAP_PRIVATE) return 0;
    return session->party && !group->keep ? session->party : session->account;
}

void journey_plan(struct session *session, struct whereabouts to)
{
    session->journey = (struct journey){.stage = JOURNEY_PLANNED, .to = to};
}

/* The nearest that is in range. */
static enum result find_portal(const struct player *player, const struct map *to,
                               const struct portal **found)
{
    const struct map *map = player->unit.instance->map;
    const struct entity *entity = &player->unit.entity;
    enum result result = RESULT_MAP_NOT_FOUND;
    for (const struct portal *portal = map->portals; portal != map->portals + map->portal_count;
         portal++) {
        if (portal->to != to) continue;
        result = RESULT_NOT_NEAR_PORTAL;
        if (rect_contains(portal->tiles, position_tile(entity->at)) &&
            position_within(entity->at, portal->at, portal->radius_units) &&
            (!*found || position_distance_squared(entity->at, portal->at) <
                            position_distance_squared(entity->at, (*found)->at)))
            *found = portal;
    }
    if (!*found) return result;
    if (entity->vitals.level < to->level_min) return RESULT_LEVEL_TOO_LOW;
    return entity->vitals.level > to->level_max ? RESULT_LEVEL_TOO_HIGH : RESULT_OK;
}

void journey_refuse(struct realm *realm, struct session *session, enum result result)
{
    visit_journey_ended(realm, session, result);
    seat_vacate(realm, &session->journey.seat);
    session->journey.stage = JOURNEY_NONE;
    session->paused_ms = 0;
    realm->stats.transitions_refused++;
    if (session->stage == STAGE_ENTERING)
        lobby_refuse_entry(realm, session, result);
    else
        session_reply(realm, session, MESSAGE_TRANSITION, result);
}

void journey_request(struct realm *realm, struct session *session, const char *map)
{
    if (session->journey.stage) return;
    struct player *player = &session->player;
    const struct portal *portal = NULL;
    enum result result = unit_dead(&player->unit)
                             ? RESULT_DEAD
                             : find_portal(player, world_map(realm->world, map), &portal);
    if (result == RESULT_OK)
        result = scripts_allow(realm, player, HOOK_PORTAL, portal->to->label, 0);
    if (session->journey.stage) return; /* A script has sent it elsewhere. */
    if (result != RESULT_OK) {
        journey_refuse(realm, session, result);
        return;
    }
    struct position at =
        portal->has_arrival ? portal->arrival : map_spawn(portal->to, &realm->random);
    journey_plan(session, (struct whereabouts){portal->to, at, player->unit.entity.heading});
    session_settle(realm, session);
}

enum result journey_revive(struct realm *realm, struct player *player,
                           const struct request *request)
{
    (void)request;
    if (!unit_dead(&player->unit)) return RESULT_NOT_ALLOWED;
    const struct map *map = player->unit.instance->map->revival_map;
    player_teleport(realm, player,
                    (struct whereabouts){.map = map, .at = map_spawn(map, &realm->random)});
    session_of_player(player)->journey.revives = true;
    return RESULT_OK;
}

/* One who is logging in has nowhere to stay, and so tries other maps. */
static void turn_away(struct realm *realm, struct session *session, enum result result)
{
    const struct map *fallback = realm->world->default_map;
    if (session->pass && session->pass->to.map[0]) session->turned_back = result;
    session->journey.company = 0;
    if (session->stage != STAGE_ENTERING || session->journey.to.map == fallback)
        journey_refuse(realm, session, result);
    else if (!token_turn_back(realm, session))
        session->journey.to =
            (struct whereabouts){.map = fallback, .at = map_spawn(fallback, &realm->random)};
}

static void reserve_again(void *context, struct timer *timer)
{
    session_answered(context, CONTAINER_OF(timer, struct session, pause));
}

/* A server that takes no players now will soon either take them or lose the map. One who has no
 * other map to try goes even to a server that is full, for its queue, or has only lost the bus. */
static void go_elsewhere(struct realm *realm, struct session *session, uint32_t server)
{
    const struct pool_member *member = pool_find(&realm->pool, server);
    bool is_last_hope = session->stage == STAGE_ENTERING &&
                        session->journey.to.map == realm->world->default_map && member &&
                        member->status == MEMBER_OPEN;
    bool may_bounce = handoff_may_bounce(session);
    session->paused_ms += (uint32_t)(realm->now.ms - session->journey.asked_ms);
    if (may_bounce && (is_last_hope || handoff_may_go_to(member))) {
        if (is_last_hope || handoff_has_room(realm, member))
            handoff_plan(realm, session, member);
        else
            turn_away(realm, session, RESULT_FULL);
    } else if (!may_bounce || !session_pause(realm, session, reserve_again)) {
        realm->stats.no_server++;
        turn_away(realm, session, RESULT_NO_SERVER);
    }
}

void journey_reserved(struct realm *realm, struct session *session, const struct mail *mail)
{
    if (mail->result == RESULT_OK) {
        session->journey.seat = mail->seat;
        session->journey.stage = JOURNEY_SEATED;
    } else if (realm->draining) {
        drain_divert(realm, session);
    } else if (mail->server) {
        go_elsewhere(realm, session, mail->server);
    } else if (mail->result == RESULT_FULL || mail->result == RESULT_BUSY) {
        turn_away(realm, session, mail->result);
    } else {
        journey_refuse(realm, session, mail->result);
    }
    session_answered(realm, session);
}

void journey_stored(struct realm *realm, struct session *session, enum result result)
{
    if (result != RESULT_OK) {
        journey_refuse(realm, session, result);
        return;
    }
    session->journey.stage = JOURNEY_STORED;
    session->owns_character = true;
    visit_journey_ended(realm, session, RESULT_OK);
}

/* The old seat goes only now, with no commit under way, so its copy's items have one owner. */
static void depart(struct realm *realm, struct session *session)
{
    struct journey *journey = &session->journey;
    timer_cancel(&session->timer);
    session->revived = journey->revives;
    if (journey->revives) health_set(&session->player.unit, POINTS_MAX);
    if (journey->seat.group) {
        seat_vacate(realm, &session->seat);
        session->seat = journey->seat;
    }
    session->last = journey->to;
    *journey = (struct journey){0};
}

void journey_abandon(struct realm *realm, struct session *session)
{
    visit_journey_ended(realm, session, RESULT_BUSY);
    if (session->journey.stage == JOURNEY_STORED) depart(realm, session);
    seat_vacate(realm, &session->journey.seat);
    session->journey.stage = JOURNEY_NONE;
}

static void announce_map(struct realm *realm, const struct session *session)
{
    const struct instance *instance = session->player.unit.instance;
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
        message = (struct message){.type = MESSAGE_PORTAL,
                                   .portal = {.at = portal->at,
                                              .radius = (uint32_t)portal->radius_units,
                                              .tiles = portal->tiles}};
        TEXT_COPY(message.portal.map, portal->to->label);
        session_send(realm, session, &message);
    }
}

static void arrive(struct realm *realm, struct session *session)
{
    bool logging_in = session->stage == STAGE_ENTERING;
    session->stage = STAGE_WORLD;
    enum result turned_back = session->turned_back;
    session->epoch++;
    session->paused_ms = 0;
    token_forget(session);
    realm->stats.transitions++;
    session_arm_timer(realm, session);
    if (!session->conn) return;

    struct player *player = &session->player;
    struct instance *instance = sites_open(realm, &session->seat, session->last.map,
                                           zone_at(session->last.map, session->last.at));
    player->viewer.conn = session->conn;
    if (player->unit.instance) {
        player_hop(realm, player, session->last.at);
    } else if (session->crossing.luggage.size > 0) {
        struct cell from = position_sector(player->unit.entity.at);
        player->unit.entity.at = session->last.at;
        player_resume(realm, instance, player, &session->crossing.luggage, false);
        movement_announce(realm, &player->unit, from);
    } else {
        player->unit.entity.at = session->last.at;
        player->unit.entity.heading = session->last.heading;
        player_enter(realm, instance, player);
    }
    session->last.heading = player->unit.entity.heading;
    if (session->revived)
        scripts_notify(realm, instance, HOOK_PLAYER_REVIVE, instance->map->label,
                       &player->unit.entity, NULL);
    if (logging_in) lobby_announce_entry(realm, session);
    announce_map(realm, session);
    surroundings_announce(realm, player);
    if (turned_back) session_reply(realm, session, MESSAGE_TRANSITION, turned_back);
    ties_attach(realm, session);
    hearing_begin(realm, session);
}

/* Within one map the player never leaves. Otherwise leaving may begin deals, which come first. */
static void travel(struct realm *realm, struct session *session)
{
    struct player *player = &session->player;
    struct instance *here = player->unit.instance;
    struct whereabouts to = session->journey.to;
    uint32_t zone = zone_at(to.map, to.at);
    bool changes_zone = here && here->map == to.map && here->zone && here->zone->number != zone;
    if (here && here->map != to.map) session_withdraw(realm, session);
    if (changes_zone) instance_settle(realm, here);
    if (session->awaited > 0) return;

    if (changes_zone) player_hand_over(realm, player, ZONE_NONE, &session->crossing.luggage);
    depart(realm, session);
    uint32_t shard = zone_shard(session->seat.instance, zone, realm->shards);
    if (shard == realm->shard)
        arrive(realm, session);
    else
        journey_send(realm, session, shard);
}

void journey_send(struct realm *realm, struct session *session, uint32_t shard)
{
    hearing_pause(realm, session);
    ties_detach(session);
    table_remove(&realm->sessions, session->id);
    struct effect *effect = realm_emit(realm, EFFECT_MAIL, session->conn);
    effect->shard = shard;
    effect->mail = (struct mail){.type = MAIL_TRAVELLER, .traveller = session};
}

/* One who has not left its map arrives even at a shutdown, so that scripts see it leave. */
void journey_land(struct realm *realm, struct session *session)
{
    table_put(&realm->sessions, session->id, session);
    accounts_tell(realm, (struct mail){.type = MAIL_MOVED,
                                       .account = session->account,
                                       .session = session_ref(realm, session)});
    session->awaited++;
    bool shuts_down = realm->stopping && !realm->draining;
    if (session->crossing.seamless)
        crossing_land(realm, session);
    else if (!shuts_down || session->crossing.luggage.size > 0)
        arrive(realm, session);
    if (shuts_down) session_end(realm, session, CLOSE_SHUTDOWN);
}

/* One who comes from a drain stays with those it was with, or in a run of its own. */
static void reserve(struct realm *realm, struct session *session, const struct group *group)
{
    struct journey *journey = &session->journey;
    struct seat wish = {
        .group = group, .owner = journey_owner(session, group), .party = session->party};
    if (group->kind == MAP_TOWN) wish.instance = journey->company;
    if (wish.owner && journey->company == session->account) wish.owner = session->account;
    journey->asked_ms = realm->now.ms;
    session->awaited++;
    realm_post(realm, copies_home(realm, group->label, wish.owner),
               (struct mail){.type = MAIL_RESERVE,
                             .session = session_ref(realm, session),
                             .server = session->pass ? session->pass->leaver : 0,
                             .seat = wish});
}

void journey_advance(struct realm *realm, struct session *session)
{
    struct journey *journey = &session->journey;
    if (journey->stage == JOURNEY_ELSEWHERE) {
        handoff_advance(realm, session);
        return;
    }
    if (journey->stage == JOURNEY_PLANNED && !realm->draining && !passage_vet(realm, session))
        return;
    const struct group *group = journey->to.map->group;
    if (journey->stage == JOURNEY_STORED) {
        travel(realm, session);
    } else if (journey->stage == JOURNEY_PLANNED && realm->draining) {
        drain_divert(realm, session);
    } else if (journey->stage == JOURNEY_SEATED || group == session->seat.group) {
        journey->stage = JOURNEY_SEATED;
        save_character(realm, session, SAVE_JOURNEY);
    } else {
        reserve(realm, session, group);
    }
}
