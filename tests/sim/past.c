#include "tests/sim/past.h"

#include <xxhash.h>

#include "core/zone/border.h"
#include "core/zone/luggage.h"
#include "tests/sim/sim.h"

/* Each is a moment at which a zone may tell another what it has. */
TAP(borders_send);
TAP(instance_remove);
TAP(luggage_pack);
TAP(view_publish);

static struct table pasts[SIM_SERVERS_MAX];

struct past *past_of(const struct rig *server, uint64_t id)
{
    return table_get(&pasts[server->number], id);
}

const struct table *past_all(const struct rig *server)
{
    return &pasts[server->number];
}

static int32_t reckon(int32_t from, int32_t velocity, int64_t ticks)
{
    return (int32_t)MIN(MAX(from + velocity * ticks, -UNITS_LIMIT), UNITS_LIMIT - 1);
}

struct position episode_at(const struct episode *episode, uint64_t tick)
{
    int64_t ticks = (int64_t)(tick - episode->tick);
    return (struct position){reckon(episode->at.x, episode->velocity.x, ticks),
                             reckon(episode->at.y, episode->velocity.y, ticks), episode->at.z};
}

uint64_t past_looks(const struct entity *entity)
{
    uint32_t numbers[] = {entity->kind, entity->count, entity->vitals.health,
                          entity->vitals.health_max, entity->vitals.level};
    uint64_t looks = XXH3_64bits(numbers, sizeof numbers) +
                     XXH3_64bits(entity->type, strlen(entity->type)) +
                     XXH3_64bits(entity->name, strlen(entity->name));
    for (uint32_t i = 0; i < entity->fields.count; i++) {
        const struct field *field = &entity->fields.items[i];
        if (field->size > 0)
            looks += XXH3_64bits_withSeed(field->bytes, field->size, field->number);
    }
    return looks;
}

static bool goes_on(const struct episode *old, const struct episode *now)
{
    return old->instance == now->instance && old->zone == now->zone && old->looks == now->looks &&
           old->heading == now->heading && old->speed == now->speed &&
           position_equal(episode_at(old, now->tick), now->at) &&
           cell_equal(position_sector(old->at), position_sector(now->at));
}

static void note(const struct rig *server, const struct instance *zone, struct entity *entity)
{
    struct episode now = {.ms = sim_now_ms(),
                          .tick = unit_of(entity) ? unit_tick(unit_of(entity)) : zone->tick,
                          .instance = zone->id,
                          .zone = zone->zone->number,
                          .at = entity->at,
                          .velocity = entity->velocity,
                          .speed = entity->speed,
                          .heading = entity->heading,
                          .looks = past_looks(entity)};
    struct past *past = past_of(server, entity->id);
    if (past && goes_on(past_latest(past), &now)) return;
    if (!past) table_put(&pasts[server->number], entity->id, past = NEW(struct past));
    past->id = entity->id;
    TRACE("zone %u: has entity %" PRIu64 " at %d,%d in tick %" PRIu64 ", with speed %u", now.zone,
          entity->id, now.at.x / TILE_UNITS, now.at.y / TILE_UNITS, now.tick, now.speed);
    *ARRAY_PUSH(&past->episodes) = now;
}

void past_note_zone(const struct rig *server, const struct instance *zone)
{
    struct entity *entity;
    TABLE_EACH (entity, &zone->grid.entities)
        if (!entity->reflected) note(server, zone, entity);
}

void tap_view_publish(struct view *view, uint32_t tick)
{
    const struct instance *instance = CONTAINER_OF(view, struct instance, view);
    if (instance->zone) past_note_zone(sim_running(), instance);
    real_view_publish(view, tick);
}

void tap_borders_send(struct realm *realm, struct zone *zone)
{
    bool refreshes = false;
    LIST_EACH (link, &zone->borders_due)
        refreshes |= CONTAINER_OF(link, struct border, in_due)->refresh_owed;
    if (refreshes) past_note_zone(sim_running(), zone->instance);
    real_borders_send(realm, zone);
}

void tap_luggage_pack(struct realm *realm, struct unit *unit, struct buffer *out)
{
    note(sim_running(), unit->instance, &unit->entity);
    real_luggage_pack(realm, unit, out);
}

void tap_instance_remove(struct realm *realm, struct instance *instance, struct entity *entity)
{
    struct past *past = past_of(sim_running(), entity->id);
    if (past && past_latest(past)->instance == instance->id)
        *ARRAY_PUSH(&past->episodes) = (struct episode){.ms = sim_now_ms(), .tick = instance->tick};
    real_instance_remove(realm, instance, entity);
}

bool past_stayed(const struct past *past, uint64_t instance, struct rect tiles, uint64_t first,
                 uint64_t last)
{
    for (uint32_t i = past ? past->episodes.count : 0; i-- > 0;) {
        const struct episode *episode = &past->episodes.items[i];
        if (episode->tick > last) continue;
        if (episode->instance != instance ||
            !rect_contains(tiles, position_tile(episode_at(episode, first))) ||
            !rect_contains(tiles, position_tile(episode_at(episode, last))))
            return false;
        if (episode->tick < first) return true;
    }
    return false;
}

bool past_moved_since(const struct past *past, uint64_t ms)
{
    for (uint32_t i = past ? past->episodes.count : 0; i-- > 0;) {
        const struct episode *episode = &past->episodes.items[i];
        if (episode->ms < ms) return false;
        if (i == 0 || episode[-1].instance != episode->instance ||
            episode[-1].zone != episode->zone)
            return true;
    }
    return false;
}

void past_forget(const struct rig *server)
{
    struct past *past;
    TABLE_EACH (past, &pasts[server->number]) {
        free(past->episodes.items);
        free(past);
    }
    table_free(&pasts[server->number]);
}
