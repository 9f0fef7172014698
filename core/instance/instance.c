#include "core/instance/instance.h"

#include "core/base/tick.h"
#include "core/instance/ground.h"
#include "core/instance/movement.h"
#include "core/state.h"

/* An instance that is further behind than this skips the ticks that it missed. */
enum { CATCH_UP_MS_MAX = 2000 };

static void step(void *context, struct timer *timer);

struct instance *instance_new(struct realm *realm, const struct seat *seat, const struct map *map)
{
    const struct settings *settings = realm->settings;
    struct instance *instance = NEW(struct instance);
    instance->id = seat->instance;
    instance->map = map;
    instance->sectors = rect_sectors(map->terrain.bounds);
    instance->view_radius =
        map->view_radius == VIEW_RADIUS_DEFAULT ? (int32_t)settings->view_radius : map->view_radius;
    instance->load_radius = MAX(instance->view_radius, (int32_t)settings->load_radius);
    instance->walk_speed = (uint16_t)MAX(realm->world->walk_units_per_s / settings->tick_hz, 1);

    uint32_t slices = 1000 / settings->tick_hz / SLICE_MS;
    instance->phase_ms = realm->sites.phases_given++ % slices * SLICE_MS;
    instance->step.fire = step;

    instance->grid.sector_pool = &realm->sites.sectors;
    view_init(&instance->view);
    ground_init(realm, instance, seat);
    realm->stats.instances++;
    return instance;
}

void instance_free(struct realm *realm, struct instance *instance)
{
    timer_cancel(&instance->step);
    ground_free(realm, instance);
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
    for (uint32_t i = 0; i < instance->players.count; i++)
        view_touch(&instance->view, &instance->players.items[i]->entity);
}

static void step_player(struct realm *realm, struct instance *instance, struct player *player)
{
    struct viewer *viewer = &player->viewer;
    viewer->fresh = !player->stepped;
    viewer->before = viewer->after;
    viewer->ack_due = player->intent_new;
    viewer->ack = player->sequence;

    struct cell from = position_sector(player->entity.at);
    if (movement_step(instance, &player->entity, &player->intent, player->intent_new)) {
        struct cell to = player->entity.sector->cell;
        viewer->after = instance_around(instance, to, instance->view_radius);
        ground_watch(realm, instance, &from, &to);
    }
    player->intent_new = false;
    player->stepped = true;
}

static void step(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct instance *instance = CONTAINER_OF(timer, struct instance, step);
    instance->tick++;
    if (realm->now.ms - timer->due_ms > CATCH_UP_MS_MAX) skip_ticks(realm, instance);

    for (uint32_t i = 0; i < instance->players.count; i++)
        step_player(realm, instance, instance->players.items[i]);
    view_publish(&instance->view, (uint32_t)instance->tick);
    realm_emit(realm, EFFECT_STEPPED, NULL)->instance = instance;
    arm_step(realm, instance);
}

void instance_enter(struct realm *realm, struct instance *instance, struct player *player)
{
    CHECK(!player->instance);
    if (instance->players.count == 0) {
        instance->tick = due_tick(realm, instance);
        arm_step(realm, instance);
    }
    player->instance = instance;
    player->index = instance->players.count;
    *ARRAY_PUSH(&instance->players) = player;

    struct cell sector = position_sector(player->entity.at);
    player->viewer.after = instance_around(instance, sector, instance->view_radius);
    ground_watch(realm, instance, NULL, &sector);
    grid_add(&instance->grid, &player->entity);
    view_touch(&instance->view, &player->entity);

    realm->stats.players++;
    balance_changed(realm);
}

void instance_leave(struct realm *realm, struct player *player)
{
    struct instance *instance = player->instance;
    struct cell sector = player->entity.sector->cell;
    view_remove(&instance->view, &player->entity);
    grid_remove(&instance->grid, &player->entity);
    ground_watch(realm, instance, &sector, NULL);

    struct player *last = instance->players.items[--instance->players.count];
    instance->players.items[player->index] = last;
    last->index = player->index;
    player->instance = NULL;
    if (instance->players.count == 0) timer_cancel(&instance->step);

    realm->stats.players--;
    balance_changed(realm);
}

struct sector_stats instance_sector_stats(const struct instance *instance,
                                          const struct sector *sector)
{
    struct cell corner = {sector->cell.x * SECTOR_TILES, sector->cell.y * SECTOR_TILES};
    struct sector_stats stats = {
        .map = instance->map->label,
        .instance = instance->id,
        .sector = sector->cell,
        .tiles = {corner.x, corner.y, corner.x + SECTOR_TILES, corner.y + SECTOR_TILES},
        .state = sector->state,
        .watchers = sector->watchers,
    };
    for (int kind = 0; kind < ENTITY_KINDS; kind++) stats.counts[kind] = sector->counts[kind];
    return stats;
}
