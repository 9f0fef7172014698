#include "core/instance/instance.h"

#include "core/base/tick.h"
#include "core/combat/casts.h"
#include "core/combat/health.h"
#include "core/creature/creature.h"
#include "core/instance/ground.h"
#include "core/instance/routes.h"
#include "core/instance/surroundings.h"
#include "core/item/deal.h"
#include "core/script/scripts.h"
#include "core/zone/reflection.h"
#include "core/zone/report.h"

/* An instance that is further behind than this skips the ticks that it missed. */
enum { CATCH_UP_MS_MAX = 2000 };

enum { PLAYERS_FETCHED_AHEAD = 6 };

static void step(void *context, struct timer *timer);

struct instance *instance_new(struct realm *realm, const struct seat *seat, const struct map *map,
                              uint32_t zone, struct instance *first_floor)
{
    const struct settings *settings = realm->settings;
    struct instance *instance = NEW(struct instance);
    instance->id = seat->instance;
    instance->map = map;
    instance->first_floor = first_floor ? first_floor : instance;
    instance->sectors = rect_sectors(map->terrain.bounds);
    instance->view_radius =
        map->view_radius == VIEW_RADIUS_DEFAULT ? (int32_t)settings->view_radius : map->view_radius;
    instance->load_radius = MAX(instance->view_radius, (int32_t)settings->load_radius);
    instance->walk_speed = (uint16_t)MAX(realm->world->walk_units_per_s / settings->tick_hz, 1);

    uint32_t slices = 1000 / settings->tick_hz / SLICE_MS;
    instance->phase_ms = realm->sites.phases_given++ % slices * SLICE_MS;
    instance->step.fire = step;
    instance->random.state = random_next(&realm->random);

    instance->grid.sector_pool = &realm->sites.sectors;
    view_init(&instance->view);
    list_init(&instance->creatures);
    list_init(&instance->creatures_due);
    list_init(&instance->casts);
    list_init(&instance->deals);
    if (cut_zones(map->cut) > 0) zone_init(instance, seat, zone);
    surroundings_init(instance);
    ground_init(realm, instance, seat);
    playbook_init(realm, instance, seat);
    realm->stats.instances++;
    return instance;
}

void instance_free(struct realm *realm, struct instance *instance)
{
    timer_cancel(&instance->step);
    if (instance->zone) zone_free(realm, instance->zone);
    deals_free(instance);
    creatures_free(realm, instance);
    casts_free(realm, instance);
    ground_free(realm, instance);
    playbook_free(realm, instance);
    surroundings_free(instance);
    grid_free(&instance->grid);
    view_free(&instance->view);
    free(instance->players.items);
    free(instance);
    realm->stats.instances--;
}

uint64_t instance_step_due_ms(const struct instance *instance, uint32_t tick_hz)
{
    return tick_begins_ms(instance->tick, tick_hz) + instance->phase_ms;
}

/* The latest tick whose step is due by now. */
static uint64_t due_tick(const struct realm *realm, const struct instance *instance)
{
    return tick_at(realm->now.ms - MIN(realm->now.ms, instance->phase_ms),
                   realm->settings->tick_hz);
}

static void arm_step(struct realm *realm, struct instance *instance)
{
    uint64_t begins_ms = tick_begins_ms(instance->tick + 1, realm->settings->tick_hz);
    wheel_arm(&realm->wheel, &instance->step, begins_ms + instance->phase_ms);
}

/* Clients have reckoned walkers on through the skipped ticks, so each needs placing anew. */
static void skip_ticks(struct realm *realm, struct instance *instance)
{
    uint64_t tick = due_tick(realm, instance);
    realm->stats.ticks_skipped += tick - instance->tick;
    instance->tick = tick;
    struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities)
        if (entity->speed > 0) view_touch(&instance->view, entity);
}

static void once_a_second(struct realm *realm, struct instance *instance)
{
    for (uint32_t i = 0; realm->world->regeneration > 0 && i < instance->players.count; i++)
        health_regenerate(realm, instance->players.items[i]);
    creatures_refill(realm, instance);
    ground_decay(realm, instance);
    scripts_notify(realm, instance, HOOK_INSTANCE_TICK, instance->map->label, NULL, NULL);
}

/* Between two steps, the kernel's work on the sockets pushes every player out of the cache. */
static void take_inputs(struct realm *realm, struct instance *instance)
{
    struct player **players = instance->players.items;
    uint32_t count = instance->players.count, fetched = 0;
    for (uint32_t i = 0; i < count; i++) {
        while (fetched < MIN(i + PLAYERS_FETCHED_AHEAD, count))
            memory_prefetch(players[fetched++], offsetof(struct player, unit.entity.shown));
        player_take_input(realm, players[i]);
    }
}

static void step(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct instance *instance = CONTAINER_OF(timer, struct instance, step);
    struct player **players = instance->players.items;
    instance->tick++;
    if (realm->now.ms - timer->due_ms > CATCH_UP_MS_MAX) skip_ticks(realm, instance);

    if (instance->zone) zone_begin_step(realm, instance->zone);
    creatures_tend(realm, instance);
    take_inputs(realm, instance);
    routes_search(realm);
    for (uint32_t i = 0; i < instance->players.count; i++) player_move(realm, players[i]);
    creatures_move(realm, instance);
    casts_step(realm, instance);
    creatures_think(realm, instance);
    surroundings_step(realm, instance);
    if (instance->tick % realm->settings->tick_hz == 0) once_a_second(realm, instance);
    instance_settle(realm, instance);

    if (instance->zone) zone_end_step(realm, instance->zone);
    view_publish(&instance->view, (uint32_t)instance->tick);
    realm_emit(realm, EFFECT_STEPPED, NULL)->instance = instance;
    arm_step(realm, instance);
}

/* With no step to come, only its chores would tell the neighbours. */
static void rouse_if_deserted(struct realm *realm, struct instance *instance)
{
    if (instance->zone && instance_deserted(instance)) zone_rouse(realm, instance->zone);
}

void instance_settle(struct realm *realm, struct instance *instance)
{
    scripts_run_queue(realm, instance);
    creatures_tend(realm, instance);
    rouse_if_deserted(realm, instance);
}

void instance_keep_time(const struct realm *realm, struct instance *instance)
{
    if (instance_deserted(instance)) instance->tick = due_tick(realm, instance);
}

void instance_gain_audience(struct realm *realm, struct instance *instance)
{
    instance_keep_time(realm, instance);
    if (instance->audience++ > 0) return;
    arm_step(realm, instance);
    playbook_start(realm, instance);
    if (instance->zone) zone_wake(realm, instance->zone);
}

void instance_lose_audience(struct realm *realm, struct instance *instance)
{
    if (--instance->audience > 0) return;
    timer_cancel(&instance->step);
    casts_cancel_all(realm, instance);
    creatures_move(realm, instance); /* Nobody sees them, so they fall asleep. */
    creatures_tend(realm, instance);
    if (instance->zone) zone_rouse(realm, instance->zone);
}

void instance_admit(struct realm *realm, struct instance *instance, struct player *player)
{
    instance_gain_audience(realm, instance);
    player->index = instance->players.count;
    *ARRAY_PUSH(&instance->players) = player;
    realm->stats.players++;
    balance_changed(realm);
}

void instance_dismiss(struct realm *realm, struct instance *instance, struct player *player)
{
    struct player *last = instance->players.items[--instance->players.count];
    instance->players.items[player->index] = last;
    last->index = player->index;
    realm->stats.players--;
    balance_changed(realm);
    if (instance->players.count == 0 && !instance->zone) deals_keep(instance, player);
    instance_lose_audience(realm, instance);
    instance->keeper = NULL;
}

void instance_put(struct realm *realm, struct instance *instance, struct entity *entity)
{
    if (instance->zone && !entity->reflected) {
        reflection_displace(realm, instance->zone, entity->id);
        entity->told.term = MAX(entity->told.term + 1, realm->now.ms);
        rouse_if_deserted(realm, instance);
    }
    grid_add(&instance->grid, entity);
    view_touch(&instance->view, entity);
}

void instance_lift(struct realm *realm, struct instance *instance, struct entity *entity)
{
    scripts_forget(realm, entity);
    view_remove(&instance->view, entity);
    grid_remove(&instance->grid, entity);
}

void instance_add(struct realm *realm, struct instance *instance, struct entity *entity)
{
    instance_put(realm, instance, entity);
    scripts_notify(realm, instance,
                   entity->kind == ENTITY_ITEM ? HOOK_ITEM_ADDED : HOOK_MOBILE_ADDED, entity->type,
                   entity, NULL);
}

void instance_remove(struct realm *realm, struct instance *instance, struct entity *entity)
{
    if (instance->zone) report_gone(instance->zone, entity);
    rouse_if_deserted(realm, instance);
    instance_lift(realm, instance, entity);
}

bool instance_has_room(struct realm *realm, const struct instance *instance, uint32_t entities)
{
    bool room = instance->grid.entities.count + instance->incoming + entities <=
                realm->settings->instance_entities;
    realm->stats.instance_entities_full += !room;
    return room;
}

bool sector_has_room(struct realm *realm, const struct sector *sector, uint32_t entities)
{
    bool room =
        sector_population(sector) + sector->incoming + entities <= realm->settings->sector_entities;
    realm->stats.sector_entities_full += !room;
    return room;
}

struct sector_stats instance_sector_stats(const struct instance *instance,
                                          const struct sector *sector)
{
    struct cell corner = {sector->cell.x * SECTOR_TILES, sector->cell.y * SECTOR_TILES};
    struct sector_stats stats = {
        .map = instance->map->label,
        .instance = instance->id,
        .zone = instance->zone ? (int32_t)instance->zone->number : -1,
        .sector = sector->cell,
        .tiles = {corner.x, corner.y, corner.x + SECTOR_TILES, corner.y + SECTOR_TILES},
        .state = sector->state,
        .watchers = sector->watchers,
    };
    for (int kind = 0; kind < ENTITY_KINDS; kind++) stats.counts[kind] = sector->counts[kind];
    return stats;
}
