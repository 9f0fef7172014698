#include "core/script/api.h"

#include <string.h>

#include "core/instance/surroundings.h"

struct call *api_call(lua_State *lua)
{
    struct call *call = &api_scripts(lua)->call;
    if (!call->instance)
        luaL_error(lua, "this works only in a handler, not while the scripts load");
    return call;
}

struct realm *api_realm(lua_State *lua)
{
    api_call(lua);
    return api_scripts(lua)->realm;
}

struct deal *api_deal(lua_State *lua)
{
    struct call *call = api_call(lua);
    sandbox_charge(lua, COST_CHANGE);
    if (!call->deal) call->deal = deal_new(call->instance);
    return call->deal;
}

uint32_t api_recipients(lua_State *lua)
{
    return api_realm(lua)->effects->recipients.count;
}

void api_charge_broadcast(lua_State *lua, uint32_t recipients_before)
{
    sandbox_charge(lua, COST_MESSAGE +
                            (size_t)(api_recipients(lua) - recipients_before) * COST_RECIPIENT);
}

int api_reference(lua_State *lua, int index)
{
    lua_pushvalue(lua, index);
    return luaL_ref(lua, LUA_REGISTRYINDEX);
}

struct span api_bytes(lua_State *lua, int index, size_t bytes_max)
{
    size_t size;
    const char *bytes = luaL_optlstring(lua, index, "", &size);
    if (size > bytes_max)
        luaL_argerror(lua, index, lua_pushfstring(lua, "over %d bytes", (int)bytes_max));
    return (struct span){(const uint8_t *)bytes, (uint32_t)size};
}

const char *api_text(lua_State *lua, int index, size_t bytes_max)
{
    const char *text = luaL_checkstring(lua, index);
    uint32_t size = api_bytes(lua, index, bytes_max).size;
    sandbox_charge(lua, COST_RESULT + size / 2);
    luaL_argcheck(lua, text_valid(text, size), index, "not UTF-8 text");
    return text;
}

const char *api_label(lua_State *lua, int index)
{
    const char *label = api_text(lua, index, LABEL_BYTES_MAX);
    luaL_argcheck(lua, label[0], index, "an empty name");
    luaL_argcheck(lua, text_is_line(label), index, "a name with a control character");
    return label;
}

int64_t api_integer(lua_State *lua, int index, int64_t min, int64_t max)
{
    lua_Integer value = luaL_checkinteger(lua, index);
    if (value < min || value > max)
        luaL_argerror(lua, index,
                      lua_pushfstring(lua, "%I is not from %I to %I", value, (lua_Integer)min,
                                      (lua_Integer)max));
    return value;
}

uint32_t api_count(lua_State *lua, int index)
{
    return lua_isnoneornil(lua, index) ? 1 : (uint32_t)api_integer(lua, index, 1, UINT32_MAX);
}

/* After a dot, each argument is one place early: the first is wrong, or the last is missing. */
static void refuse_object(lua_State *lua, int index, const char *kind)
{
    lua_Debug frame;
    if ((index == 1 || lua_isnone(lua, index)) && lua_getstack(lua, 0, &frame) &&
        lua_getinfo(lua, "n", &frame) && strcmp(frame.namewhat, "field") == 0)
        luaL_error(lua, "call '%s' with a colon, not a dot: ':%s(...)'", frame.name, frame.name);
    luaL_typeerror(lua, index, kind);
}

uint64_t api_object(lua_State *lua, int index, const char *kind)
{
    const uint64_t *id = luaL_testudata(lua, index, kind);
    if (id) return *id;
    refuse_object(lua, index, kind);
    return 0;
}

bool api_offer(lua_State *lua, struct guess *guess, const char *name)
{
    sandbox_charge(lua, COST_ENTITY + strnlen(guess->given, LABEL_BYTES_MAX) * strlen(name) / 4);
    return guess_offer(guess, name);
}

/* An array of things that each start with a label. */
struct labels {
    const char *first;
    size_t stride;
    uint32_t count;
};

#define LABELS(array, count) ((struct labels){(const char *)(array), sizeof *(array), count})

_Static_assert(offsetof(struct map, label) == 0 && offsetof(struct item_type, label) == 0 &&
                   offsetof(struct creature_type, label) == 0 && offsetof(struct spell, label) == 0,
               "each starts with its label");

static void refuse_label(lua_State *lua, int index, const char *noun, struct labels labels)
{
    struct guess guess = {.given = lua_tostring(lua, index)};
    for (uint32_t i = 0; i < labels.count; i++)
        if (!api_offer(lua, &guess, labels.first + i * labels.stride)) break;
    luaL_error(lua, "the world has no %s '%s'%s", noun, guess.given, guess.hint);
}

const struct map *api_map(lua_State *lua, int index)
{
    const struct world *world = api_world(lua);
    const struct map *found = world_map(world, api_label(lua, index));
    if (!found) refuse_label(lua, index, "map", LABELS(world->maps, world->map_count));
    return found;
}

const struct item_type *api_item_type(lua_State *lua, int index)
{
    const struct world *world = api_world(lua);
    const struct item_type *found = world_item_type(world, api_label(lua, index));
    if (!found)
        refuse_label(lua, index, "item type", LABELS(world->item_types, world->item_type_count));
    return found;
}

const struct creature_type *api_creature_type(lua_State *lua, int index)
{
    const struct world *world = api_world(lua);
    const struct creature_type *found = world_creature_type(world, api_label(lua, index));
    if (!found)
        refuse_label(lua, index, "creature",
                     LABELS(world->creature_types, world->creature_type_count));
    return found;
}

const struct spell *api_spell(lua_State *lua, int index)
{
    const struct world *world = api_world(lua);
    const struct spell *found = world_spell(world, api_label(lua, index));
    if (!found) refuse_label(lua, index, "spell", LABELS(world->spells, world->spell_count));
    return found;
}

struct position api_tile(lua_State *lua, int index, const struct map *map)
{
    int32_t x = (int32_t)api_integer(lua, index, -TILES_LIMIT, TILES_LIMIT - 1);
    int32_t y = (int32_t)api_integer(lua, index + 1, -TILES_LIMIT, TILES_LIMIT - 1);
    return tile_centre((struct cell){x, y}, map->safe_start.z);
}

struct position api_open_tile(lua_State *lua, int index, const struct map *map)
{
    struct position at = api_tile(lua, index, map);
    struct cell tile = position_tile(at);
    if (terrain_blocked(&map->terrain, tile))
        luaL_error(lua, "%d,%d of '%s' is a wall, or outside it", tile.x, tile.y, map->label);
    return at;
}

struct message api_game_message(lua_State *lua, int index)
{
    struct message message = {.type = MESSAGE_GAME};
    TEXT_COPY(message.game.kind, api_label(lua, index));
    struct span data = api_bytes(lua, index + 1, GAME_BYTES_MAX);
    message.game.size = (uint16_t)data.size;
    memcpy(message.game.bytes, data.bytes, data.size);
    return message;
}

static struct variable_change *check_variable(lua_State *lua, struct variables *variables)
{
    const char *name = api_label(lua, 2);
    struct deal *deal = api_deal(lua);
    sandbox_charge(lua, deal->variables.count + variables->all.count / 2);
    if (variables_damaged(variables, name))
        luaL_error(lua, "the variable '%s' is damaged in the store", name);
    return deal_variable(deal, variables, name);
}

int api_get_variable(lua_State *lua, struct variables *variables)
{
    const struct value *value = &check_variable(lua, variables)->after;
    switch (value->kind) {
    case VALUE_NONE: lua_pushnil(lua); break;
    case VALUE_BOOLEAN: lua_pushboolean(lua, value->integer != 0); break;
    case VALUE_INTEGER: lua_pushinteger(lua, value->integer); break;
    case VALUE_BYTES: lua_pushlstring(lua, (const char *)value->bytes, value->size); break;
    }
    return 1;
}

static struct value check_value(lua_State *lua, int index)
{
    luaL_checkany(lua, index);
    switch (lua_type(lua, index)) {
    case LUA_TNIL: return (struct value){.kind = VALUE_NONE};
    case LUA_TBOOLEAN:
        return (struct value){.kind = VALUE_BOOLEAN, .integer = lua_toboolean(lua, index)};
    case LUA_TNUMBER:
        return (struct value){.kind = VALUE_INTEGER, .integer = luaL_checkinteger(lua, index)};
    case LUA_TSTRING: break;
    default: luaL_typeerror(lua, index, "nil, boolean, integer or string");
    }
    struct span bytes = api_bytes(lua, index, VALUE_BYTES_MAX);
    struct value value = {.kind = VALUE_BYTES, .size = (uint8_t)bytes.size};
    memcpy(value.bytes, bytes.bytes, bytes.size);
    return value;
}

int api_set_variable(lua_State *lua, struct variables *variables)
{
    struct value value = check_value(lua, 3);
    struct variable_change *change = check_variable(lua, variables);
    change->after = value;
    change->assigned = true;
    return 0;
}

static int refuse_member(lua_State *lua)
{
    bool named = lua_type(lua, 2) == LUA_TSTRING;
    struct guess guess = {.given = named ? lua_tostring(lua, 2) : luaL_typename(lua, 2)};
    for (int i = 1; named && lua_rawgeti(lua, lua_upvalueindex(3), i) == LUA_TSTRING; i++) {
        api_offer(lua, &guess, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    return luaL_error(lua, "an %s has no '%s'%s", lua_tostring(lua, lua_upvalueindex(2)),
                      guess.given, guess.hint);
}

/* The upvalues are the members by name, the kind, and the names in an order that is the same in
 * every state. A property is held as its entry in the list. */
static int index_object(lua_State *lua)
{
    sandbox_charge(lua, COST_MEMBER);
    lua_pushvalue(lua, 2);
    int type = lua_rawget(lua, lua_upvalueindex(1));
    if (type == LUA_TFUNCTION) return 1;
    if (type == LUA_TNIL) return refuse_member(lua);
    const luaL_Reg *property = lua_touserdata(lua, -1);
    return property->func(lua);
}

static int refuse_assignment(lua_State *lua)
{
    return luaL_error(
        lua, "this cannot be assigned to: call a method, or keep your own values in its .state");
}

static void append_names(lua_State *lua, const luaL_Reg *members)
{
    for (; members->name; members++) {
        lua_pushstring(lua, members->name);
        lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    }
}

void api_define(lua_State *lua, const char *kind, const luaL_Reg *properties,
                const luaL_Reg *const methods[])
{
    luaL_newmetatable(lua, kind);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_pushcfunction(lua, refuse_assignment);
    lua_setfield(lua, -2, "__newindex");

    lua_newtable(lua);
    for (size_t i = 0; methods[i]; i++) luaL_setfuncs(lua, methods[i], 0);
    for (const luaL_Reg *property = properties; property->name; property++) {
        lua_pushlightuserdata(lua, (void *)property);
        lua_setfield(lua, -2, property->name);
    }
    lua_pushstring(lua, kind);
    lua_newtable(lua);
    append_names(lua, properties);
    for (size_t i = 0; methods[i]; i++) append_names(lua, methods[i]);
    lua_pushcclosure(lua, index_object, 3);
    lua_setfield(lua, -2, "__index");
}

static int on_outcome(lua_State *lua)
{
    struct call *call = api_call(lua);
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    if (call->outcome)
        return luaL_error(lua, "this handler has already called worldring.on_outcome");
    call->outcome = api_reference(lua, 1);
    return 0;
}

static int unix_time(lua_State *lua)
{
    lua_pushinteger(lua, api_realm(lua)->now.wall_ms / 1000);
    return 1;
}

static int time_of_day(lua_State *lua)
{
    uint16_t minute = surroundings_minute(api_realm(lua));
    lua_pushinteger(lua, minute / 60);
    lua_pushinteger(lua, minute % 60);
    return 2;
}

int api_install(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"on", handlers_register},
        {"on_outcome", on_outcome},
        {"time", unix_time},
        {"time_of_day", time_of_day},
        {"announce", api_announce},
        {"mute", api_mute},
        {NULL, NULL},
    };
    api_define_entity(lua);
    api_push_instance(lua);
    lua_setfield(lua, 1, "instance");
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_setfield(lua, 1, "worldring");
    return 0;
}
