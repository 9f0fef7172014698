#include "core/creature/npc.h"

#include <inttypes.h>

#include "core/combat/health.h"
#include "core/creature/loot.h"
#include "core/instance/movement.h"
#include "core/script/scripts.h"
#include "core/zone/errand.h"

static void restore(struct realm *realm, struct creature *creature)
{
    const struct npc_record *stored = &creature->npc->stored;
    ground_open(realm, creature->unit.instance, position_sector(stored->at));
    if (!position_equal(creature->unit.entity.at, stored->at))
        movement_place(realm, &creature->unit, stored->at);
    creature->unit.entity.heading = stored->heading;
    creature->home = stored->home;
    view_touch(&creature->unit.instance->view, &creature->unit.entity);
    if (creature->type->health > 0)
        health_set(&creature->unit, stored->health ? stored->health : creature->type->health);
    creature->npc->stored.health = creature->unit.entity.vitals.health;
}

void npc_load(struct realm *realm, struct instance *instance, const struct record *row,
              enum hook hook)
{
    const struct npc_record *stored = &row->npc;
    const struct creature_type *type = world_creature_type(realm->world, stored->type);
    if (!type) {
        realm->stats.unknown_creatures++;
        realm_log(realm, LOG_WARNING,
                  "creature %" PRIu64 " stays in the store, unused: the world has no type \"%s\"",
                  stored->id, stored->type);
        return;
    }
    if (instance_own(instance, stored->id)) {
        realm_log(realm, LOG_ERROR, "creature %" PRIu64 " is stored twice; showing one",
                  stored->id);
        return;
    }
    if (!creatures_have_room(realm, instance)) return;

    struct creature *creature = creature_new(realm, instance, type, stored->id, stored->at);
    creature->npc = NEW(struct npc);
    *creature->npc =
        (struct npc){.stored = *stored, .version = row->version, .stored_ms = realm->now.ms};
    restore(realm, creature);
    scripts_notify(realm, instance, hook, type->label, &creature->unit.entity, NULL);
}

void npc_create(struct deal *deal, const struct creature_type *type, struct position at)
{
    struct npc_record *row = &deal_npc(deal)->after;
    *row = (struct npc_record){
        .place = deal->instance->ground, .at = at, .home = at, .health = type->health};
    TEXT_COPY(row->type, type->label);
}

bool npc_is_stored(const struct creature *creature)
{
    const struct npc_record *stored = &creature->npc->stored;
    const struct entity *entity = &creature->unit.entity;
    return !creature->npc->writing && creature->life == LIFE_LIVING &&
           position_equal(stored->at, entity->at) && position_equal(stored->home, creature->home) &&
           stored->heading == entity->heading && stored->health == entity->vitals.health;
}

void npc_unanchor(struct realm *realm, struct instance *instance, struct cell sector, bool row_left)
{
    struct sector *held = grid_sector(&instance->grid, sector);
    held->rows -= row_left;
    ground_release(realm, held);
}

static bool is_abroad(const struct creature *creature)
{
    return !instance_owns(creature->unit.instance, position_sector(creature->unit.entity.at));
}

void npc_anchor(struct realm *realm, struct creature *creature, bool row_left)
{
    struct instance *instance = creature->unit.instance;
    struct npc *npc = creature->npc;
    struct cell row = position_sector(npc->stored.at);
    bool needed =
        npc->version != VERSION_ABSENT && (is_abroad(creature) || !instance_owns(instance, row));
    if (npc->anchored && !(needed && cell_equal(row, npc->anchor))) {
        npc->anchored = false;
        if (instance_owns(instance, npc->anchor))
            npc_unanchor(realm, instance, npc->anchor, false); /* The deal has counted the row. */
        else
            errand_send(realm, instance->zone, zone_of_sector(instance, npc->anchor),
                        (struct errand){.kind = ERRAND_UNANCHOR, .anchor = {npc->anchor, row_left}},
                        (struct span){0});
    }
    if (npc->anchored || !needed) return;
    npc->anchored = true;
    npc->anchor = row;
    ground_hold(grid_sector(&instance->grid, row));
}

/* Awake, and in the sector of its row. */
static bool can_wait(const struct creature *creature)
{
    return creature->awake_index != ASLEEP && cell_equal(position_sector(creature->npc->stored.at),
                                                         position_sector(creature->unit.entity.at));
}

/* What can neither be stored nor wait is taken back, so that the creature is always in the sector
 * of its row. One that could not be deleted returns when its sector is next read. */
static void conclude(struct realm *realm, struct creature *creature,
                     const struct npc_change *change, enum result result)
{
    struct npc *npc = creature->npc;
    npc->stored_ms = realm->now.ms;
    if (result != RESULT_OK)
        realm_log(realm, LOG_WARNING, "cannot store creature %" PRIu64 ": %s", npc->stored.id,
                  result_name(result));
    if (change->gone) {
        npc->version = VERSION_ABSENT;
    } else if (result == RESULT_OK) {
        npc->stored = change->after;
        npc->version++;
    } else if (creature->life == LIFE_LIVING && !can_wait(creature)) {
        restore(realm, creature);
    }
    npc_anchor(realm, creature, result == RESULT_OK);
}

static void written(struct realm *realm, struct deal *deal, enum result result)
{
    struct creature *creature = deal->owner;
    creature->npc->writing = false;
    conclude(realm, creature, &deal->npcs.items[0], result);
    creature_make_due(creature);
}

bool npc_wants_autosave(const struct realm *realm, const struct creature *creature)
{
    return creature->npc && !npc_is_stored(creature) &&
           realm->now.ms - creature->npc->stored_ms >= (uint64_t)realm->settings->autosave_s * 1000;
}

static bool is_due(const struct realm *realm, const struct creature *creature)
{
    const struct npc *npc = creature->npc;
    if (npc->writing || npc->version == VERSION_ABSENT || npc_is_stored(creature)) return false;
    if (creature->life == LIFE_LIVING && is_abroad(creature)) return false;
    return !can_wait(creature) || npc_wants_autosave(realm, creature);
}

void npc_tend(struct realm *realm, struct creature *creature)
{
    if (!is_due(realm, creature)) return;
    struct npc *npc = creature->npc;
    const struct entity *entity = &creature->unit.entity;
    struct npc_change change = {npc->stored, npc->stored, npc->version,
                                creature->life != LIFE_LIVING};
    change.after.at = entity->at;
    change.after.home = creature->home;
    change.after.heading = entity->heading;
    change.after.health = entity->vitals.health;

    struct deal *deal = deal_new(creature->unit.instance);
    *deal_npc(deal) = change;
    loot_draw(realm, creature, deal);
    deal->done = written;
    deal->owner = creature;
    enum result result = deal_submit(realm, deal);
    npc->writing = result == RESULT_PENDING;
    if (!npc->writing) conclude(realm, creature, &change, result);
}
