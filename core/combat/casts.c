#include "core/combat/casts.h"

#include "core/combat/health.h"
#include "core/instance/broadcast.h"
#include "core/instance/movement.h"
#include "core/script/scripts.h"
#include "core/zone/errand.h"

enum {
    AREA_TARGETS_MAX = 256,
    /* A strike from another zone misses a target that is this far from where it was seen. */
    AIM_SLACK_STRIDES = 8,
    AIM_SLACK_UNITS = TILE_UNITS,
};

static uint32_t ticks_for(const struct realm *realm, uint64_t ms)
{
    return (uint32_t)((ms * realm->settings->tick_hz + 999) / 1000);
}

/* The entry in which a new cooldown of the spell can be kept, or -1 if it must wait. */
static int free_cooldown(const struct realm *realm, const struct unit *unit,
                         const struct spell *spell)
{
    int found = -1;
    for (int i = 0; i < COOLDOWNS_MAX; i++) {
        struct cooldown cooldown = unit->cooldowns[i];
        if (cooldown.ends_ms <= realm->now.ms)
            found = i;
        else if (cooldown.spell == spell)
            return -1;
    }
    return found;
}

/* Creatures strike each other only when a script tells one to. */
static bool are_enemies(const struct map *map, enum entity_kind a, enum entity_kind b)
{
    return a != b || (a == ENTITY_PLAYER && map->pvp);
}

static bool is_in_sight(const struct unit *from, const struct unit *to)
{
    return terrain_passable(&from->instance->terrain, from->entity.at, to->entity.at);
}

static enum result check_target(const struct unit *caster, const struct spell *spell,
                                const struct unit *target)
{
    if (!target) return RESULT_NOT_FOUND;
    if (spell->aim == AIM_SELF) return RESULT_OK;
    enum entity_kind own = caster->entity.kind, other = target->entity.kind;
    bool fit = spell->aim == AIM_FRIEND
                   ? own == other
                   : target != caster &&
                         (own == ENTITY_CREATURE || are_enemies(caster->instance->map, own, other));
    if (!fit || !unit_fights(target)) return RESULT_BAD_TARGET;
    if (!position_within(caster->entity.at, target->entity.at, spell->range_units))
        return RESULT_TOO_FAR;
    return spell->needs_sight && !is_in_sight(caster, target) ? RESULT_OUT_OF_SIGHT : RESULT_OK;
}

enum result casts_check(const struct realm *realm, const struct unit *caster,
                        const struct spell *spell, uint64_t *target)
{
    if (unit_dead(caster)) return RESULT_DEAD;
    if (caster->cast) return RESULT_BUSY;
    /* A script may still run there, but no step would end the cast. */
    if (instance_deserted(caster->instance)) return RESULT_INTERRUPTED;
    if (spell->cooldown_ms > 0 && free_cooldown(realm, caster, spell) < 0)
        return RESULT_COOLING_DOWN;
    if (spell->aim == AIM_SELF || (spell->aim == AIM_FRIEND && *target == 0))
        *target = caster->entity.id;
    return check_target(caster, spell, instance_unit(caster->instance, *target));
}

void casts_begin(struct realm *realm, struct unit *caster, const struct spell *spell,
                 uint64_t target)
{
    struct instance *instance = caster->instance;
    struct player *player = player_of(&caster->entity);
    if (!spell->while_moving) {
        movement_stop(realm, caster);
        if (player) player->intent.kind = INTENT_STAND; /* It may have come in this very tick. */
    }

    uint32_t ticks = ticks_for(realm, spell->cast_ms);
    casts_resume(realm, caster,
                 &(struct cast){.spell = spell,
                                .caster = caster->entity.id,
                                .target = target,
                                .caster_kind = caster->entity.kind,
                                .due_tick = instance->tick + 1 + ticks});
    realm->stats.casts++;

    struct message message = {
        .type = MESSAGE_CASTING,
        .casting = {.caster = caster->entity.id, .target = target, .ticks = ticks}};
    TEXT_COPY(message.casting.spell, spell->label);
    broadcast_view(realm, instance, caster->entity.at, &message, NULL);
}

enum result casts_request(struct realm *realm, struct player *player, const struct request *request)
{
    const struct spell *spell = world_spell(realm->world, request->cast.spell);
    struct unit *caster = &player->unit;
    uint64_t target = request->cast.target;
    if (!spell || !spell->for_players) return RESULT_NOT_FOUND;
    if (caster->entity.vitals.level < spell->level_min) return RESULT_LEVEL_TOO_LOW;

    enum result result = casts_check(realm, caster, spell, &target);
    if (result == RESULT_OK && scripts_listen(realm, HOOK_SPELL_CAST)) {
        result = scripts_allow(realm, player, HOOK_SPELL_CAST, spell->label, target);
        if (result == RESULT_OK) result = casts_check(realm, caster, spell, &target);
    }
    if (result == RESULT_OK) casts_begin(realm, caster, spell, target);
    return result;
}

static void end_preparing(struct realm *realm, struct unit *caster, enum result result,
                          uint32_t flight_ticks)
{
    const struct spell *spell = caster->cast->spell;
    caster->cast = NULL;
    if (spell->cast_ms == 0 && spell->projectile_units_per_s == 0) return;
    broadcast_view(
        realm, caster->instance, caster->entity.at,
        &(struct message){.type = MESSAGE_CAST_ENDED,
                          .cast_ended = {caster->entity.id, (uint8_t)result, flight_ticks}},
        NULL);
}

/* It stays in the queue, which casts_step() may be walking. */
void casts_interrupt(struct realm *realm, struct unit *caster)
{
    if (!caster->cast) return;
    caster->cast->stage = CAST_INTERRUPTED;
    end_preparing(realm, caster, RESULT_INTERRUPTED, 0);
}

void casts_elude(const struct unit *target)
{
    LIST_EACH (link, &target->instance->casts) {
        struct cast *cast = CONTAINER_OF(link, struct cast, link);
        if (cast->stage == CAST_FLYING && cast->target == target->entity.id)
            cast->stage = CAST_INTERRUPTED;
    }
}

bool casts_suspend(struct unit *caster, struct cast *cast)
{
    if (!caster->cast) return false;
    *cast = *caster->cast;
    cast->link = (struct list){0};
    caster->cast->stage = CAST_INTERRUPTED;
    caster->cast = NULL;
    return true;
}

void casts_resume(struct realm *realm, struct unit *caster, const struct cast *cast)
{
    caster->cast = pool_take(&realm->sites.casts);
    *caster->cast = *cast;
    list_append(&caster->instance->casts, &caster->cast->link);
}

static void hit(struct realm *realm, const struct spell *spell, uint32_t power, struct unit *caster,
                struct unit *target)
{
    scripts_notify(realm, target->instance, HOOK_SPELL_HIT, spell->label, &target->entity,
                   caster ? &caster->entity : NULL);

    int64_t change = roll_draw(spell->healing, &target->instance->random);
    if (spell->damage.max > 0) {
        int64_t damage =
            (int64_t)roll_draw(spell->damage, &target->instance->random) + power - target->armor;
        change = -MAX(damage, 1);
    }
    health_change(realm, target, (int32_t)change, caster, spell);
}

static void strike(struct realm *realm, const struct cast *cast, struct unit *target)
{
    struct unit *caster = instance_unit(target->instance, cast->caster);
    if (!target->entity.reflected) {
        hit(realm, cast->spell, cast->power, caster, target);
        return;
    }
    if (caster && cast->spell->damage.max > 0) caster->fought_ms = realm->now.ms;
    struct strike strike = {cast->caster, cast->spell, cast->power, .aimed_at = target->entity.at};
    errand_pursue(realm, &target->entity, (struct errand){.kind = ERRAND_STRIKE, .strike = strike},
                  (struct span){0});
}

void casts_receive(struct realm *realm, struct unit *target, const struct strike *strike)
{
    struct unit *source = instance_unit(target->instance, strike->source);
    int64_t slack_units = (int64_t)target->walker.speed * AIM_SLACK_STRIDES + AIM_SLACK_UNITS;
    if (!strike->spell)
        health_change(realm, target, strike->change, source, NULL);
    else if (unit_fights(target) &&
             position_within(target->entity.at, strike->aimed_at, slack_units))
        hit(realm, strike->spell, strike->power, source, target);
}

struct area {
    const struct cast *cast;
    struct unit *centre, *targets[AREA_TARGETS_MAX];
    uint32_t count;
};

/* A spell on oneself that does damage round about is meant for enemies. */
static bool is_hostile(const struct spell *spell)
{
    return spell->aim == AIM_ENEMY ||
           (spell->aim == AIM_SELF && spell->damage.max > 0 && spell->radius_units > 0);
}

static void add_if_struck(void *context, struct entity *entity)
{
    struct area *area = context;
    const struct cast *cast = area->cast;
    struct unit *unit = unit_of(entity);
    bool fit = is_hostile(cast->spell)
                   ? entity->id != cast->caster &&
                         are_enemies(unit->instance->map, cast->caster_kind, entity->kind)
                   : entity->kind == cast->caster_kind;
    if (fit && unit != area->centre && unit_fights(unit) && area->count < AREA_TARGETS_MAX &&
        position_within(entity->at, area->centre->entity.at, cast->spell->radius_units) &&
        (!cast->spell->needs_sight || is_in_sight(area->centre, unit)))
        area->targets[area->count++] = unit;
}

static void land(struct realm *realm, struct instance *instance, const struct cast *cast)
{
    const struct spell *spell = cast->spell;
    struct unit *target = instance_unit(instance, cast->target);
    if (!target) return;
    if (!unit_dead(target) && !(spell->aim == AIM_SELF && is_hostile(spell)))
        strike(realm, cast, target);
    if (spell->radius_units == 0) return;

    struct area area = {.cast = cast, .centre = target};
    grid_visit_near(&instance->grid, target->entity.at,
                    (uint32_t)spell->radius_units / TILE_UNITS + 1, KINDS_UNITS, add_if_struck,
                    &area);
    for (uint32_t i = 0; i < area.count; i++) strike(realm, cast, area.targets[i]);
}

/* One with no cast time was checked within the tick. */
static bool release(struct realm *realm, struct instance *instance, struct cast *cast)
{
    const struct spell *spell = cast->spell;
    struct unit *caster = instance_unit(instance, cast->caster),
                *target = instance_unit(instance, cast->target);
    enum result result =
        spell->cast_ms > 0 || !target ? check_target(caster, spell, target) : RESULT_OK;
    uint32_t flight_ticks = 0;
    if (result == RESULT_OK && spell->projectile_units_per_s > 0) {
        uint64_t units = MIN(position_distance(caster->entity.at, target->entity.at),
                             (uint32_t)spell->range_units);
        flight_ticks = ticks_for(realm, units * 1000 / spell->projectile_units_per_s);
    }
    end_preparing(realm, caster, result, flight_ticks);
    if (result != RESULT_OK) return false;

    if (spell->cooldown_ms > 0)
        caster->cooldowns[free_cooldown(realm, caster, spell)] =
            (struct cooldown){spell, realm->now.ms + spell->cooldown_ms};
    cast->stage = CAST_FLYING;
    cast->power = caster->power;
    cast->due_tick = instance->tick + flight_ticks;
    return true;
}

/* Returns whether the cast is over. */
static bool advance(struct realm *realm, struct instance *instance, struct cast *cast)
{
    if (cast->stage == CAST_INTERRUPTED) return true;
    if (cast->stage == CAST_PREPARING && cast->due_tick <= instance->tick &&
        !release(realm, instance, cast))
        return true;
    if (cast->due_tick > instance->tick) return false;
    land(realm, instance, cast);
    return true;
}

static void discard(struct realm *realm, struct cast *cast)
{
    list_remove(&cast->link);
    pool_give(&realm->sites.casts, cast);
}

void casts_step(struct realm *realm, struct instance *instance)
{
    LIST_EACH_SAFE (link, &instance->casts) {
        struct cast *cast = CONTAINER_OF(link, struct cast, link);
        if (advance(realm, instance, cast)) discard(realm, cast);
    }
}

void casts_cancel_all(struct realm *realm, struct instance *instance)
{
    LIST_EACH (link, &instance->casts) {
        const struct cast *cast = CONTAINER_OF(link, struct cast, link);
        if (cast->stage == CAST_PREPARING)
            casts_interrupt(realm, instance_unit(instance, cast->caster));
    }
    casts_free(realm, instance);
}

void casts_free(struct realm *realm, struct instance *instance)
{
    LIST_EACH_SAFE (link, &instance->casts) discard(realm, CONTAINER_OF(link, struct cast, link));
}
