#include "core/instance/player.h"

#include "core/combat/casts.h"
#include "core/creature/creature.h"
#include "core/instance/ground.h"
#include "core/instance/movement.h"
#include "core/instance/surroundings.h"
#include "core/item/deal.h"
#include "core/item/handling.h"
#include "core/item/trade.h"
#include "core/script/scripts.h"
#include "core/zone/luggage.h"
#include "core/zone/report.h"

/* From one sector to another. NULL is outside the instance. */
static void watch(struct realm *realm, struct player *player, const struct cell *from,
                  const struct cell *to)
{
    struct instance *instance = player->unit.instance;
    struct rect before = {0}, after = {0};
    if (from) before = instance_around(instance, *from, instance->view_radius);
    if (to) after = instance_around(instance, *to, instance->view_radius);
    player->viewer.after = after;
    ground_watch(realm, instance, from, to, instance->sectors);
    creatures_watch(realm, instance, before, after);
}

static void stop_everything(struct realm *realm, struct player *player)
{
    player->intent_new = player->stepped = player->viewer.crossed = false;
    player->unit.walked_tick = 0;
    movement_stop(realm, &player->unit);
    casts_interrupt(realm, &player->unit);
    casts_elude(&player->unit);
    trade_abandon(realm, player);
    player->bank_open = false;
    scripts_close_menu(realm, player);
}

void player_enter(struct realm *realm, struct instance *instance, struct player *player)
{
    struct entity *entity = &player->unit.entity;
    CHECK(!player->unit.instance);
    player->unit.instance = instance;
    player->unit.walker = (struct walker){.speed = instance->walk_speed};
    instance_admit(realm, instance, player);

    struct cell sector = position_sector(entity->at);
    watch(realm, player, NULL, &sector);
    instance_add(realm, instance, entity);
    scripts_notify(realm, instance, HOOK_PLAYER_ENTER, instance->map->label, entity, NULL);
}

void player_leave(struct realm *realm, struct player *player)
{
    struct instance *instance = player->unit.instance;
    struct entity *entity = &player->unit.entity;
    surroundings_leave(realm, player);
    scripts_notify(realm, instance, HOOK_PLAYER_LEAVE, instance->map->label, entity, NULL);
    instance_settle(realm, instance);
    stop_everything(realm, player);

    struct cell sector = entity->sector->cell;
    instance_remove(realm, instance, entity);
    watch(realm, player, &sector, NULL);
    player->unit.instance = NULL;
    instance_dismiss(realm, instance, player);
}

void player_hop(struct realm *realm, struct player *player, struct position to)
{
    struct cell from = player->unit.entity.sector->cell, sector = position_sector(to);
    stop_everything(realm, player);
    watch(realm, player, &from, &sector);
    movement_place(realm, &player->unit, to);
    if (player->unit.instance->zone) report_anew(&player->unit.entity);
}

void player_hand_over(struct realm *realm, struct player *player, uint32_t heir,
                      struct buffer *luggage)
{
    struct unit *unit = &player->unit;
    struct instance *instance = unit->instance;
    struct cell sector = unit->entity.sector->cell;
    if (heir == ZONE_NONE) stop_everything(realm, player);
    if (player->trade) trade_abandon(realm, player);
    scripts_close_menu(realm, player);
    luggage_pack(realm, unit, luggage);
    if (heir == ZONE_NONE)
        instance_remove(realm, instance, &unit->entity);
    else
        luggage_hand_over(realm, unit, heir, (struct span){luggage->bytes, luggage->size});
    watch(realm, player, &sector, NULL);
    unit->instance = NULL;
    instance_dismiss(realm, instance, player);
}

void player_resume(struct realm *realm, struct instance *instance, struct player *player,
                   struct buffer *luggage, bool seamless)
{
    struct unit *unit = &player->unit;
    struct span packed = {luggage->bytes, luggage->size};
    struct cell sector = position_sector(unit->entity.at);
    unit->instance = instance;
    player->stepped = false;
    player->viewer.crossed = seamless;
    instance_admit(realm, instance, player);
    watch(realm, player, NULL, &sector);
    instance_put(realm, instance, &unit->entity);

    uint32_t missed = luggage_unpack(realm, unit, packed);
    if (seamless) {
        surroundings_resume(realm, player, luggage_doors(packed));
        while (missed-- > 0) player_move(realm, player);
    }
    buffer_free(luggage);
}

void player_take_input(struct realm *realm, struct player *player)
{
    struct viewer *viewer = &player->viewer;
    viewer->early = unit_is_early(&player->unit);
    if (viewer->early) return;
    viewer->fresh = !player->stepped;
    viewer->before = viewer->after;
    viewer->ack_due = player->intent_new;
    viewer->ack = player->sequence;
    player->stepped = true;

    if (!player->intent_new) return;
    player->intent_new = false;
    if (!unit_dead(&player->unit)) movement_intend(realm, &player->unit, player->intent);
}

void player_move(struct realm *realm, struct player *player)
{
    const struct entity *entity = &player->unit.entity;
    struct cell from = position_tile(entity->at);
    movement_step(realm, &player->unit);
    if (player->bank_open &&
        !position_within(entity->at, player->bank_at, realm->world->reach_units))
        bank_close(realm, player);

    struct cell to = position_tile(entity->at);
    if (cell_equal(from, to)) return;
    surroundings_update(realm, player);
    from = tile_sector(from);
    to = tile_sector(to);
    if (!cell_equal(from, to)) watch(realm, player, &from, &to);
}
