#include "core/combat/health.h"

#include <string.h>

#include "core/combat/casts.h"
#include "core/creature/mind.h"
#include "core/instance/broadcast.h"
#include "core/instance/movement.h"
#include "core/item/handling.h"
#include "core/item/trade.h"
#include "core/script/scripts.h"
#include "core/zone/errand.h"

enum { COMBAT_LINGERS_MS = 5000 };

void health_set(struct unit *unit, uint32_t health)
{
    struct vitals *vitals = &unit->entity.vitals;
    vitals->health = MIN(health, vitals->health_max);
    if (unit->instance) view_touch_vitals(&unit->instance->view, &unit->entity);
}

static void player_die(struct realm *realm, struct player *player, struct entity *killer)
{
    struct instance *instance = player->unit.instance;
    realm->stats.player_deaths++;
    trade_abandon(realm, player);
    bank_close(realm, player);
    scripts_close_menu(realm, player);
    player_save_soon(realm, player);
    scripts_notify(realm, instance, HOOK_PLAYER_DEATH, instance->map->label, &player->unit.entity,
                   killer);
}

static void hurt(struct realm *realm, struct unit *unit, struct unit *source, int32_t damage)
{
    struct entity *entity = &unit->entity, *attacker = source ? &source->entity : NULL;
    struct creature *creature = creature_of(entity);
    unit->fought_ms = realm->now.ms;
    if (source) source->fought_ms = realm->now.ms;
    scripts_notify_numbers(realm, unit->instance, HOOK_HURT, entity->type, entity, attacker, damage,
                           0);
    if (unit_dead(unit) || (casts_takes_time(unit) && unit->cast->spell->fragile))
        casts_interrupt(realm, unit);
    if (!unit_dead(unit)) {
        if (creature && source) mind_provoke(realm, creature, source);
        return;
    }
    movement_stop(realm, unit);
    if (creature)
        creature_die(realm, creature, attacker);
    else
        player_die(realm, player_of(entity), attacker);
}

void health_change(struct realm *realm, struct unit *unit, int32_t change, struct unit *source,
                   const struct spell *spell)
{
    struct entity *entity = &unit->entity;
    if (!unit->instance || !unit_fights(unit)) return;
    if (entity->reflected) {
        struct strike strike = {.source = source ? source->entity.id : 0, .change = change};
        errand_pursue(realm, entity, (struct errand){.kind = ERRAND_STRIKE, .strike = strike},
                      (struct span){0});
        return;
    }
    health_set(unit, (uint32_t)MAX((int64_t)entity->vitals.health + change, 0));
    realm->stats.hits++;

    struct message message = {.type = MESSAGE_HIT,
                              .hit = {.source = source ? source->entity.id : 0,
                                      .target = entity->id,
                                      .change = change,
                                      .health = entity->vitals.health}};
    if (spell) TEXT_COPY(message.hit.spell, spell->label);
    broadcast_view(realm, unit->instance, entity->at, &message, NULL);

    if (change < 0) hurt(realm, unit, source, -change);
    if (entity->kind == ENTITY_CREATURE) creature_changed(realm, creature_of(entity));
}

void health_regenerate(struct realm *realm, struct player *player)
{
    struct unit *unit = &player->unit;
    struct vitals vitals = unit->entity.vitals;
    bool fighting = unit->fought_ms && realm->now.ms < unit->fought_ms + COMBAT_LINGERS_MS;
    if (unit_fights(unit) && vitals.health < vitals.health_max && !fighting)
        health_set(unit, vitals.health + realm->world->regeneration);
}

/* A change to the world can leave several items in one slot. The lowest id counts. */
static bool counts_as_worn(const struct inventory *inventory, const struct item *item)
{
    if (item->container != CONTAINER_EQUIPMENT) return false;
    for (uint32_t i = 0; i < inventory->items.count; i++) {
        const struct item *other = &inventory->items.items[i];
        if (other->container == CONTAINER_EQUIPMENT && other->id < item->id &&
            strcmp(other->type->slot, item->type->slot) == 0)
            return false;
    }
    return true;
}

void health_reckon_player(struct realm *realm, struct player *player)
{
    struct unit *unit = &player->unit;
    const struct level *level = world_level(realm->world, unit->entity.vitals.level);
    uint64_t power = level->power, armor = level->armor;
    for (uint32_t i = 0; i < player->inventory.items.count; i++) {
        const struct item *item = &player->inventory.items.items[i];
        if (!counts_as_worn(&player->inventory, item)) continue;
        power += item->type->power;
        armor += item->type->armor;
    }
    unit->power = (uint32_t)MIN(power, POINTS_MAX);
    unit->armor = (uint32_t)MIN(armor, POINTS_MAX);
    if (unit->entity.vitals.health_max == level->health) return;
    unit->entity.vitals.health_max = level->health;
    health_set(unit, unit->entity.vitals.health);
}

/* NULL at the top. */
static const struct level *next_level(const struct world *world, const struct player *player)
{
    uint16_t level = player->unit.entity.vitals.level;
    return level < world->level_count ? &world->levels[level] : NULL;
}

void health_announce_progress(struct realm *realm, const struct player *player)
{
    const struct level *next = next_level(realm->world, player);
    player_send(realm, player,
                &(struct message){.type = MESSAGE_PROGRESS,
                                  .progress = {player->unit.entity.vitals.level, player->experience,
                                               next ? next->experience : 0}});
}

static bool has_earned_level(const struct world *world, const struct player *player)
{
    const struct level *next = next_level(world, player);
    return next && player->experience >= next->experience;
}

void health_load_player(struct realm *realm, struct player *player, uint64_t saved_experience)
{
    player->rewards = (uint64_t)variables_get(&player->inventory.purse, VARIABLE_REWARDS)->integer;
    player->experience = MIN(saved_experience + player->rewards, (uint64_t)AMOUNT_MAX);
    while (has_earned_level(realm->world, player)) player->unit.entity.vitals.level++;
    health_reckon_player(realm, player);
}

void health_add_experience(struct realm *realm, struct player *player, uint64_t amount)
{
    struct unit *unit = &player->unit;
    struct vitals *vitals = &unit->entity.vitals;
    uint16_t before = vitals->level;
    player->experience = MIN(player->experience + amount, (uint64_t)AMOUNT_MAX);
    while (has_earned_level(realm->world, player)) {
        vitals->level++;
        if (unit->instance)
            scripts_notify_numbers(realm, unit->instance, HOOK_PLAYER_LEVEL,
                                   unit->instance->map->label, &unit->entity, NULL, vitals->level,
                                   0);
    }
    health_announce_progress(realm, player);
    if (vitals->level == before) return;
    health_reckon_player(realm, player);
    health_set(unit, unit_dead(unit) ? 0 : vitals->health_max);
    player_save_soon(realm, player);
}
