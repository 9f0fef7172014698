#include "core/zone/luggage.h"

#include "core/combat/casts.h"
#include "core/script/scripts.h"
#include "core/zone/reflection.h"
#include "core/zone/report.h"

/* The entity's Lua state follows it. */
struct luggage {
    uint64_t tick;
    bool has_route, wants_route, has_cast;
    struct route route;
    struct cast cast;
    uint32_t field_count;
    struct field fields[ENTITY_FIELDS_MAX];
    bool doors_open[MAP_DOORS_MAX];
};

static const struct luggage *open_luggage(struct span luggage)
{
    return (const void *)luggage.bytes;
}

void luggage_pack(struct realm *realm, struct unit *unit, struct buffer *out)
{
    const struct instance *instance = unit->instance;
    const struct entity *entity = &unit->entity;
    struct luggage luggage = {.tick = unit_tick(unit),
                              .has_route = unit->walker.route != NULL,
                              .wants_route = list_linked(&unit->walker.in_queue)};
    if (luggage.has_route) luggage.route = *unit->walker.route;
    routes_drop(realm, unit);
    luggage.has_cast = casts_suspend(unit, &luggage.cast);
    for (uint32_t i = 0; i < entity->fields.count; i++)
        if (entity->fields.items[i].size > 0)
            luggage.fields[luggage.field_count++] = entity->fields.items[i];
    for (uint32_t i = 0; i < instance->map->doors.count; i++)
        luggage.doors_open[i] = instance->doors_open[i];
    buffer_append(out, &luggage, sizeof luggage);
    scripts_pack_state(realm, &unit->entity, out);
}

void luggage_hand_over(struct realm *realm, struct unit *unit, uint32_t heir, struct span luggage)
{
    const struct luggage *packed = open_luggage(luggage);
    struct instance *instance = unit->instance;
    struct entity *entity = &unit->entity;
    struct glimpse glimpse = report_glimpse(entity, instance, GLIMPSE_PASSED);
    glimpse.heir = heir;
    report_passed(instance->zone, entity, heir);
    instance_lift(realm, instance, entity);
    zone_rouse(realm, instance->zone);
    reflection_leave_behind(realm, instance->zone, &glimpse, entity->name,
                            (struct span){(const uint8_t *)packed->fields,
                                          packed->field_count * (uint32_t)sizeof(struct field)});
}

uint32_t luggage_unpack(struct realm *realm, struct unit *unit, struct span luggage)
{
    const struct luggage *packed = open_luggage(luggage);
    struct instance *instance = unit->instance;
    struct entity *entity = &unit->entity;
    if (packed->has_route) routes_resume(realm, unit, &packed->route);
    if (packed->wants_route) routes_ask(realm, unit);
    if (packed->has_cast) casts_resume(realm, unit, &packed->cast);
    for (const struct field *field = packed->fields; field < packed->fields + packed->field_count;
         field++)
        view_set_field(&instance->view, entity, field->number, field->bytes, field->size);
    if (luggage.size > sizeof *packed)
        scripts_unpack_state(
            realm, instance, entity,
            (struct span){luggage.bytes + sizeof *packed, luggage.size - (uint32_t)sizeof *packed});
    scripts_notify(realm, instance, HOOK_ZONE_ENTER, entity->type, entity, NULL);

    unit->arrived_ms = realm->now.ms;
    unit->walked_tick = packed->tick >= instance->tick ? packed->tick : 0;
    return (uint32_t)MIN(instance->tick - MIN(packed->tick, instance->tick),
                         (uint64_t)MISSED_SECONDS_MAX * realm->settings->tick_hz);
}

const bool *luggage_doors(struct span luggage)
{
    return open_luggage(luggage)->doors_open;
}
