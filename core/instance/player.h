/* A character in play. Embedded in its session, which takes it from instance to instance. */
#pragma once

#include "core/base/buffer.h"
#include "core/instance/unit.h"
#include "core/item/inventory.h"
#include "core/protocol/message.h"
#include "core/view/view.h"

/* An action that returns this answers later, with player_answer(). It is never sent. */
#define RESULT_PENDING ((enum result)0xff)

#define ZONE_NONE UINT32_MAX

struct whereabouts {
    const struct map *map;
    struct position at;
    uint8_t heading;
};

struct player {
    /* These start afresh in each instance. */
    struct intent intent;
    bool intent_new; /* Not yet applied by a step. */
    bool stepped;    /* It has been through a step since it arrived. */
    bool bank_open;
    uint16_t sequence;
    uint32_t index; /* In the instance's players. */
    struct viewer viewer;
    const struct region *region;
    struct position bank_at;
    uint64_t invited; /* To trade. */
    struct trade *trade;
    struct menu *menu;

    struct unit unit;
    struct inventory inventory;
    uint64_t experience;
    uint64_t rewards; /* The part of that which deals have stored. */
    uint32_t deals;   /* Under way, with it as a party. */
    uint16_t menus;   /* Shown so far. */
    int16_t light;    /* As last sent, or LIGHT_NONE. */
};

/* NULL for any other entity, for a reflection, and for NULL. */
static inline struct player *player_of(struct entity *entity)
{
    return entity && entity->kind == ENTITY_PLAYER && !entity->reflected
               ? CONTAINER_OF(entity, struct player, unit.entity)
               : NULL;
}

/* The next step applies the last intent given before it. */
static inline void player_intend(struct player *player, struct intent intent, uint16_t sequence)
{
    player->intent = intent;
    player->intent_new = true;
    player->sequence = sequence;
}

/* The entity has its id, name, position and heading, and the viewer has a connection. */
void player_enter(struct realm *realm, struct instance *instance, struct player *player);

/* May pin the player. */
void player_leave(struct realm *realm, struct player *player);

/* Puts it elsewhere in its instance, to start from a new snapshot as if it had just entered. */
void player_hop(struct realm *realm, struct player *player, struct position to);

/* Takes it out of its zone and packs its luggage. With an `heir` it is left as a reflection, and
 * goes on there as it was; with ZONE_NONE it stops as for a hop, and is seen to go. */
void player_hand_over(struct realm *realm, struct player *player, uint32_t heir,
                      struct buffer *luggage);

/* Puts it into the next zone, where its entity says, and frees the luggage. */
void player_resume(struct realm *realm, struct instance *instance, struct player *player,
                   struct buffer *luggage, bool seamless);

/* Its part in a step: before the routes are searched, and after. */
void player_take_input(struct realm *realm, struct player *player);
void player_move(struct realm *realm, struct player *player);

/* What the rules need of the session: see session/host.c. */

void player_send(struct realm *realm, const struct player *player, const struct message *message);

/* While it is pinned, the session is neither freed nor moved and keeps its seat. Unpinning may do
 * all three, and run scripts. */
void player_pin(struct player *player);
void player_unpin(struct realm *realm, struct player *player);

/* Whether one more deal may hold up its journey or its logout, if it has begun one. */
bool player_may_linger(struct player *player);

void player_answer(struct realm *realm, struct player *player, uint16_t sequence,
                   enum result result);

/* False while it is on a journey, or is leaving the game. */
bool player_may_teleport(const struct player *player);

/* Begins a journey, soon. It must have been pinned ever since player_may_teleport() said yes, so
 * any journey that it has asked for meanwhile is only a plan, which this replaces. */
void player_teleport(struct realm *realm, struct player *player, struct whereabouts to);

/* Has it saved as soon as its deals are over. */
void player_save_soon(struct realm *realm, struct player *player);

/* After a step of its zone: see session/crossing.c. It may move the session. */
void player_review_zone(struct realm *realm, struct player *player);

/* Asks it to come to another zone, if it can do so soon. */
void player_summon(struct realm *realm, struct player *player, uint32_t zone);
