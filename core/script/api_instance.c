/* The global `instance`: whichever one the running handler is in. */
#include <string.h>

#include "core/creature/loot.h"
#include "core/creature/npc.h"
#include "core/instance/broadcast.h"
#include "core/instance/surroundings.h"
#include "core/script/api.h"
#include "core/zone/zone.h"

#define KIND "instance"

static struct instance *check_instance(lua_State *lua)
{
    api_object(lua, 1, KIND);
    return api_call(lua)->instance;
}

static int get_id(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)check_instance(lua)->id);
    return 1;
}

static int get_map(lua_State *lua)
{
    lua_pushstring(lua, check_instance(lua)->map->label);
    return 1;
}

static int get_zone(lua_State *lua)
{
    const struct zone *zone = check_instance(lua)->zone;
    if (!zone) return 0;
    lua_pushinteger(lua, zone->number);
    return 1;
}

static int get_state(lua_State *lua)
{
    struct playbook *playbook = &check_instance(lua)->scripts;
    if (!playbook->state) {
        lua_newtable(lua);
        playbook->state = api_reference(lua, -1);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, playbook->state);
    return 1;
}

static int players(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    sandbox_charge(lua, (size_t)instance->players.count * COST_ENTITY);
    lua_createtable(lua, (int)instance->players.count, 0);
    for (uint32_t i = 0; i < instance->players.count; i++) {
        api_push_entity(lua, &instance->players.items[i]->unit.entity);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int find(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    api_push_entity(lua, grid_find(&instance->grid, (uint64_t)luaL_checkinteger(lua, 2)));
    return 1;
}

static int near(lua_State *lua)
{
    return api_push_near(lua, 4, api_tile(lua, 2, check_instance(lua)->map), NULL);
}

static int blocked(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    lua_pushboolean(
        lua, terrain_blocked(&instance->terrain, position_tile(api_tile(lua, 2, instance->map))));
    return 1;
}

static int owns(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    struct position at = api_tile(lua, 2, instance->map);
    lua_pushboolean(lua, rect_contains(instance->map->terrain.bounds, position_tile(at)) &&
                             instance_owns(instance, position_sector(at)));
    return 1;
}

static int region_at(lua_State *lua)
{
    const struct map *map = check_instance(lua)->map;
    const struct region *region = regions_at(&map->regions, position_tile(api_tile(lua, 2, map)));
    lua_pushstring(lua, region ? region->label : NULL);
    return 1;
}

static int spawn(lua_State *lua)
{
    struct instance *instance = check_instance(lua);
    const struct creature_type *type = api_creature_type(lua, 2);
    struct position at = api_open_tile(lua, 3, instance->map);
    sandbox_charge(lua, COST_MESSAGE);
    struct creature *creature = instance_reaches(instance, position_sector(at))
                                    ? creature_spawn(api_realm(lua), instance, type, at)
                                    : NULL;
    api_push_entity(lua, creature ? &creature->unit.entity : NULL);
    return 1;
}

static int spawn_persistent(lua_State *lua)
{
    struct instance *instance = check_instance(lua);
    const struct creature_type *type = api_creature_type(lua, 2);
    struct position at = api_open_tile(lua, 3, instance->map);
    struct deal *deal = api_deal(lua);
    if (!creatures_have_room(api_realm(lua), instance)) deal_refuse(deal, RESULT_FULL);
    npc_create(deal, type, at);
    return 0;
}

static int drop(lua_State *lua)
{
    struct instance *instance = check_instance(lua);
    struct realm *realm = api_realm(lua);
    struct item item = {.type = api_item_type(lua, 2),
                        .decays_wall_ms = loot_decays_wall_ms(realm)};
    struct position at = api_open_tile(lua, 3, instance->map);
    uint32_t left = api_count(lua, 5);
    struct span data = api_bytes(lua, 6, ITEM_EXTRA_BYTES_MAX);
    item.extra = (uint8_t *)data.bytes;
    item.extra_size = (uint16_t)data.size;

    struct deal *deal = api_deal(lua);
    for (; left > 0 && deal->refusal == RESULT_OK; left -= item.count) {
        item.count = MIN(left, item.type->stack_max);
        deal_create(
            deal, &item,
            (struct spot){.sector = ground_open(realm, instance, position_sector(at)), .at = at});
    }
    return 0;
}

static int get(lua_State *lua)
{
    return api_get_variable(lua, &check_instance(lua)->first_floor->scripts.variables);
}

static int set(lua_State *lua)
{
    return api_set_variable(lua, &check_instance(lua)->first_floor->scripts.variables);
}

static uint32_t check_door(lua_State *lua, const struct map *map)
{
    const char *label = api_label(lua, 2);
    sandbox_charge(lua, map->doors.count);
    for (uint32_t door = 0; door < map->doors.count; door++)
        if (strcmp(map->doors.items[door].label, label) == 0) return door;

    struct guess guess = {.given = label};
    for (uint32_t door = 0; door < map->doors.count; door++)
        if (!api_offer(lua, &guess, map->doors.items[door].label)) break;
    return (uint32_t)luaL_error(lua, "the map '%s' has no door '%s'%s", map->label, label,
                                guess.hint);
}

/* Every door is laid down anew, and each player gets a message of its own. */
static size_t door_cost(const struct instance *instance)
{
    size_t cost = COST_MESSAGE + (size_t)instance->players.count * COST_RESULT;
    for (uint32_t i = 0; i < instance->map->doors.count; i++)
        RECT_EACH (cell, rect_sectors(instance->map->doors.items[i].tiles)) cost += COST_RESULT;
    return cost;
}

static int set_door(lua_State *lua, bool open)
{
    struct instance *instance = check_instance(lua);
    uint32_t door = check_door(lua, instance->map);
    if (instance->doors_open[door] == open) return 0;
    sandbox_charge(lua, door_cost(instance));
    door_set(api_realm(lua), instance, door, open);
    return 0;
}

static int open_door(lua_State *lua)
{
    return set_door(lua, true);
}

static int shut_door(lua_State *lua)
{
    return set_door(lua, false);
}

static int is_door_open(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    lua_pushboolean(lua, instance->doors_open[check_door(lua, instance->map)]);
    return 1;
}

static int after(lua_State *lua)
{
    struct instance *instance = check_instance(lua);
    lua_Number ms = luaL_checknumber(lua, 2) * 1000;
    if (!(ms >= 0 && ms <= DURATION_MS_MAX))
        luaL_argerror(
            lua, 2,
            lua_pushfstring(lua, "a delay is from 0 to %d seconds", DURATION_MS_MAX / 1000));
    luaL_checktype(lua, 3, LUA_TFUNCTION);
    if (instance->scripts.timer_count == INSTANCE_TIMERS_MAX)
        return luaL_error(lua, "an instance has at most %d timers", INSTANCE_TIMERS_MAX);
    sandbox_charge(lua, COST_CHANGE);
    playbook_add_timer(api_realm(lua), instance, (uint64_t)ms, api_reference(lua, 3));
    return 0;
}

static int send_to_all(lua_State *lua, const struct instance *instance,
                       const struct message *message)
{
    sandbox_charge(lua, COST_MESSAGE + (size_t)instance->players.count * COST_RECIPIENT);
    broadcast_instance(api_realm(lua), instance, message);
    return 0;
}

static int tell(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    struct message message = {.type = MESSAGE_NOTICE};
    TEXT_COPY(message.notice, api_text(lua, 2, DESCRIPTION_BYTES_MAX));
    return send_to_all(lua, instance, &message);
}

static int broadcast(lua_State *lua)
{
    const struct instance *instance = check_instance(lua);
    struct message message = api_game_message(lua, 2);
    return send_to_all(lua, instance, &message);
}

void api_push_instance(lua_State *lua)
{
    static const luaL_Reg properties[] = {
        {"id", get_id}, {"map", get_map}, {"zone", get_zone}, {"state", get_state}, {NULL, NULL},
    };
    static const luaL_Reg methods[] = {
        {"players", players},
        {"find", find},
        {"near", near},
        {"blocked", blocked},
        {"owns", owns},
        {"region_at", region_at},
        {"spawn", spawn},
        {"spawn_persistent", spawn_persistent},
        {"drop", drop},
        {"get", get},
        {"set", set},
        {"open_door", open_door},
        {"shut_door", shut_door},
        {"is_door_open", is_door_open},
        {"after", after},
        {"tell", tell},
        {"broadcast", broadcast},
        {NULL, NULL},
    };
    /* An id, like an entity's, for pairs() to order it by. */
    *(uint64_t *)lua_newuserdatauv(lua, sizeof(uint64_t), 0) = 0;
    api_define(lua, KIND, properties, (const luaL_Reg *const[]){methods, NULL});
    lua_setmetatable(lua, -2);
}
