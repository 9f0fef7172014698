#include "core/zone/errand.h"

#include "core/combat/casts.h"
#include "core/combat/health.h"
#include "core/creature/loot.h"
#include "core/creature/npc.h"
#include "core/instance/broadcast.h"
#include "core/instance/surroundings.h"
#include "core/script/scripts.h"
#include "core/zone/booking.h"
#include "core/zone/migration.h"
#include "core/zone/reflection.h"

struct parcel *errand_send(struct realm *realm, struct zone *zone, uint32_t to,
                           struct errand errand, struct span cargo)
{
    struct border *border = &zone->borders[to];
    struct parcel *draft = border_draft(border);
    errand.cargo = parcel_stow(draft, cargo.bytes, cargo.size);
    *ARRAY_PUSH(&draft->errands) = errand;
    border->broadcast = 0;
    zone_rouse(realm, zone);
    return draft;
}

/* What is only for show gives way first. */
static bool may_send(struct realm *realm, const struct border *border, const struct errand *errand)
{
    bool for_show = errand->kind == ERRAND_SHOW && errand->show.has_scene;
    bool may = realm->now.ms < errand->expires_ms &&
               border_draft_bytes(border) < BORDER_DRAFT_BYTES_MAX / (for_show ? 2U : 1U);
    realm->stats.border_errands_dropped += !may;
    return may;
}

static struct border *border_towards(struct entity *target)
{
    const struct reflection *reflection = reflection_of(target);
    struct zone *zone = (reflection ? &reflection->unit : unit_of(target))->instance->zone;
    return &zone->borders[reflection ? reflection->owner : zone->number];
}

bool errand_pursue(struct realm *realm, struct entity *target, struct errand errand,
                   struct span cargo)
{
    struct border *border = border_towards(target);
    errand.target = target->id;
    if (!errand.expires_ms) errand.expires_ms = realm->now.ms + ERRAND_LIFE_MS;
    if (!may_send(realm, border, &errand)) return false;
    errand_send(realm, border->zone, border->to, errand, cargo);
    return true;
}

bool errand_order(struct realm *realm, struct entity *reflection, struct span order)
{
    CHECK(order.size <= ORDER_BYTES_MAX);
    return errand_pursue(realm, reflection, (struct errand){.kind = ERRAND_ORDER}, order);
}

void errand_show(struct realm *realm, struct entity *reflection, uint64_t broadcast,
                 struct errand errand, const struct message *message)
{
    struct border *border = border_towards(reflection);
    if (border->broadcast != broadcast) {
        if (!errand_pursue(realm, reflection, errand,
                           (struct span){(const uint8_t *)message, sizeof *message}))
            return;
        border->broadcast = broadcast;
    }
    struct parcel *draft = border->draft;
    buffer_append(&draft->cargo, &reflection->id, sizeof reflection->id);
    draft->errands.items[draft->errands.count - 1].cargo.size += sizeof reflection->id;
}

/* Each shard's first zone has the number of its place in the round. */
void errand_variables_changed(struct realm *realm, struct zone *zone)
{
    for (uint32_t to = 0; to < MIN(cut_zones(zone->instance->map->cut), realm->shards); to++) {
        if (to == zone->number % realm->shards) continue;
        zone->borders[to].variables_owed = true;
        border_draft(&zone->borders[to]);
        zone_rouse(realm, zone);
    }
}

void errand_doors_changed(struct realm *realm, struct zone *zone)
{
    for (uint32_t to = 0; to < cut_zones(zone->instance->map->cut); to++) {
        if (to == zone->number) continue;
        zone->borders[to].doors_owed = true;
        border_draft(&zone->borders[to]);
    }
    zone_rouse(realm, zone);
}

void errand_add_owed(struct border *border)
{
    const struct zone *zone = border->zone;
    struct parcel *draft = border->draft;
    for (uint32_t i = 0; border->doors_owed && i < zone->instance->map->doors.count; i++)
        if (zone->door_stamps[i])
            *ARRAY_PUSH(&draft->errands) =
                (struct errand){.kind = ERRAND_DOOR,
                                .door = {i, zone->door_stamps[i], zone->instance->doors_open[i]}};
    if (border->variables_owed)
        *ARRAY_PUSH(&draft->errands) = (struct errand){.kind = ERRAND_VARIABLES};
    border->doors_owed = border->variables_owed = false;
}

static void reward(struct realm *realm, struct player *player, const struct errand *errand)
{
    if (errand->reward.experience > 0)
        health_add_experience(realm, player, errand->reward.experience);
    if (errand->reward.gold > 0) loot_pay(realm, player, errand->reward.gold);
}

static void run_on_target(struct realm *realm, struct instance *instance,
                          const struct errand *errand, struct span cargo)
{
    struct entity *target = grid_find(&instance->grid, errand->target);
    if (!target) return;
    if (target->reflected)
        errand_pursue(realm, target, *errand, cargo);
    else if (errand->kind == ERRAND_STRIKE)
        casts_receive(realm, unit_of(target), &errand->strike);
    else if (errand->kind == ERRAND_REWARD)
        reward(realm, player_of(target), errand);
    else if (errand->kind == ERRAND_SUMMONS)
        player_summon(realm, player_of(target), errand->summoner);
    else
        scripts_obey(realm, instance, target, cargo);
}

static void run(struct realm *realm, struct zone *zone, uint32_t from, const struct errand *errand,
                struct span cargo)
{
    struct instance *instance = zone->instance;
    switch (errand->kind) {
    case ERRAND_STRIKE:
    case ERRAND_REWARD:
    case ERRAND_SUMMONS:
    case ERRAND_ORDER: run_on_target(realm, instance, errand, cargo); break;
    case ERRAND_SHOW: broadcast_errand(realm, instance, errand, cargo); break;
    case ERRAND_MIGRANT: migration_receive(realm, zone, cargo); break;
    case ERRAND_DEN_FREED: creatures_free_den(realm, instance, errand->den); break;
    case ERRAND_UNANCHOR:
        npc_unanchor(realm, instance, errand->anchor.sector, errand->anchor.row_left);
        break;
    case ERRAND_BOOK: booking_receive(realm, zone, from, errand); break;
    case ERRAND_BOOKED: deal_booked(realm, errand->booking.deal, errand->booking.result); break;
    case ERRAND_CHECK_OUT: booking_end(realm, zone, errand, cargo); break;
    case ERRAND_DOOR:
        door_follow(realm, instance, errand->door.index, errand->door.open, errand->door.stamp);
        break;
    case ERRAND_VARIABLES: playbook_doubt(realm, instance); break;
    }
}

void errands_run(struct realm *realm, struct zone *zone, const struct parcel *parcel)
{
    if (parcel->errands.count == 0) return;
    for (uint32_t i = 0; i < parcel->errands.count; i++) {
        const struct errand *errand = &parcel->errands.items[i];
        run(realm, zone, parcel->from, errand, parcel_cargo(parcel, errand->cargo));
    }
    instance_settle(realm, zone->instance);
}
