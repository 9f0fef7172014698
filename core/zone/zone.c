#include "core/zone/zone.h"

#include "core/combat/casts.h"
#include "core/state.h"
#include "core/zone/booking.h"
#include "core/zone/migration.h"
#include "core/zone/reflection.h"
#include "core/zone/report.h"
#include "core/zone/summons.h"

static struct rect widen(const struct instance *instance, uint32_t number, int32_t sectors)
{
    struct rect home = cut_rect(instance->map->cut, instance->sectors, number);
    return rect_clip((struct rect){home.left - sectors, home.top - sectors, home.right + sectors,
                                   home.bottom + sectors},
                     instance->sectors);
}

struct rect zone_range(const struct instance *instance, uint32_t number)
{
    return widen(instance, number, 1);
}

struct rect zone_band(const struct instance *instance, uint32_t number)
{
    return widen(instance, number, 1 + instance->load_radius);
}

int32_t zone_depth_tiles(const struct zone *zone, struct position at)
{
    struct cell tile = position_tile(at);
    struct rect home = zone->home;
    int32_t across = MAX(home.left * SECTOR_TILES - tile.x, tile.x + 1 - home.right * SECTOR_TILES);
    int32_t down = MAX(home.top * SECTOR_TILES - tile.y, tile.y + 1 - home.bottom * SECTOR_TILES);
    return MAX(across, down);
}

enum urge zone_urge(const struct realm *realm, const struct unit *unit)
{
    int32_t depth = zone_depth_tiles(unit->instance->zone, unit->entity.at);
    int32_t stride_tiles = unit->walker.speed / TILE_UNITS + 1;
    if (depth > MAX(MIN(ZONE_OVERDUE_TILES, SECTOR_TILES - stride_tiles), 0)) return URGE_OVERDUE;
    bool has_stayed = realm->now.ms >= unit->arrived_ms + ZONE_STAY_MS;
    return depth > ZONE_MARGIN_TILES && has_stayed ? URGE_DUE : URGE_NONE;
}

/* These follow a step, in a call of their own: until its frames are built, nothing may change. */
static void do_chores(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct zone *zone = CONTAINER_OF(timer, struct zone, chores);
    struct instance *instance = zone->instance;
    instance_keep_time(realm, instance);
    if (instance_deserted(instance)) {
        casts_cancel_all(realm, instance); /* A creature may have brought one along. */
        summons_step(realm, zone);
        instance_settle(realm, instance);
        report_changes(zone);
        view_publish(&instance->view, (uint32_t)instance->tick);
    }
    /* Backwards, since one who leaves gives its place to the last. */
    for (uint32_t i = zone->stepped ? instance->players.count : 0; i-- > 0;)
        player_review_zone(realm, instance->players.items[i]);
    zone->stepped = false;
    bool waits = migration_review(realm, zone) && instance_deserted(instance);

    borders_send(realm, zone);
    if (!instance_deserted(instance) || list_empty(&instance->view.touched))
        timer_cancel(&zone->chores);
    if (waits) zone_rouse(realm, zone);
}

void zone_rouse(struct realm *realm, struct zone *zone)
{
    if (!timer_armed(&zone->chores)) realm_arm(realm, &zone->chores, 1, do_chores);
}

void zone_begin_step(struct realm *realm, struct zone *zone)
{
    reflections_step(realm, zone);
    summons_step(realm, zone);
}

void zone_end_step(struct realm *realm, struct zone *zone)
{
    report_changes(zone);
    zone->stepped = true;
    zone->chores.fire = do_chores;
    wheel_arm(&realm->wheel, &zone->chores, 0);
}

void zone_wake(struct realm *realm, struct zone *zone)
{
    reflections_step(realm, zone);
    LIST_EACH (link, &zone->walking)
        view_touch(&zone->instance->view,
                   &CONTAINER_OF(link, struct reflection, in_walking)->unit.entity);
}

bool zone_is_still(const struct zone *zone)
{
    return instance_deserted(zone->instance) && list_empty(&zone->instance->deals) &&
           zone->bookings == 0 && list_empty(&zone->borders_due) && !timer_armed(&zone->chores);
}

void zone_init(struct instance *instance, const struct seat *seat, uint32_t number)
{
    struct zone *zone = instance->zone = NEW(struct zone);
    *zone = (struct zone){
        .instance = instance,
        .seat = *seat,
        .number = number,
        .home = widen(instance, number, 0),
        .range = zone_range(instance, number),
        .band = zone_band(instance, number),
        .door_stamps = memory_new(instance->map->doors.count, sizeof *zone->door_stamps),
    };
    list_init(&zone->reflections);
    list_init(&zone->walking);
    list_init(&zone->strays);
    list_init(&zone->bookings_waiting);
    borders_init(zone);
}

void zone_free(struct realm *realm, struct zone *zone)
{
    reflections_free(realm, zone);
    timer_cancel(&zone->chores);
    bookings_free(zone);
    borders_free(zone);
    for (struct list *link = list_pop(&zone->strays); link;) link = list_pop(&zone->strays);
    buffer_free(&zone->packing);
    free(zone->summons.items);
    free(zone->door_stamps);
    zone->instance->zone = NULL;
    free(zone);
}
