#include "core/creature/creature.h"

#include "core/combat/casts.h"
#include "core/combat/health.h"
#include "core/creature/loot.h"
#include "core/creature/mind.h"
#include "core/creature/npc.h"
#include "core/instance/movement.h"
#include "core/script/scripts.h"
#include "core/zone/errand.h"
#include "core/zone/migration.h"
#include "core/zone/summons.h"

static void join_awake(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    creature->awake_index = instance->awake.count;
    *ARRAY_PUSH(&instance->awake) = creature;
    realm->stats.creatures_awake++;
}

static void leave_awake(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    if (creature->awake_index == ASLEEP) return;
    struct creature *last = instance->awake.items[--instance->awake.count];
    instance->awake.items[creature->awake_index] = last;
    last->awake_index = creature->awake_index;
    creature->awake_index = ASLEEP;
    realm->stats.creatures_awake--;
}

static void wake(struct realm *realm, struct creature *creature)
{
    if (creature->awake_index != ASLEEP || creature->life != LIFE_LIVING) return;
    join_awake(realm, creature);
    mind_wake(realm, creature);
}

static void fall_asleep(struct realm *realm, struct creature *creature)
{
    movement_stop(realm, &creature->unit);
    casts_interrupt(realm, &creature->unit);
    leave_awake(realm, creature);
}

void creature_make_due(struct creature *creature)
{
    if (!list_linked(&creature->in_due))
        list_append(&creature->unit.instance->creatures_due, &creature->in_due);
}

void creature_changed(struct realm *realm, struct creature *creature)
{
    if (creature->unit.entity.sector->viewers > 0) wake(realm, creature);
    migration_note(creature);
    if (!creature->npc) return;
    npc_anchor(realm, creature, false);
    creature_make_due(creature);
}

void creature_enlist(struct realm *realm, struct instance *instance, struct creature *creature)
{
    creature->unit.instance = instance;
    list_append(&instance->creatures, &creature->in_instance);
    instance->creature_count++;
    realm->stats.creatures++;
    ground_open(realm, instance, position_sector(creature->unit.entity.at));
}

void creature_unlist(struct realm *realm, struct creature *creature)
{
    leave_awake(realm, creature);
    timer_cancel(&creature->timer);
    list_remove(&creature->in_due);
    list_remove(&creature->in_strays);
    list_remove(&creature->in_instance);
    creature->unit.instance->creature_count--;
    realm->stats.creatures--;
}

void creature_resume(struct realm *realm, struct creature *creature, bool was_awake)
{
    if (was_awake && creature->unit.entity.sector->viewers > 0) {
        join_awake(realm, creature);
    } else {
        fall_asleep(realm, creature);
        mind_sleep(creature);
    }
    creature_changed(realm, creature);
}

bool creatures_have_room(struct realm *realm, const struct instance *instance)
{
    bool room = instance->creature_count < realm->settings->instance_creatures;
    realm->stats.spawns_refused += !room;
    return room;
}

struct creature *creature_new(struct realm *realm, struct instance *instance,
                              const struct creature_type *type, uint64_t id, struct position at)
{
    struct creature *creature = pool_take(&realm->sites.creatures);
    uint32_t speed =
        (type->walk_units_per_s + realm->settings->tick_hz - 1) / realm->settings->tick_hz;
    *creature = (struct creature){
        .unit = {.walker.speed = (uint16_t)speed,
                 .entity = {.id = id,
                            .kind = ENTITY_CREATURE,
                            .at = at,
                            .vitals = {type->health, type->health, type->level},
                            .type = type->label,
                            .name = type->name},
                 .power = type->power,
                 .armor = type->armor},
        .awake_index = ASLEEP,
        .type = type,
        .home = at,
        .den = DEN_NONE,
    };
    creature_enlist(realm, instance, creature);
    instance_add(realm, instance, &creature->unit.entity);
    creature_changed(realm, creature);
    return creature;
}

struct creature *creature_spawn(struct realm *realm, struct instance *instance,
                                const struct creature_type *type, struct position at)
{
    if (!creatures_have_room(realm, instance) || !instance_has_room(realm, instance, 1) ||
        !sector_has_room(realm, ground_open(realm, instance, position_sector(at)), 1))
        return NULL;
    struct creature *creature = creature_new(realm, instance, type, id_next(&realm->ids), at);
    scripts_notify(realm, instance, HOOK_CREATURE_SPAWN, type->label, &creature->unit.entity, NULL);
    return creature;
}

static const struct spawner *spawner_of(const struct instance *instance, uint32_t den)
{
    const struct spawners *spawners = &instance->map->spawners;
    return &spawners->all.items[spawners->dens.items[den].spawner];
}

static struct position den_at(const struct map *map, uint32_t den)
{
    return tile_centre(map->spawners.dens.items[den].tile, map->safe_start.z);
}

static void fill_den(struct realm *realm, struct instance *instance, uint32_t den)
{
    struct position at = den_at(instance->map, den);
    struct sector *sector = grid_sector(&instance->grid, position_sector(at));
    if (!sector || sector->viewers == 0 || table_get(&instance->dens, den)) return;
    struct creature *creature =
        creature_spawn(realm, instance, spawner_of(instance, den)->type, at);
    if (!creature) {
        sector->dens_owed = instance->dens_owed = true;
        return;
    }
    creature->den = den;
    table_put(&instance->dens, den, instance);
}

void creatures_free_den(struct realm *realm, struct instance *instance, uint32_t den)
{
    CHECK(table_remove(&instance->dens, den));
    fill_den(realm, instance, den);
}

/* Up to the first that finds no room. */
static void fill_dens(struct realm *realm, struct instance *instance, struct sector *sector)
{
    uint32_t den, end = spawners_dens_in(&instance->map->spawners, sector->cell, &den);
    for (sector->dens_owed = false; den < end && !sector->dens_owed; den++)
        fill_den(realm, instance, den);
}

void creatures_refill(struct realm *realm, struct instance *instance)
{
    if (!instance->dens_owed) return;
    instance->dens_owed = false;
    struct sector *sector;
    TABLE_EACH (sector, &instance->grid.sectors)
        if (sector->dens_owed) fill_dens(realm, instance, sector);
}

static void come_into_view(struct realm *realm, struct instance *instance, struct sector *sector)
{
    LIST_EACH (link, &sector->entities[ENTITY_CREATURE]) {
        struct creature *creature = creature_of(CONTAINER_OF(link, struct entity, in_sector));
        if (creature) wake(realm, creature);
    }
    if (instance_owns(instance, sector->cell)) fill_dens(realm, instance, sector);
}

void creatures_watch(struct realm *realm, struct instance *instance, struct rect before,
                     struct rect after)
{
    RECT_EACH (cell, after) {
        if (rect_contains(before, cell)) continue;
        struct sector *sector = grid_sector(&instance->grid, cell);
        if (sector->viewers++ == 0) come_into_view(realm, instance, sector);
    }
    RECT_EACH (cell, before)
        if (!rect_contains(after, cell)) grid_sector(&instance->grid, cell)->viewers--;
}

bool creature_may_enter(struct realm *realm, const struct creature *creature, struct position to)
{
    const struct sector *sector = grid_sector(&creature->unit.instance->grid, position_sector(to));
    return sector && sector_has_room(realm, sector, 1) &&
           (!creature->npc || (sector->state == SECTOR_READY && ground_has_room(realm, sector, 1)));
}

static void time_is_up(void *context, struct timer *timer)
{
    struct creature *creature = CONTAINER_OF(timer, struct creature, timer);
    creature_make_due(creature);
    /* Its den may be in view of another zone. */
    if (creature->unit.instance->zone) zone_rouse(context, creature->unit.instance->zone);
}

static void wait_until(struct realm *realm, struct creature *creature, uint64_t ms)
{
    creature->until_ms = ms;
    creature->timer.fire = time_is_up;
    if (ms == UINT64_MAX)
        timer_cancel(&creature->timer);
    else
        wheel_arm(&realm->wheel, &creature->timer, ms);
    creature_make_due(creature);
}

static void pay_experience(struct realm *realm, struct entity *killer, uint64_t amount)
{
    if (killer->reflected)
        errand_pursue(realm, killer,
                      (struct errand){.kind = ERRAND_REWARD, .reward.experience = amount},
                      (struct span){0});
    else
        health_add_experience(realm, player_of(killer), amount);
}

void creature_die(struct realm *realm, struct creature *creature, struct entity *killer)
{
    const struct creature_type *type = creature->type;
    struct unit *unit = &creature->unit;
    bool by_player = killer && killer->kind == ENTITY_PLAYER;
    fall_asleep(realm, creature);
    creature->life = LIFE_CORPSE;
    creature->died_ms = realm->now.ms;
    creature->killer = by_player ? killer->id : 0;
    creature->loot_owed = type->loot != NULL;
    realm->stats.kills++;

    uint32_t summons_ms = summons_begin(realm, unit, killer);
    wait_until(realm, creature, realm->now.ms + MAX(type->corpse_ms, summons_ms));
    if (summons_ms == 0)
        scripts_notify(realm, unit->instance, HOOK_CREATURE_DEATH, type->label, &unit->entity,
                       killer);
    if (by_player && type->experience > 0) pay_experience(realm, killer, type->experience);
}

static void leave_grid(struct realm *realm, struct creature *creature)
{
    if (creature->life == LIFE_GONE) return;
    fall_asleep(realm, creature);
    struct sector *sector = creature->unit.entity.sector;
    instance_remove(realm, creature->unit.instance, &creature->unit.entity);
    ground_left(realm, sector);
    creature->life = LIFE_GONE;
}

void creature_remove(struct realm *realm, struct creature *creature)
{
    if (creature->life == LIFE_LIVING) creature->died_ms = realm->now.ms;
    leave_grid(realm, creature);
    uint32_t respawn_ms = creature->den == DEN_NONE
                              ? 0
                              : spawner_of(creature->unit.instance, creature->den)->respawn_ms;
    wait_until(realm, creature,
               respawn_ms == RESPAWN_NEVER ? UINT64_MAX : creature->died_ms + respawn_ms);
}

static void destroy(struct realm *realm, struct creature *creature)
{
    leave_grid(realm, creature);
    creature_unlist(realm, creature);
    free(creature->npc);
    pool_give(&realm->sites.creatures, creature);
}

static void respawn(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    uint32_t den = creature->den;
    destroy(realm, creature);
    if (den == DEN_NONE) return;
    struct cell sector = position_sector(den_at(instance->map, den));
    if (instance_owns(instance, sector))
        creatures_free_den(realm, instance, den);
    else
        errand_send(realm, instance->zone, zone_of_sector(instance, sector),
                    (struct errand){.kind = ERRAND_DEN_FREED, .den = den}, (struct span){0});
}

static void tend(struct realm *realm, struct creature *creature)
{
    if (creature->npc) {
        npc_tend(realm, creature);
    } else if (creature->loot_owed) {
        struct deal *deal = deal_new(creature->unit.instance);
        loot_draw(realm, creature, deal);
        /* It has no row by which to pay twice, so its gold need not wait for the rest. */
        loot_send(realm, deal->instance, deal->bounty);
        deal->bounty.gold = 0;
        deal_submit(realm, deal);
    }
    if (creature->life == LIFE_LIVING || npc_is_writing(creature) ||
        realm->now.ms < creature->until_ms)
        return;
    if (creature->life == LIFE_CORPSE)
        creature_remove(realm, creature);
    else
        respawn(realm, creature);
}

void creatures_tend(struct realm *realm, struct instance *instance)
{
    for (struct list *link; (link = list_pop(&instance->creatures_due));)
        tend(realm, CONTAINER_OF(link, struct creature, in_due));
}

/* Backwards, since one that falls asleep gives its place to the last. */
void creatures_move(struct realm *realm, struct instance *instance)
{
    for (uint32_t i = instance->awake.count; i-- > 0;) {
        struct creature *creature = instance->awake.items[i];
        if (creature->unit.entity.sector->viewers > 0) {
            movement_step(realm, &creature->unit);
            continue;
        }
        fall_asleep(realm, creature);
        mind_sleep(creature);
        creature_changed(realm, creature);
    }
}

void creatures_think(struct realm *realm, struct instance *instance)
{
    for (uint32_t i = 0; i < instance->awake.count; i++) {
        struct creature *creature = instance->awake.items[i];
        if (creature->target || creature->think_tick <= instance->tick) mind_step(realm, creature);
    }
}

bool creatures_evict(struct realm *realm, struct sector *sector)
{
    LIST_EACH (link, &sector->entities[ENTITY_CREATURE]) {
        const struct creature *creature = creature_of(CONTAINER_OF(link, struct entity, in_sector));
        if (!creature) return false;
        bool comes_back = creature->npc ? npc_is_stored(creature) : creature->den != DEN_NONE;
        if (!comes_back && (creature->life == LIFE_LIVING || npc_is_writing(creature)))
            return false;
    }
    LIST_EACH_SAFE (link, &sector->entities[ENTITY_CREATURE]) {
        struct creature *creature = CONTAINER_OF(link, struct creature, unit.entity.in_sector);
        if (creature->life == LIFE_CORPSE)
            creature_remove(realm, creature);
        else
            respawn(realm, creature);
    }
    return true;
}

void creatures_free(struct realm *realm, struct instance *instance)
{
    LIST_EACH_SAFE (link, &instance->creatures) {
        struct creature *creature = CONTAINER_OF(link, struct creature, in_instance);
        creature->unit.cast = NULL; /* Nobody is left to tell. */
        destroy(realm, creature);
    }
    free(instance->awake.items);
    table_free(&instance->dens);
}
