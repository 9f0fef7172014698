#include "core/creature/mind.h"

#include "core/combat/casts.h"
#include "core/combat/health.h"
#include "core/instance/movement.h"
#include "core/script/scripts.h"

enum {
    STROLL_EVERY_MS = 3000, /* On average, while it stands. */
    PURSUIT_MS_MAX = 15000, /* With no chance to strike. */
};

static uint32_t think_ticks(const struct realm *realm, const struct creature *creature)
{
    return MAX((uint32_t)((uint64_t)creature->type->think_ms * realm->settings->tick_hz / 1000), 1);
}

/* At a random point, so that a sector's creatures do not all think in one tick. */
void mind_wake(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    creature->think_tick =
        instance->tick + 1 + random_below(&instance->random, think_ticks(realm, creature));
    if (creature->returning) movement_go_to(realm, &creature->unit, creature->home);
}

void mind_sleep(struct creature *creature)
{
    creature->returning |= creature->target != 0;
    creature->target = 0;
}

bool mind_attack(struct realm *realm, struct creature *creature, struct unit *target)
{
    struct unit *unit = &creature->unit;
    if (!creature->type->spell || !unit_fights(unit) || !unit_fights(target) || target == unit)
        return false;
    if (creature->target == target->entity.id) return true;
    creature->rival = 0;
    creature->target = target->entity.id;
    creature->pursued_ms = realm->now.ms;
    creature->returning = false;
    scripts_notify(realm, unit->instance, HOOK_CREATURE_AGGRO, creature->type->label, &unit->entity,
                   &target->entity);
    return true;
}

void mind_provoke(struct realm *realm, struct creature *creature, struct unit *attacker)
{
    if (creature->returning || creature->target == attacker->entity.id) return;
    if (creature->target)
        creature->rival = attacker->entity.id;
    else
        mind_attack(realm, creature, attacker);
}

void mind_go_to(struct realm *realm, struct creature *creature, struct position goal)
{
    creature->target = 0;
    creature->returning = false;
    creature->home = goal;
    if (creature->awake_index != ASLEEP) movement_go_to(realm, &creature->unit, goal);
    creature_changed(realm, creature);
}

void mind_give_up(struct realm *realm, struct creature *creature)
{
    creature->target = 0;
    creature->returning = true;
    casts_interrupt(realm, &creature->unit);
    if (creature->awake_index != ASLEEP) movement_go_to(realm, &creature->unit, creature->home);
}

bool mind_place(struct realm *realm, struct creature *creature, struct position to)
{
    struct unit *unit = &creature->unit;
    bool same_sector = cell_equal(position_sector(unit->entity.at), position_sector(to));
    if (terrain_blocked(&unit->instance->terrain, position_tile(to)) ||
        (!same_sector && !creature_may_enter(realm, creature, to)))
        return false;
    creature->home = to;
    movement_place(realm, unit, to);
    creature_changed(realm, creature);
    return true;
}

/* One that finds no way home is put there, so that nobody can strand it. */
static void come_home(struct realm *realm, struct creature *creature)
{
    struct unit *unit = &creature->unit;
    if (!position_equal(unit->entity.at, creature->home))
        mind_place(realm, creature, creature->home);
    creature->returning = false;
    if (unit_fights(unit)) health_set(unit, creature->type->health);
}

static bool can_strike(const struct creature *creature, const struct unit *target)
{
    const struct unit *unit = &creature->unit;
    const struct spell *spell = creature->type->spell;
    return position_within(unit->entity.at, target->entity.at, spell->range_units) &&
           (!spell->needs_sight ||
            terrain_passable(&unit->instance->terrain, unit->entity.at, target->entity.at));
}

struct search {
    const struct creature *creature;
    struct unit *nearest;
    uint64_t distance_squared;
};

static void consider(void *context, struct entity *entity)
{
    struct search *search = context;
    const struct creature *creature = search->creature;
    struct position from = creature->unit.entity.at;
    uint64_t distance_squared = position_distance_squared(from, entity->at);
    if (distance_squared >= search->distance_squared || !unit_fights(unit_of(entity)) ||
        !position_within(entity->at, creature->home, creature->type->leash_units) ||
        !terrain_passable(&creature->unit.instance->terrain, from, entity->at))
        return;
    search->nearest = unit_of(entity);
    search->distance_squared = distance_squared;
}

/* The nearest living player in sight. */
static struct unit *find_prey(const struct creature *creature)
{
    uint32_t units = (uint32_t)creature->type->aggro_units;
    struct search search = {creature, NULL, (uint64_t)units * units + 1};
    if (units > 0)
        grid_visit_near(&creature->unit.instance->grid, creature->unit.entity.at,
                        units / TILE_UNITS + 1, KIND_BIT(ENTITY_PLAYER), consider, &search);
    return search.nearest;
}

/* So that a fight with a group does not start afresh whenever one of them falls or leaves. */
static void turn_to_another(struct realm *realm, struct creature *creature)
{
    struct unit *next = instance_unit(creature->unit.instance, creature->rival);
    if (!next || !unit_fights(next)) next = find_prey(creature);
    casts_interrupt(realm, &creature->unit);
    if (!next || !mind_attack(realm, creature, next)) mind_give_up(realm, creature);
}

static void pursue(struct realm *realm, struct creature *creature, bool thinks)
{
    struct unit *unit = &creature->unit, *target = instance_unit(unit->instance, creature->target);
    const struct creature_type *type = creature->type;
    if (!position_within(unit->entity.at, creature->home, type->leash_units) ||
        realm->now.ms - creature->pursued_ms > PURSUIT_MS_MAX) {
        mind_give_up(realm, creature);
    } else if (!target || !unit_fights(target)) {
        turn_to_another(realm, creature);
    } else if (unit->cast) {
        creature->pursued_ms = realm->now.ms;
    } else if (can_strike(creature, target)) {
        creature->pursued_ms = realm->now.ms;
        movement_stop(realm, unit);
        if (casts_check(realm, unit, type->spell, &creature->target) == RESULT_OK)
            casts_begin(realm, unit, type->spell, creature->target);
    } else if (thinks) {
        movement_go_to(realm, unit, target->entity.at);
    }
}

/* Only in straight lines, which need no search. */
static void stroll(struct realm *realm, struct creature *creature)
{
    struct unit *unit = &creature->unit;
    struct random *random = &unit->instance->random;
    int32_t units = creature->type->wander_units;
    if (unit->cast || random_below(random, STROLL_EVERY_MS) >= creature->type->think_ms) return;

    struct position goal = creature->home;
    if (!position_within(unit->entity.at, goal, units)) {
        movement_go_to(realm, unit, goal);
        return;
    }
    if (units == 0) return;
    goal.x += (int32_t)random_below(random, 2 * (uint32_t)units + 1) - units;
    goal.y += (int32_t)random_below(random, 2 * (uint32_t)units + 1) - units;
    if (position_within(goal, creature->home, units) &&
        terrain_passable(&unit->instance->terrain, unit->entity.at, goal))
        movement_go_to(realm, unit, goal);
}

static void idle(struct realm *realm, struct creature *creature)
{
    bool stands = movement_idle(&creature->unit);
    if (creature->returning) {
        if (stands) come_home(realm, creature);
        return;
    }
    struct unit *prey = find_prey(creature);
    if (prey)
        mind_attack(realm, creature, prey);
    else if (stands)
        stroll(realm, creature);
}

void mind_step(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    bool thinks = creature->think_tick <= instance->tick;
    if (!creature->target) idle(realm, creature);
    if (creature->target) pursue(realm, creature, thinks);
    if (!thinks) return;

    creature->think_tick = instance->tick + think_ticks(realm, creature);
    if (creature->npc) creature_make_due(creature);
    scripts_notify(realm, instance, HOOK_CREATURE_THINK, creature->type->label,
                   &creature->unit.entity, NULL);
}
