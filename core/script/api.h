/* The functions that scripts call. docs/scripting.md is their manual, and sdk/lua has their
 * annotations.
 *
 * Any of these may raise, so a function checks all of its arguments before it changes anything.
 * A method checks its object first, which is how a dot for a colon is noticed.
 * Scripts hold entities by id. One that has gone reads as nil, takes no orders, and refuses a deal
 * that needs it. One that is remote refuses a deal too, and its orders go to its owner. */
#pragma once

#include "core/base/guess.h"
#include "core/script/orders.h"

/* What a call costs, in instructions, beyond what Lua counts. */
enum {
    COST_CALL = 200,
    COST_MEMBER = 10,
    COST_CHANGE = 100,
    COST_MESSAGE = 200,
    COST_RECIPIENT = 4,
    COST_PACKED_BYTE = 2,
    COST_ENTITY = 4,  /* To look at one. */
    COST_RESULT = 16, /* To put one in a list, or to look up a label. */
};

/* api.c: the globals, and arguments. */
int api_install(lua_State *lua);

static inline struct scripts *api_scripts(lua_State *lua)
{
    return sandbox_context(lua);
}

static inline const struct world *api_world(lua_State *lua)
{
    return api_scripts(lua)->world;
}

/* These three raise outside a handler. */
struct call *api_call(lua_State *lua);
struct realm *api_realm(lua_State *lua);
struct deal *api_deal(lua_State *lua);

/* For what may broadcast: take the count before, and charge with it after. */
uint32_t api_recipients(lua_State *lua);
void api_charge_broadcast(lua_State *lua, uint32_t recipients_before);

/* A new reference to the value, for scripts_unref(). */
int api_reference(lua_State *lua, int index);

/* The id in an entity or an instance. */
uint64_t api_object(lua_State *lua, int index, const char *kind);

/* guess_offer(), charged for. */
bool api_offer(lua_State *lua, struct guess *guess, const char *name);

const char *api_label(lua_State *lua, int index);
const char *api_text(lua_State *lua, int index, size_t bytes_max);
struct span api_bytes(lua_State *lua, int index, size_t bytes_max); /* nil is empty. */
int64_t api_integer(lua_State *lua, int index, int64_t min, int64_t max);
uint32_t api_count(lua_State *lua, int index); /* From 1, and nil is 1. */
const struct map *api_map(lua_State *lua, int index);
const struct item_type *api_item_type(lua_State *lua, int index);
const struct creature_type *api_creature_type(lua_State *lua, int index);
const struct spell *api_spell(lua_State *lua, int index);

/* The centre of the tile that two arguments give. */
struct position api_tile(lua_State *lua, int index, const struct map *map);
struct position api_open_tile(lua_State *lua, int index, const struct map *map);

/* A kind and bytes. */
struct message api_game_message(lua_State *lua, int index);

/* For `get(name)` and `set(name, value)`. */
int api_get_variable(lua_State *lua, struct variables *variables);
int api_set_variable(lua_State *lua, struct variables *variables);

/* Pushes the metatable of a kind of object, which all loads share. A property is called with
 * the object. Each list ends with NULL. */
void api_define(lua_State *lua, const char *kind, const luaL_Reg *properties,
                const luaL_Reg *const methods[]);

/* api_entity.c */
#define ENTITY_HANDLE "entity"

void api_define_entity(lua_State *lua);
void api_push_entity(lua_State *lua, struct entity *entity); /* NULL is nil. */
struct entity *api_entity(lua_State *lua, int index);        /* NULL if it has gone. */

/* For a deal that needs the first argument, which has gone or is remote. */
void api_refuse_absent(lua_State *lua);

/* For sandbox_unpack(). An id that the instance does not know gets a handle of its own. */
struct handle_kind api_handles(struct instance *instance);

/* Pushes a list of those in range, nearest first. The arguments at `index` are a range and maybe a
 * kind. */
int api_push_near(lua_State *lua, int index, struct position centre, const struct entity *except);

/* api_unit.c, api_player.c, api_band.c */
extern const luaL_Reg api_unit_methods[], api_player_methods[], api_band_methods[];
struct player *api_player(lua_State *lua); /* The first argument. NULL if gone or remote. */

/* api_chat.c */
int api_announce(lua_State *lua);
int api_mute(lua_State *lua);
void api_check_channel(lua_State *lua, const char *label);
void api_take_rewrite(lua_State *lua);

/* api_instance.c */
void api_push_instance(lua_State *lua);
