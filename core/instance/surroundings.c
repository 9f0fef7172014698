#include "core/instance/surroundings.h"

#include "core/script/scripts.h"
#include "core/world/daylight.h"
#include "core/zone/errand.h"

uint16_t surroundings_minute(const struct realm *realm)
{
    return daylight_minute(realm->now.wall_ms, realm->settings->light_start_wall_ms,
                           realm->settings->light_minute_ms);
}

static void update_light(struct realm *realm, struct player *player)
{
    uint16_t minute = surroundings_minute(realm);
    int16_t light = region_light(player->region);
    if (light == LIGHT_NONE) light = player->unit.instance->map->light;
    if (light == LIGHT_NONE) light = daylight_level(minute);
    if (light == player->light) return;
    player->light = light;
    player_send(
        realm, player,
        &(struct message){.type = MESSAGE_LIGHT,
                          .light = {(uint8_t)light, minute, realm->settings->light_minute_ms}});
}

void surroundings_step(struct realm *realm, struct instance *instance)
{
    uint8_t daylight = daylight_level(surroundings_minute(realm));
    if (daylight == instance->daylight) return;
    instance->daylight = daylight;
    for (uint32_t i = 0; i < instance->players.count; i++)
        update_light(realm, instance->players.items[i]);
}

static void change_region(struct realm *realm, struct player *player, const struct region *to)
{
    struct unit *unit = &player->unit;
    const struct region *shared = region_shared(player->region, to), *entered[REGION_DEPTH_MAX];
    for (const struct region *left = player->region; left != shared; left = left->parent)
        scripts_notify(realm, unit->instance, HOOK_REGION_EXIT, left->label, &unit->entity, NULL);

    uint32_t count = 0;
    for (const struct region *each = to; each != shared; each = each->parent)
        entered[count++] = each;
    while (count-- > 0)
        scripts_notify(realm, unit->instance, HOOK_REGION_ENTER, entered[count]->label,
                       &unit->entity, NULL);
    player->region = to;
}

static const struct region *region_under(const struct player *player)
{
    const struct unit *unit = &player->unit;
    return regions_at(&unit->instance->map->regions, position_tile(unit->entity.at));
}

static void announce_region(struct realm *realm, const struct player *player)
{
    struct message message = {.type = MESSAGE_REGION};
    if (player->region) TEXT_COPY(message.region, player->region->label);
    player_send(realm, player, &message);
}

void surroundings_update(struct realm *realm, struct player *player)
{
    const struct region *region = region_under(player);
    if (region == player->region) return;
    change_region(realm, player, region);
    announce_region(realm, player);
    update_light(realm, player);
}

void surroundings_leave(struct realm *realm, struct player *player)
{
    change_region(realm, player, NULL);
}

static void announce_door(struct realm *realm, const struct player *player, uint32_t index)
{
    const struct instance *instance = player->unit.instance;
    const struct door *door = &instance->map->doors.items[index];
    struct message message = {.type = MESSAGE_DOOR,
                              .door = {.tiles = door->tiles, .open = instance->doors_open[index]}};
    TEXT_COPY(message.door.name, door->label);
    player_send(realm, player, &message);
}

void surroundings_announce(struct realm *realm, struct player *player)
{
    for (uint32_t i = 0; i < player->unit.instance->map->doors.count; i++)
        announce_door(realm, player, i);
    change_region(realm, player, region_under(player));
    if (player->region) announce_region(realm, player);
    update_light(realm, player);
}

void surroundings_resume(struct realm *realm, struct player *player, const bool *doors_open)
{
    const struct instance *instance = player->unit.instance;
    for (uint32_t i = 0; i < instance->map->doors.count; i++)
        if (doors_open[i] != instance->doors_open[i]) announce_door(realm, player, i);
    update_light(realm, player);
}

/* From scratch, since doors may overlap. */
static void block_shut_doors(struct instance *instance)
{
    const struct map *map = instance->map;
    terrain_free(&instance->terrain);
    for (uint32_t i = 0; i < map->doors.count; i++)
        if (!instance->doors_open[i])
            CHECK(terrain_block(&instance->terrain, map->doors.items[i].tiles));
}

static void move_door(struct realm *realm, struct instance *instance, uint32_t door, bool open)
{
    if (instance->doors_open[door] == open) return;
    instance->doors_open[door] = open;
    block_shut_doors(instance);
    for (uint32_t i = 0; i < instance->players.count; i++)
        announce_door(realm, instance->players.items[i], door);
}

void door_set(struct realm *realm, struct instance *instance, uint32_t door, bool open)
{
    struct zone *zone = instance->zone;
    move_door(realm, instance, door, open);
    if (!zone) return;
    uint64_t ms = MAX(zone->door_stamps[door] / ZONES_MAX, realm->now.ms) + 1;
    zone->door_stamps[door] = ms * ZONES_MAX + zone->number;
    errand_doors_changed(realm, zone);
}

void door_follow(struct realm *realm, struct instance *instance, uint32_t door, bool open,
                 uint64_t stamp)
{
    if (stamp <= instance->zone->door_stamps[door]) return;
    instance->zone->door_stamps[door] = stamp;
    move_door(realm, instance, door, open);
}

void surroundings_init(struct instance *instance)
{
    const struct map *map = instance->map;
    instance->terrain = (struct terrain){.bounds = map->terrain.bounds, .base = &map->terrain};
    instance->doors_open = memory_new(map->doors.count, sizeof *instance->doors_open);
    for (uint32_t i = 0; i < map->doors.count; i++)
        instance->doors_open[i] = map->doors.items[i].open;
    block_shut_doors(instance);
}

void surroundings_free(struct instance *instance)
{
    terrain_free(&instance->terrain);
    free(instance->doors_open);
}
