#include "core/instance/broadcast.h"

#include "core/state.h"
#include "core/zone/errand.h"

struct audience {
    struct realm *realm;
    struct effect *broadcast;
    const struct player *except;
    uint64_t number, expires_ms; /* For other zones. */
};

static struct audience begin(struct realm *realm, const struct message *message,
                             const struct player *except)
{
    struct effect *broadcast = realm_emit(realm, EFFECT_BROADCAST, NULL);
    broadcast->message = *message;
    broadcast->first_recipient = realm->effects->recipients.count;
    return (struct audience){realm, broadcast, except, .number = ++realm->sites.broadcasts};
}

static void add_recipient(void *context, struct entity *entity)
{
    struct audience *audience = context;
    struct effect *broadcast = audience->broadcast;
    if (entity->reflected) {
        struct errand errand = {.kind = ERRAND_SHOW,
                                .expires_ms = audience->expires_ms,
                                .show = {broadcast->has_scene, broadcast->scene}};
        errand_show(audience->realm, entity, audience->number, errand, &broadcast->message);
        return;
    }
    const struct player *player = player_of(entity);
    if (player == audience->except || !player->viewer.conn) return;
    *ARRAY_PUSH(&audience->realm->effects->recipients) = player->viewer.conn;
    broadcast->recipient_count++;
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

void broadcast_errand(struct realm *realm, const struct instance *instance,
                      const struct errand *errand, struct span cargo)
{
    const struct message *message = (const void *)cargo.bytes;
    const uint64_t *ids = (const void *)(message + 1);
    struct audience audience = begin(realm, message, NULL);
    audience.expires_ms = errand->expires_ms;
    audience.broadcast->has_scene = errand->show.has_scene;
    audience.broadcast->scene = errand->show.scene;
    for (size_t i = 0; i < (cargo.size - sizeof *message) / sizeof *ids; i++) {
        struct entity *entity = grid_find(&instance->grid, ids[i]);
        if (entity) add_recipient(&audience, entity);
    }
}
