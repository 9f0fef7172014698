#include "core/zone/summons.h"

#include "core/script/scripts.h"
#include "core/zone/errand.h"

static bool could_come(const struct zone *zone, const struct entity *killer)
{
    return killer && killer->reflected && killer->kind == ENTITY_PLAYER &&
           rect_contains(zone->range, killer->sector->cell);
}

static void ask(struct realm *realm, const struct zone *zone, struct entity *killer)
{
    errand_pursue(realm, killer, (struct errand){.kind = ERRAND_SUMMONS, .summoner = zone->number},
                  (struct span){0});
}

uint32_t summons_begin(struct realm *realm, struct unit *victim, struct entity *killer)
{
    struct zone *zone = victim->instance->zone;
    if (!could_come(zone, killer) || !scripts_listen(realm, HOOK_CREATURE_DEATH)) return 0;
    *ARRAY_PUSH(&zone->summons) =
        (struct summons){victim->entity.id, killer->id, realm->now.ms + SUMMONS_MS_MAX};
    ask(realm, zone, killer);
    return SUMMONS_MS_MAX + 2 * 1000 / realm->settings->tick_hz;
}

void summons_step(struct realm *realm, struct zone *zone)
{
    struct instance *instance = zone->instance;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < zone->summons.count; i++) {
        struct summons summons = zone->summons.items[i];
        struct entity *victim = grid_find(&instance->grid, summons.victim),
                      *killer = grid_find(&instance->grid, summons.killer);
        if (!victim) continue;
        if (could_come(zone, killer) && realm->now.ms < summons.until_ms) {
            ask(realm, zone, killer);
            zone->summons.items[kept++] = summons;
        } else {
            scripts_notify(realm, instance, HOOK_CREATURE_DEATH, victim->type, victim, killer);
        }
    }
    zone->summons.count = kept;
}
