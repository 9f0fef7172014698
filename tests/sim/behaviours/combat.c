/* Spells, death and revival. */
#include "tests/sim/behaviour.h"

static bool is_prey(const struct wr_entity *entity)
{
    return entity->kind == WR_ENTITY_CREATURE && entity->health > 0;
}

static bool is_unit(const struct wr_entity *entity)
{
    return entity->kind != WR_ENTITY_ITEM;
}

static bool is_dead(const struct client *client)
{
    const struct wr_entity *self = client_self(client);
    return self->health == 0 && self->health_max > 0;
}

/* NULL if players have none. */
static const struct spell *any_spell(bool harmful)
{
    const struct world *world = sim.world;
    for (uint32_t i = 0, first = draw(world->spell_count); i < world->spell_count; i++) {
        const struct spell *spell = &world->spells[(first + i) % world->spell_count];
        if (spell->for_players && (!harmful || spell->damage.max > 0)) return spell;
    }
    return NULL;
}

enum progress combat_hunt(struct client *client)
{
    const struct spell *spell = any_spell(true);
    const struct wr_entity *prey = behaviour_target(client, is_prey);
    if (!spell || !prey || is_dead(client)) return CANNOT;
    if (behaviour_approach(client, client_locate(client, prey), spell->range_units))
        ACT(client, NONE, wr_cast, prey->id, spell->label);
    return GOES_ON;
}

/* At anyone, from anywhere. */
enum progress combat_cast(struct client *client)
{
    const struct spell *spell = any_spell(false);
    const struct wr_entity *target = behaviour_pick(client, is_unit);
    if (!spell) return CANNOT;
    ACT(client, NONE, wr_cast, (target ? target : client_self(client))->id, spell->label);
    return DONE;
}

enum progress combat_revive(struct client *client)
{
    if (!is_dead(client)) return CANNOT;
    ACT(client, revivals, wr_revive);
    return DONE;
}
