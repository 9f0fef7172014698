#include "core/zone/migration.h"

#include <inttypes.h>

#include "core/instance/movement.h"
#include "core/state.h"
#include "core/zone/errand.h"
#include "core/zone/luggage.h"

void migration_note(struct creature *creature)
{
    const struct unit *unit = &creature->unit;
    if (!instance_owns(unit->instance, unit->entity.sector->cell) &&
        !list_linked(&creature->in_strays))
        list_append(&unit->instance->zone->strays, &creature->in_strays);
}

static void hand_over(struct realm *realm, struct zone *zone, struct creature *creature,
                      uint32_t heir)
{
    struct unit *unit = &creature->unit;
    struct sector *sector = unit->entity.sector;
    struct migrant migrant = {.awake = creature->awake_index != ASLEEP};
    struct buffer *cargo = &zone->packing;
    cargo->size = 0;
    buffer_append(cargo, &migrant, sizeof migrant);
    luggage_pack(realm, unit, cargo);
    luggage_hand_over(
        realm, unit, heir,
        (struct span){cargo->bytes + sizeof migrant, cargo->size - (uint32_t)sizeof migrant});
    ground_left(realm, sector);

    creature_unlist(realm, creature);
    migrant.creature = *creature;
    if (creature->npc) migrant.npc = *creature->npc;
    memcpy(cargo->bytes, &migrant, sizeof migrant);
    errand_send(realm, zone, heir, (struct errand){.kind = ERRAND_MIGRANT},
                (struct span){cargo->bytes, cargo->size});
    free(creature->npc);
    pool_give(&realm->sites.creatures, creature);
    realm->stats.creature_crossings++;
}

bool migration_review(struct realm *realm, struct zone *zone)
{
    bool waits = false;
    LIST_EACH_SAFE (link, &zone->strays) {
        struct creature *creature = CONTAINER_OF(link, struct creature, in_strays);
        const struct unit *unit = &creature->unit;
        if (creature->life != LIFE_LIVING || rect_contains(zone->home, unit->entity.sector->cell)) {
            list_remove(link);
            continue;
        }
        if (creature->awake_index != ASLEEP && zone_urge(realm, unit) == URGE_NONE &&
            !npc_wants_autosave(realm, creature))
            continue;
        uint32_t heir = zone_of_sector(zone->instance, unit->entity.sector->cell);
        if (!border_knock(realm, &zone->borders[heir]) || npc_is_writing(creature))
            waits = true;
        else
            hand_over(realm, zone, creature, heir);
    }
    return waits;
}

void migration_receive(struct realm *realm, struct zone *zone, struct span cargo)
{
    const struct migrant *migrant = (const void *)cargo.bytes;
    uint64_t id = migrant->creature.unit.entity.id;
    if (instance_own(zone->instance, id)) {
        realm_log(realm, LOG_ERROR, "creature %" PRIu64 " is stored twice; showing one", id);
        return;
    }
    struct creature *creature = pool_take(&realm->sites.creatures);
    struct unit *unit = &creature->unit;
    *creature = migrant->creature;
    /* Dens and rows bound the others, wherever they go. */
    bool is_one_too_many =
        creature->den == DEN_NONE && !creature->npc && !creatures_have_room(realm, zone->instance);
    if (creature->npc) {
        creature->npc = NEW(struct npc);
        *creature->npc = migrant->npc;
    }
    creature_enlist(realm, zone->instance, creature);
    instance_put(realm, zone->instance, &unit->entity);
    uint32_t missed = luggage_unpack(
        realm, unit,
        (struct span){cargo.bytes + sizeof *migrant, cargo.size - (uint32_t)sizeof *migrant});
    creature_resume(realm, creature, migrant->awake);
    if (is_one_too_many) creature_remove(realm, creature);
    while (missed-- > 0 && creature->awake_index != ASLEEP) movement_step(realm, unit);
}
