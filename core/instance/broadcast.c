#include "core/instance/broadcast.h"

#include "core/state.h"

struct audience {
    struct effects *effects;
    struct effect *broadcast;
    const struct player *except;
};

static struct audience begin(struct realm *realm, const struct message *message,
                             const struct player *except)
{
    struct effect *broadcast = realm_emit(realm, EFFECT_BROADCAST, NULL);
    broadcast->message = *message;
    broadcast->first_recipient = realm->effects->recipients.count;
    return (struct audience){realm->effects, broadcast, except};
}

static void add_recipient(void *context, struct entity *entity)
{
    struct audience *audience = context;
    const struct player *player = player_of(entity);
    if (player == audience->except || !player->viewer.conn) return;
    *ARRAY_PUSH(&audience->effects->recipients) = player->viewer.conn;
    audience->broadcast->recipient_count++;
}

void broadcast_tiles(struct realm *realm, const struct instance *instance, struct position centre,
                     uint32_t range_tiles, const struct message *message,
                     const struct player *except)
{
    struct audience audience = begin(realm, message, except);
    grid_visit_near(&instance->grid, centre, range_tiles, KIND_BIT(ENTITY_PLAYER), add_recipient,
                    &audience);
}

void broadcast_sectors(struct realm *realm, const struct instance *instance, struct cell centre,
                       uint16_t radius, const struct message *message, const struct player *except)
{
    struct audience audience = begin(realm, message, except);
    audience.broadcast->has_scene = true;
    audience.broadcast->scene = centre;
    grid_visit_sectors(&instance->grid, instance_around(instance, centre, radius),
                       KIND_BIT(ENTITY_PLAYER), add_recipient, &audience);
}

void broadcast_view(struct realm *realm, const struct instance *instance, struct position at,
                    const struct message *message, const struct player *except)
{
    broadcast_sectors(realm, instance, position_sector(at), (uint16_t)instance->view_radius,
                      message, except);
}

void broadcast_instance(struct realm *realm, const struct instance *instance,
                        const struct message *message)
{
    struct audience audience = begin(realm, message, NULL);
    for (uint32_t i = 0; i < instance->players.count; i++)
        add_recipient(&audience, &instance->players.items[i]->unit.entity);
}
