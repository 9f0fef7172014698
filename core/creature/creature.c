#include "core/creature/creature.h"

#include "core/combat/casts.h"
#include "core/combat/health.h"
#include "core/creature/loot.h"
#include "core/creature/mind.h"
#include "core/creature/npc.h"
#include "core/instance/movement.h"
#include "core/script/scripts.h"

static void wake(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    if (creature->awake_index != ASLEEP || creature->life != LIFE_LIVING) return;
    creature->awake_index = instance->awake.count;
    *ARRAY_PUSH(&instance->awake) = creature;
    realm->stats.creatures_awake++;
    mind_wake(realm, creature);
}

static void fall_asleep(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    movement_stop(realm, &creature->unit);
    casts_interrupt(realm, &creature->unit);
    if (creature->awake_index == ASLEEP) return;
    struct creature *last = instance->awake.items[--instance->awake.count];
    instance->awake.items[creature->awake_index] = last;
    last->awake_index = creature->awake_index;
    creature->awake_index = ASLEEP;
    realm->stats.creatures_awake--;
}

void creature_make_due(struct creature *creature)
{
    if (!list_linked(&creature->in_due))
        list_append(&creature->unit.instance->creatures_due, &creature->in_due);
}

void creature_changed(struct realm *realm, struct creature *creature)
{
    if (creature->unit.entity.sector->viewers > 0) wake(realm, creature);
    if (creature->npc) creature_make_due(creature);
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
        .unit = {.instance = instance,
                 .walker.speed = (uint16_t)speed,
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
    list_append(&instance->creatures, &creature->in_instance);
    instance->creature_count++;
    realm->stats.creatures++;
    ground_open(realm, instance, position_sector(at));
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

static void fill_den(struct realm *realm, struct instance *instance, uint32_t den)
{
    struct position at =
        tile_centre(instance->map->spawners.dens.items[den].tile, instance->map->safe_start.z);
    struct sector *sector = grid_sector(&instance->grid, position_sector(at));
    if (!sector || sector->viewers == 0 || table_get(&instance->dens, den)) return;
    struct creature *creature =
        creature_spawn(realm, instance, spawner_of(instance, den)->type, at);
    if (!creature) {
        sector->dens_owed = instance->dens_owed = true;
        return;
    }
    creature->den = den;
    table_put(&instance->dens, den, creature);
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
    LIST_EACH (link, &sector->entities[ENTITY_CREATURE])
        wake(realm, CONTAINER_OF(link, struct creature, unit.entity.in_sector));
    fill_dens(realm, instance, sector);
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
    (void)context;
    creature_make_due(CONTAINER_OF(timer, struct creature, timer));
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

void creature_die(struct realm *realm, struct creature *creature, struct entity *killer)
{
    const struct creature_type *type = creature->type;
    struct player *player = player_of(killer);
    fall_asleep(realm, creature);
    creature->life = LIFE_CORPSE;
    creature->died_ms = realm->now.ms;
    creature->killer = player ? killer->id : 0;
    creature->loot_owed = type->loot != NULL;
    wait_until(realm, creature, realm->now.ms + type->corpse_ms);
    realm->stats.kills++;

    scripts_notify(realm, creature->unit.instance, HOOK_CREATURE_DEATH, type->label,
                   &creature->unit.entity, killer);
    if (player && type->experience > 0) health_add_experience(realm, player, type->experience);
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
    struct instance *instance = creature->unit.instance;
    leave_grid(realm, creature);
    if (creature->den != DEN_NONE) table_remove(&instance->dens, creature->den);
    timer_cancel(&creature->timer);
    list_remove(&creature->in_due);
    list_remove(&creature->in_instance);
    free(creature->npc);
    pool_give(&realm->sites.creatures, creature);
    instance->creature_count--;
    realm->stats.creatures--;
}

static void respawn(struct realm *realm, struct creature *creature)
{
    struct instance *instance = creature->unit.instance;
    uint32_t den = creature->den;
    destroy(realm, creature);
    if (den != DEN_NONE) fill_den(realm, instance, den);
}

static void tend(struct realm *realm, struct creature *creature)
{
    if (creature->npc) {
        npc_tend(realm, creature);
    } else if (creature->loot_owed) {
        struct deal *deal = deal_new(creature->unit.instance);
        loot_draw(realm, creature, deal);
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
        const struct creature *creature =
            CONTAINER_OF(link, struct creature, unit.entity.in_sector);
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
