/* A player's passage from one zone to the next. Its client is told nothing, and only gets a frame
 * with reset. Nothing is saved: the session moves as on a journey, at a moment when it awaits
 * nothing, and keeps its seat.
 *
 * A player also goes to whatever it deals with. So a pick-up, a trade or a dialogue over a border
 * is decided by the target's owner, with both sides on one shard. */
#include "core/item/trade.h"
#include "core/script/scripts.h"
#include "core/session/flow.h"
#include "core/zone/reflection.h"
#include "core/zone/summons.h"

enum {
    DETOUR_MS_MAX = 2000,
    /* Each costs a snapshot, so a client may ask for a few at once and then one in so long. */
    DETOUR_BURST = 4,
    DETOUR_REST_MS = 1000,
    /* Two who ask each other to trade would go on changing places, so one of them waits. */
    COURTESY_MS = 250,
};

/* An action that waits for its player to reach the zone of its target. */
struct detour {
    struct detour *next;
    uint64_t until_ms;
    struct request request;
};

/* NULL unless another zone has the target, and it is fit for the action. */
static struct reflection *target_abroad(const struct player *player, const struct request *request)
{
    uint64_t id = request->target;
    unsigned kinds = KINDS_ALL;
    switch (request->type) {
    case REQUEST_PICK_UP: id = request->item, kinds = KIND_BIT(ENTITY_ITEM); break;
    case REQUEST_INTERACT: kinds = KIND_BIT(ENTITY_CREATURE); break;
    case REQUEST_TRADE_OPEN: kinds = KIND_BIT(ENTITY_PLAYER); break;
    case REQUEST_USE: id = request->use.target; break;
    default: return NULL;
    }
    struct reflection *target = reflection_of(grid_find(&player->unit.instance->grid, id));
    if (!target || !(kinds & KIND_BIT(target->unit.entity.kind))) return NULL;
    return request->type == REQUEST_USE || !unit_dead(&target->unit) ? target : NULL;
}

static bool could_own(const struct player *player, uint32_t zone)
{
    return rect_contains(zone_range(player->unit.instance, zone), player->unit.entity.sector->cell);
}

static bool has_scripted_use(const struct realm *realm, const struct player *player, uint64_t id)
{
    const struct item *item = inventory_find(&player->inventory, id);
    return item && scripts_handle(realm, HOOK_ITEM_USE, item->type->label);
}

/* RESULT_PENDING if the player should go to the target, RESULT_OK if the action can begin here, and
 * otherwise its refusal. An item can be used on what another zone has. */
static enum result judge(const struct realm *realm, const struct player *player,
                         const struct request *request, bool patient)
{
    const struct reflection *target = target_abroad(player, request);
    if (!target || unit_dead(&player->unit)) return RESULT_OK;
    bool can_go = patient && !player->trade && could_own(player, target->owner);
    if (request->type == REQUEST_USE)
        return can_go && has_scripted_use(realm, player, request->use.item) ? RESULT_PENDING
                                                                            : RESULT_OK;
    if (!position_within(player->unit.entity.at, target->unit.entity.at, realm->world->reach_units))
        return RESULT_TOO_FAR;
    return can_go ? RESULT_PENDING : RESULT_BUSY;
}

enum result crossing_detour(struct realm *realm, struct session *session,
                            const struct request *request)
{
    enum result result = judge(realm, &session->player, request, true);
    if (result != RESULT_PENDING) return result;
    struct detour **end = &session->crossing.detours;
    while (*end) end = &(*end)->next;
    *end = NEW(struct detour);
    **end = (struct detour){.until_ms = realm->now.ms + DETOUR_MS_MAX, .request = *request};
    session_nudge(realm, session);
    return RESULT_PENDING;
}

void crossing_end_detours(struct realm *realm, struct session *session)
{
    struct player *player = &session->player;
    for (struct detour **link = &session->crossing.detours, *detour; (detour = *link);) {
        enum result result =
            session->journey.stage || session_is_leaving(session)
                ? RESULT_BUSY
                : judge(realm, player, &detour->request, realm->now.ms < detour->until_ms);
        if (result == RESULT_PENDING) {
            link = &detour->next;
            continue;
        }
        *link = detour->next;
        if (result == RESULT_OK) result = action_begin(realm, player, &detour->request);
        if (result != RESULT_PENDING)
            player_answer(realm, player, detour->request.sequence, result);
        free(detour);
    }
}

void crossing_free(struct crossing *crossing)
{
    for (struct detour *detour = crossing->detours, *next; detour; detour = next) {
        next = detour->next;
        free(detour);
    }
    buffer_free(&crossing->luggage);
}

void player_summon(struct realm *realm, struct player *player, uint32_t zone)
{
    struct session *session = session_of_player(player);
    if (zone == player->unit.instance->zone->number ||
        realm->now.ms < session->crossing.summoned_until_ms)
        return;
    session->crossing.summoner = zone;
    session->crossing.summoned_until_ms = realm->now.ms + SUMMONS_MS_MAX;
    session_nudge(realm, session);
}

/* NULL unless it waits for a crossing. */
static const struct request *first_detour(const struct realm *realm, const struct session *session)
{
    const struct detour *first = session->crossing.detours;
    bool waits = first && judge(realm, &session->player, &first->request, true) == RESULT_PENDING;
    return waits ? &first->request : NULL;
}

static bool may_detour(const struct realm *realm, const struct session *session,
                       const struct request *request)
{
    const struct unit *unit = &session->player.unit;
    bool yields = request->type == REQUEST_TRADE_OPEN && unit->entity.id > request->target &&
                  realm->now.ms < unit->arrived_ms + COURTESY_MS;
    return !yields &&
           session->crossing.rested_ms < realm->now.ms + (DETOUR_BURST - 1) * DETOUR_REST_MS;
}

/* Its own, unless an action or a summons has a claim on it or it has walked out. A crossing would
 * cost it an open trade or menu, and a client that is over its budget a snapshot, so those keep it
 * for as long as they can. */
static uint32_t choose_zone(struct realm *realm, const struct session *session)
{
    const struct player *player = &session->player;
    const struct unit *unit = &player->unit;
    const struct crossing *crossing = &session->crossing;
    uint32_t own = unit->instance->zone->number;

    const struct request *request = first_detour(realm, session);
    if (request)
        return may_detour(realm, session, request) ? target_abroad(player, request)->owner : own;
    if (realm->now.ms < crossing->summoned_until_ms && !player->trade &&
        could_own(player, crossing->summoner))
        return crossing->summoner;

    enum urge urge = zone_urge(realm, unit);
    if (urge == URGE_NONE || (urge == URGE_DUE && (player->trade || crossing->thinned ||
                                                   scripts_menu_binds(realm, player))))
        return own;
    return zone_of_sector(unit->instance, unit->entity.sector->cell);
}

void session_note_thinned(struct session *session, bool thinned)
{
    session->crossing.thinned = thinned;
}

void crossing_consider(struct realm *realm, struct session *session)
{
    struct player *player = &session->player;
    struct instance *instance = player->unit.instance;
    if (!instance || !instance->zone || !player->stepped || session_is_leaving(session)) return;
    uint32_t heir = choose_zone(realm, session);
    if (heir == instance->zone->number) return;

    /* Scripts hear first of what has happened here, and may have more for it to await. */
    instance_settle(realm, instance);
    if (!border_knock(realm, &instance->zone->borders[heir]) || session->awaited > 0 ||
        session->journey.stage) {
        realm->stats.crossing_waits++;
        return;
    }
    struct crossing *crossing = &session->crossing;
    realm->stats.crossings++;
    if (first_detour(realm, session)) {
        realm->stats.crossings_for_actions++;
        crossing->rested_ms = MAX(crossing->rested_ms, realm->now.ms) + DETOUR_REST_MS;
    }
    crossing->zone = heir;
    crossing->seamless = true;
    crossing->summoned_until_ms = 0;
    crossing->autosave_ms = session->timer.due_ms;
    timer_cancel(&session->timer);
    session->last = session_whereabouts(session);
    player_hand_over(realm, player, heir, &crossing->luggage);
    journey_send(realm, session, zone_shard(instance->id, heir, realm->shards));
}

void player_review_zone(struct realm *realm, struct player *player)
{
    struct session *session = session_of_player(player);
    crossing_end_detours(realm, session);
    crossing_consider(realm, session);
}

void crossing_land(struct realm *realm, struct session *session)
{
    struct crossing *crossing = &session->crossing;
    struct instance *instance =
        sites_open(realm, &session->seat, session->last.map, crossing->zone);
    crossing->seamless = false;
    player_resume(realm, instance, &session->player, &crossing->luggage, true);
    wheel_arm(&realm->wheel, &session->timer, crossing->autosave_ms);
    ties_attach(realm, session);
    hearing_begin(realm, session);
    crossing_end_detours(realm, session);
}
