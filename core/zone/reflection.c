#include "core/zone/reflection.h"

#include "core/combat/casts.h"
#include "core/creature/creature.h"
#include "core/instance/ground.h"
#include "core/state.h"

/* From one sector to another. NULL is nowhere. */
static void watch(struct realm *realm, const struct reflection *reflection, const struct cell *from,
                  const struct cell *to)
{
    struct instance *instance = reflection->unit.instance;
    if (reflection->unit.entity.kind != ENTITY_PLAYER) return;
    struct rect range = instance->zone->range, before = {0}, after = {0};
    if (from) before = rect_clip(rect_around(*from, instance->view_radius), range);
    if (to) after = rect_clip(rect_around(*to, instance->view_radius), range);
    ground_watch(realm, instance, from, to, range);
    creatures_watch(realm, instance, before, after);
}

static void discard(struct realm *realm, struct reflection *reflection)
{
    instance_lift(realm, reflection->unit.instance, &reflection->unit.entity);
    timer_cancel(&reflection->expiry);
    list_remove(&reflection->in_zone);
    list_remove(&reflection->in_walking);
    pool_give(&realm->sites.reflections, reflection);
    realm->stats.reflections--;
}

static void vanish(struct realm *realm, struct reflection *reflection)
{
    struct instance *instance = reflection->unit.instance;
    struct sector *sector = reflection->unit.entity.sector;
    bool watches = reflection->unit.entity.kind == ENTITY_PLAYER;
    watch(realm, reflection, &sector->cell, NULL);
    discard(realm, reflection);
    ground_left(realm, sector);
    if (watches) instance_lose_audience(realm, instance);
}

/* While its owner is late with the news of a stop, reckoning would carry it off the map. */
static struct position reckon(const struct reflection *reflection, bool *held_back)
{
    const struct instance *instance = reflection->unit.instance;
    struct rect tiles = instance->map->terrain.bounds;
    struct velocity velocity = reflection->unit.entity.velocity;
    int64_t ticks = (int64_t)(instance->tick - reflection->tick);
    int64_t x = reflection->origin.x + velocity.x * ticks,
            y = reflection->origin.y + velocity.y * ticks;
    struct position at = {(int32_t)MIN(MAX(x, (int64_t)tiles.left * TILE_UNITS),
                                       (int64_t)tiles.right * TILE_UNITS - 1),
                          (int32_t)MIN(MAX(y, (int64_t)tiles.top * TILE_UNITS),
                                       (int64_t)tiles.bottom * TILE_UNITS - 1),
                          reflection->origin.z};
    *held_back = at.x != x || at.y != y;
    return at;
}

static void carry_forward(struct realm *realm, struct reflection *reflection)
{
    struct instance *instance = reflection->unit.instance;
    struct entity *entity = &reflection->unit.entity;
    bool was_held_back = reflection->held_back;
    struct position to = reckon(reflection, &reflection->held_back);
    struct sector *left = entity->sector;
    struct cell cell = position_sector(to);
    if (!cell_equal(cell, left->cell)) ground_open(realm, instance, cell);
    bool crossed = grid_move(&instance->grid, entity, to);
    if (crossed || reflection->held_back || was_held_back) view_touch(&instance->view, entity);
    if (!crossed) return;
    watch(realm, reflection, &left->cell, &cell);
    ground_left(realm, left);
}

void reflections_step(struct realm *realm, struct zone *zone)
{
    LIST_EACH (link, &zone->walking)
        carry_forward(realm, CONTAINER_OF(link, struct reflection, in_walking));
}

static void take_motion(struct reflection *reflection, const struct glimpse *glimpse)
{
    struct entity *entity = &reflection->unit.entity;
    reflection->tick = glimpse->tick;
    reflection->origin = glimpse->at;
    entity->heading = glimpse->heading;
    entity->speed = glimpse->speed;
    entity->velocity = motion_velocity(glimpse->heading, glimpse->speed);
    list_remove(&reflection->in_walking);
    if (entity->speed > 0)
        list_append(&reflection->unit.instance->zone->walking, &reflection->in_walking);
}

static void change(struct realm *realm, struct reflection *reflection,
                   const struct glimpse *glimpse)
{
    struct entity *entity = &reflection->unit.entity;
    struct view *view = &reflection->unit.instance->view;
    struct vitals was = entity->vitals;
    entity->vitals = glimpse->vitals;
    if (was.health != entity->vitals.health || was.health_max != entity->vitals.health_max ||
        was.level != entity->vitals.level)
        view_touch_vitals(view, entity);
    take_motion(reflection, glimpse);
    view_touch(view, entity);
    carry_forward(realm, reflection);
}

/* False if they do not fit beside those that were unset since the last step. */
static bool take_fields(struct reflection *reflection, struct span span)
{
    struct entity *entity = &reflection->unit.entity;
    struct view *view = &reflection->unit.instance->view;
    const struct field *fields = (const void *)span.bytes;
    uint32_t count = span.size / sizeof *fields;
    for (uint32_t old = 0; old < entity->fields.count; old++) {
        uint16_t number = entity->fields.items[old].number;
        uint32_t i = 0;
        while (i < count && (fields[i].number != number || fields[i].size == 0)) i++;
        if (i == count) view_set_field(view, entity, number, "", 0);
    }
    for (uint32_t i = 0; i < count; i++)
        if (fields[i].size > 0 &&
            !view_set_field(view, entity, fields[i].number, fields[i].bytes, fields[i].size))
            return false;
    return true;
}

static struct reflection *appear(struct realm *realm, struct zone *zone,
                                 const struct glimpse *glimpse, const char *name,
                                 struct span fields)
{
    struct instance *instance = zone->instance;
    struct reflection *reflection = pool_take(&realm->sites.reflections);
    struct entity *entity = &reflection->unit.entity;
    if (glimpse->entity_kind == ENTITY_PLAYER) instance_gain_audience(realm, instance);
    reflection->unit.instance = instance;
    TEXT_COPY(reflection->name, name);
    *entity = (struct entity){.id = glimpse->id,
                              .reflected = true,
                              .kind = glimpse->entity_kind,
                              .vitals = glimpse->vitals,
                              .told.term = glimpse->term,
                              .type = glimpse->type,
                              .name = reflection->name,
                              .count = glimpse->count};
    take_motion(reflection, glimpse);
    entity->at = reckon(reflection, &reflection->held_back);
    list_append(&zone->reflections, &reflection->in_zone);
    realm->stats.reflections++;

    struct cell cell = position_sector(entity->at);
    ground_open(realm, instance, cell);
    instance_put(realm, instance, entity);
    CHECK(take_fields(reflection, fields));
    watch(realm, reflection, NULL, &cell);
    return reflection;
}

/* What no record can change is shown anew. Within one frame, clients take that for a change. */
static struct reflection *renew(struct realm *realm, struct zone *zone, struct reflection *old,
                                const struct parcel *parcel, const struct glimpse *glimpse)
{
    const char *name = (const char *)parcel_cargo(parcel, glimpse->name).bytes;
    struct span fields = parcel_cargo(parcel, glimpse->fields);
    if (!old) return appear(realm, zone, glimpse, name, fields);
    if (old->unit.entity.count == glimpse->count && take_fields(old, fields)) {
        old->unit.entity.told.term = glimpse->term;
        timer_cancel(&old->expiry);
        change(realm, old, glimpse);
        return old;
    }
    instance_gain_audience(realm, zone->instance);
    vanish(realm, old);
    struct reflection *reflection = appear(realm, zone, glimpse, name, fields);
    instance_lose_audience(realm, zone->instance);
    return reflection;
}

static void expire(void *context, struct timer *timer)
{
    vanish(context, CONTAINER_OF(timer, struct reflection, expiry));
}

static void pass(struct realm *realm, struct reflection *reflection, uint32_t heir)
{
    reflection->owner = heir;
    reflection->doubted = false;
    realm_arm(realm, &reflection->expiry, BETWEEN_OWNERS_MS_MAX, expire);
}

static struct farewell *farewell_for(struct zone *zone, uint64_t id)
{
    return &zone->farewells[id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ZONE_FAREWELL_BITS)];
}

void reflection_bid_farewell(struct zone *zone, uint64_t id, uint64_t term)
{
    *farewell_for(zone, id) = (struct farewell){id, term};
}

static bool is_outdated(struct zone *zone, const struct entity *entity,
                        const struct glimpse *glimpse)
{
    if (entity) return !entity->reflected || entity->told.term > glimpse->term;
    const struct farewell *farewell = farewell_for(zone, glimpse->id);
    return farewell->id == glimpse->id && farewell->term > glimpse->term;
}

static void take_glimpse(struct realm *realm, struct zone *zone, const struct parcel *parcel,
                         const struct glimpse *glimpse)
{
    struct entity *entity = grid_find(&zone->instance->grid, glimpse->id);
    struct reflection *reflection = reflection_of(entity);
    if (is_outdated(zone, entity, glimpse)) return;
    if (glimpse->kind == GLIMPSE_GONE) reflection_bid_farewell(zone, glimpse->id, glimpse->term);

    /* A new term with no new owner is a teleport. */
    if (reflection && (glimpse->kind == GLIMPSE_GONE ||
                       (glimpse->term > entity->told.term && reflection->owner == parcel->from &&
                        !timer_armed(&reflection->expiry))))
        casts_elude(&reflection->unit);

    if (glimpse->kind == GLIMPSE_WHOLE) {
        reflection = renew(realm, zone, reflection, parcel, glimpse);
        reflection->owner = parcel->from;
        reflection->doubted = false;
    } else if (reflection && glimpse->kind == GLIMPSE_CHANGE) {
        change(realm, reflection, glimpse);
    } else if (reflection && glimpse->kind == GLIMPSE_PASSED) {
        pass(realm, reflection, glimpse->heir);
    } else if (reflection) {
        vanish(realm, reflection);
    }
}

void reflections_update(struct realm *realm, struct zone *zone, const struct parcel *parcel)
{
    if (parcel->refresh) {
        LIST_EACH (link, &zone->reflections) {
            struct reflection *each = CONTAINER_OF(link, struct reflection, in_zone);
            each->doubted = each->owner == parcel->from && !timer_armed(&each->expiry);
        }
    }
    for (uint32_t i = 0; i < parcel->glimpses.count; i++)
        take_glimpse(realm, zone, parcel, &parcel->glimpses.items[i]);
    if (!parcel->refresh) return;
    LIST_EACH_SAFE (link, &zone->reflections) {
        struct reflection *each = CONTAINER_OF(link, struct reflection, in_zone);
        if (each->doubted) vanish(realm, each);
    }
}

void reflection_leave_behind(struct realm *realm, struct zone *zone, const struct glimpse *glimpse,
                             const char *name, struct span fields)
{
    if (rect_contains(zone->band, position_sector(glimpse->at)))
        pass(realm, appear(realm, zone, glimpse, name, fields), glimpse->heir);
}

void reflection_displace(struct realm *realm, struct zone *zone, uint64_t id)
{
    struct reflection *reflection = reflection_of(grid_find(&zone->instance->grid, id));
    if (reflection) vanish(realm, reflection);
}

void reflections_free(struct realm *realm, struct zone *zone)
{
    LIST_EACH_SAFE (link, &zone->reflections)
        discard(realm, CONTAINER_OF(link, struct reflection, in_zone));
}
