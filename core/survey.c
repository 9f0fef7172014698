#include "core/survey.h"

#include "core/instance/instance.h"
#include "core/state.h"
#include "core/zone/border.h"

static struct instance_survey survey(const struct instance *instance)
{
    struct instance_survey found = {.id = instance->id,
                                    .map = instance->map,
                                    .zone = instance->zone ? (int32_t)instance->zone->number : -1,
                                    .bounds = instance->sectors};
    const struct sector *sector;
    TABLE_EACH (sector, &instance->grid.sectors) {
        if (!instance_owns(instance, sector->cell)) continue;
        found.sectors++;
        for (int kind = 0; kind < ENTITY_KINDS; kind++) found.counts[kind] += sector->counts[kind];
    }
    return found;
}

void survey_instances(const struct realm *realm,
                      void (*visit)(void *context, const struct instance_survey *instance),
                      void *context)
{
    const struct instance *instance;
    TABLE_EACH (instance, &realm->sites.by_id)
        for (; instance; instance = instance->next_floor) {
            struct instance_survey found = survey(instance);
            visit(context, &found);
        }
}
