/* Nothing stands in a wall, a creature in view is awake, and a stored creature is made only by a
 * script and deleted only when it is dead. */
#include "core/creature/npc.h"
#include "tests/sim/checks.h"
#include "tests/sim/sim.h"

static void check_creature(const struct census *census, const struct creature *creature)
{
    const struct entity *entity = &creature->unit.entity;
    REQUIRE((creature->life == LIFE_CORPSE) == unit_dead(&creature->unit),
            "creature %" PRIu64 " is a corpse with health, or alive without", entity->id);
    REQUIRE(creature->life != LIFE_LIVING || entity->sector->viewers == 0 ||
                creature->awake_index != ASLEEP,
            "creature %" PRIu64 " sleeps in someone's view", entity->id);
    if (!creature->npc || creature->life != LIFE_LIVING) return;
    struct row *row = ledger_find(entity->id);
    REQUIRE(row, "creature %" PRIu64 " lives and is not stored", entity->id);
    REQUIRE(row->census != census->number, "in memory twice: %s", record_describe(&row->record));
    row->census = census->number;
}

static void take_census(const struct census *census)
{
    /* Mail and answers change none of this, so the regular census is enough. */
    for (uint32_t i = 0; census->regular && i < census->instances.count; i++) {
        const struct instance *instance = census->instances.items[i];
        struct entity *entity;
        TABLE_EACH (entity, &instance->grid.entities) {
            if (entity->reflected) continue;
            REQUIRE(!terrain_blocked(&instance->map->terrain, position_tile(entity->at)),
                    "entity %" PRIu64 " is in a wall of \"%s\"", entity->id, instance->map->label);
            if (creature_of(entity)) check_creature(census, creature_of(entity));
        }
    }
}

static bool is_alive(const struct commit *commit, uint64_t id)
{
    const struct instance *instance;
    INSTANCE_EACH (instance, sim_realm(commit->server, commit->shard)) {
        const struct creature *creature = creature_of(grid_find(&instance->grid, id));
        if (creature && creature->life == LIFE_LIVING) return true;
    }
    return false;
}

static void check_rows(const struct commit *commit)
{
    if (!commit->plan) return;
    uint32_t made = 0;
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *before = &commit->rewrites[i].before;
        made += commit->rewrites[i].after.kind == RECORD_NPC;
        if (before->kind != RECORD_NPC) continue;
        if (ledger_find(before->npc.id))
            made--;
        else
            REQUIRE(!is_alive(commit, before->npc.id), "deleted alive: %s",
                    record_describe(before));
    }
    REQUIRE(made == commit->plan->creatures, "batch %" PRIu64 " makes %u creatures of %u asked for",
            commit->request->batch_id, made, commit->plan->creatures);
}

const struct check creatures_check = {.census = take_census, .durable = check_rows};
