#include "core/instance/movement.h"

#include "core/combat/casts.h"
#include "core/creature/creature.h"
#include "core/instance/ground.h"
#include "core/script/scripts.h"
#include "core/zone/zone.h"

enum {
    LOOK_AHEAD_UNITS = 64 * TILE_UNITS, /* Walls beyond this are found by bumping into them. */
    SEARCHES_MAX = 4,
    ROUTE_MISS_UNITS_MAX = TILE_UNITS / 16,
};

static void steer(struct unit *unit, uint8_t heading, uint16_t speed)
{
    struct entity *entity = &unit->entity;
    if (entity->heading == heading && entity->speed == speed) return;
    entity->heading = heading;
    entity->speed = speed;
    entity->velocity = motion_velocity(heading, speed);
    view_touch(&unit->instance->view, entity);
}

static void stand(struct unit *unit)
{
    steer(unit, unit->entity.heading, 0);
}

void movement_stop(struct realm *realm, struct unit *unit)
{
    routes_drop(realm, unit);
    unit->walker.intent.kind = INTENT_STAND;
    stand(unit);
}

/* Whoever a door was shut on may walk out of it. */
static bool is_passable(const struct unit *unit, struct position to)
{
    const struct terrain *terrain = &unit->instance->terrain;
    struct position from = unit->entity.at;
    return terrain_passable(terrain, from, to) || (terrain_blocked(terrain, position_tile(from)) &&
                                                   terrain_passable(terrain->base, from, to));
}

static bool looks_clear(const struct unit *unit, struct position goal)
{
    struct position from = unit->entity.at;
    int64_t dx = (int64_t)goal.x - from.x, dy = (int64_t)goal.y - from.y;
    int64_t length = MAX(llabs(dx), llabs(dy));
    if (length > LOOK_AHEAD_UNITS) {
        goal.x = (int32_t)(from.x + dx * LOOK_AHEAD_UNITS / length);
        goal.y = (int32_t)(from.y + dy * LOOK_AHEAD_UNITS / length);
    }
    return is_passable(unit, goal);
}

void movement_intend(struct realm *realm, struct unit *unit, struct intent intent)
{
    struct walker *walker = &unit->walker;
    if (walker->speed == 0) return;
    if (walker->intent.kind == INTENT_GO_TO) routes_drop(realm, unit);
    if (casts_takes_time(unit) && intent.kind != INTENT_STAND && !unit->cast->spell->while_moving)
        casts_interrupt(realm, unit);

    intent.goal.z = unit->entity.at.z;
    walker->intent = intent;
    walker->aimed = false;
    walker->searches = 0;
    if (intent.kind == INTENT_GO_TO && !looks_clear(unit, intent.goal)) routes_ask(realm, unit);
}

void movement_go_to(struct realm *realm, struct unit *unit, struct position goal)
{
    movement_intend(realm, unit, (struct intent){.kind = INTENT_GO_TO, .goal = goal});
}

void movement_announce(struct realm *realm, const struct unit *unit, struct cell from)
{
    const struct entity *entity = &unit->entity;
    if (!cell_equal(from, position_sector(entity->at)))
        scripts_notify_numbers(realm, unit->instance, HOOK_SECTOR_CHANGED, entity->type, entity,
                               NULL, from.x, from.y);
    scripts_notify(realm, unit->instance, HOOK_POSITION_CHANGED, entity->type, entity, NULL);
}

static void relocate(struct realm *realm, struct unit *unit, struct position to)
{
    struct instance *instance = unit->instance;
    struct entity *entity = &unit->entity;
    struct sector *from = entity->sector;
    struct cell from_cell = position_sector(entity->at); /* Which spares reading the sector. */
    if (grid_move(&instance->grid, entity, to)) {
        view_touch(&instance->view, entity);
        if (entity->kind == ENTITY_CREATURE) {
            creature_changed(realm, creature_of(entity));
            ground_left(realm, from);
        }
    }
    movement_announce(realm, unit, from_cell);
}

void movement_place(struct realm *realm, struct unit *unit, struct position to)
{
    movement_stop(realm, unit);
    view_touch(&unit->instance->view, &unit->entity);
    relocate(realm, unit, to);
}

static bool may_enter(struct realm *realm, struct entity *entity, struct position to)
{
    return entity->kind != ENTITY_CREATURE ||
           cell_equal(position_sector(entity->at), position_sector(to)) ||
           creature_may_enter(realm, creature_of(entity), to);
}

/* One whose crossing is put off waits at the end of its zone's range, and keeps its intent. */
static bool must_wait_for_zone(const struct unit *unit, struct position to)
{
    return !instance_reaches(unit->instance, position_sector(to)) &&
           rect_contains(unit->instance->sectors, position_sector(to)) &&
           zone_depth_tiles(unit->instance->zone, unit->entity.at) > 0;
}

static bool stride(struct realm *realm, struct unit *unit, struct position to)
{
    struct walker *walker = &unit->walker;
    if (must_wait_for_zone(unit, to)) {
        stand(unit);
        return false;
    }
    bool may_try = !position_equal(unit->entity.at, to) && may_enter(realm, &unit->entity, to);
    if (may_try && is_passable(unit, to)) {
        relocate(realm, unit, to);
        return true;
    }
    if (may_try && walker->intent.kind == INTENT_GO_TO && walker->searches++ < SEARCHES_MAX) {
        stand(unit);
        routes_ask(realm, unit);
    } else {
        movement_stop(realm, unit);
    }
    return false;
}

/* The best heading flickers between two neighbours on the way, and each change would cost every
 * viewer a record. So a walker turns only when it is two off or, between walls, about to miss. */
static uint8_t heading_to(const struct unit *unit, struct position point)
{
    const struct entity *entity = &unit->entity;
    uint8_t best = motion_heading(entity->at, point);
    if (!unit->walker.aimed || (uint8_t)(best - entity->heading + 1) > 2) return best;

    int64_t across = (int64_t)entity->velocity.x * (point.y - entity->at.y) -
                     (int64_t)entity->velocity.y * (point.x - entity->at.x);
    bool misses = llabs(across) > (int64_t)ROUTE_MISS_UNITS_MAX * entity->speed;
    return unit->walker.route && misses ? best : entity->heading;
}

static void pass_point(struct realm *realm, struct unit *unit)
{
    struct walker *walker = &unit->walker;
    walker->aimed = false;
    if (walker->route && ++walker->point < walker->route->count) return;
    if (walker->route && walker->route->end == ROUTE_CONTINUES)
        routes_ask(realm, unit);
    else
        movement_stop(realm, unit);
}

static void approach(struct realm *realm, struct unit *unit)
{
    struct walker *walker = &unit->walker;
    struct entity *entity = &unit->entity;
    struct position point =
        walker->route ? walker->route->points[walker->point] : walker->intent.goal;
    if (position_within(entity->at, point, walker->speed)) {
        view_touch(&unit->instance->view, entity);
        if (position_equal(entity->at, point) || stride(realm, unit, point))
            pass_point(realm, unit);
        return;
    }
    steer(unit, heading_to(unit, point), walker->speed);
    walker->aimed = true;
    stride(realm, unit, motion_reckon(entity->at, entity->velocity, 1));
}

void movement_step(struct realm *realm, struct unit *unit)
{
    struct walker *walker = &unit->walker;
    if (unit_is_early(unit)) {
        view_touch(&unit->instance->view, &unit->entity);
    } else if (walker->intent.kind == INTENT_WALK) {
        steer(unit, walker->intent.heading, walker->speed);
        stride(realm, unit, motion_reckon(unit->entity.at, unit->entity.velocity, 1));
    } else if (walker->intent.kind == INTENT_GO_TO && !list_linked(&walker->in_queue)) {
        approach(realm, unit);
    } else {
        stand(unit);
    }
}
