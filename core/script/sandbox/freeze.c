#include "core/script/sandbox/freeze.h"

#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/bytecode.h"
#include "core/script/sandbox/report.h"

/* Keys that no script can make, as the addresses of these bytes. */
enum {
    QUEUE,    /* In the registry: the values to freeze in order, and each as a key. */
    CONTENTS, /* In a guard, as are the next two. */
    LENGTH,
    STAND_IN,
    ORIGINAL, /* In a guard or a stand-in: the metatable that scripts see. */
    KEY_COUNT,
};
static const char keys[KEY_COUNT];

enum { CHAIN_LINKS_MAX = 32 };

static const char *const metamethods[] = {
    "__index",  "__newindex", "__len",  "__eq",    "__lt",       "__le",        "__call",
    "__add",    "__sub",      "__mul",  "__div",   "__mod",      "__pow",       "__unm",
    "__idiv",   "__band",     "__bor",  "__bxor",  "__shl",      "__shr",       "__bnot",
    "__concat", "__close",    "__name", "__pairs", "__tostring", "__metatable",
};

/* Pushes a field of the value's real metatable, if that is there. */
static bool push_hidden(lua_State *lua, int index, int key)
{
    if (!lua_getmetatable(lua, index)) return false;
    if (lua_rawgetp(lua, -1, &keys[key]) == LUA_TNIL) {
        lua_pop(lua, 2);
        return false;
    }
    lua_remove(lua, -2);
    return true;
}

static bool is_frozen(lua_State *lua, int index)
{
    if (!push_hidden(lua, index, CONTENTS)) return false;
    lua_pop(lua, 1);
    return true;
}

void sandbox_push_contents(lua_State *lua, int index)
{
    if (!push_hidden(lua, index, CONTENTS)) lua_pushvalue(lua, index);
}

/* Pushes the metatable that a table not yet frozen was given, or nil. */
static void push_original(lua_State *lua, int index)
{
    if (!push_hidden(lua, index, ORIGINAL) && !lua_getmetatable(lua, index)) lua_pushnil(lua);
}

static bool has_field(lua_State *lua, int table, const char *name)
{
    lua_pushstring(lua, name);
    bool found = lua_rawget(lua, table) != LUA_TNIL;
    lua_pop(lua, 1);
    return found;
}

/* The collector's timing must not show. */
static void check_metatable(lua_State *lua, int index)
{
    sandbox_push_contents(lua, index);
    int contents = lua_gettop(lua);
    if (has_field(lua, contents, "__gc") || has_field(lua, contents, "__mode"))
        luaL_error(lua, "a metatable may not have __gc or __mode");
    lua_pop(lua, 1);
}

/* One instruction looks through a whole chain of __index tables, unseen by the budget. */
static void check_chain(lua_State *lua, int metatable)
{
    int top = lua_gettop(lua);
    lua_pushvalue(lua, metatable);
    for (int links = 1; lua_istable(lua, -1); links++) {
        lua_pushliteral(lua, "__index");
        if (lua_rawget(lua, -2) != LUA_TTABLE) break;
        if (links > CHAIN_LINKS_MAX)
            luaL_error(lua, "a chain of __index may have at most %d tables", CHAIN_LINKS_MAX);
        sandbox_push_contents(lua, -1);
        if (!lua_getmetatable(lua, -1)) break;
        lua_replace(lua, top + 1);
        lua_settop(lua, top + 1);
    }
    lua_settop(lua, top);
}

/* Pushes a table with the metamethods of the one at `original`, which may be nil. */
static void push_stand_in(lua_State *lua, int original)
{
    lua_newtable(lua);
    if (lua_isnil(lua, original)) return;
    check_metatable(lua, original);
    sandbox_push_contents(lua, original);
    for (size_t i = 0; i < COUNT_OF(metamethods); i++) {
        lua_pushstring(lua, metamethods[i]);
        if (lua_rawget(lua, -2) == LUA_TNIL)
            lua_pop(lua, 1);
        else
            lua_setfield(lua, -3, metamethods[i]);
    }
    lua_pop(lua, 1);
    lua_pushvalue(lua, original);
    lua_rawsetp(lua, -2, &keys[ORIGINAL]);
}

static int refuse_write(lua_State *lua)
{
    const char *key = lua_isstring(lua, 2) ? lua_tostring(lua, 2) : luaL_typename(lua, 2);
    return luaL_error(lua, "cannot set '%s': globals and loaded tables are read-only; %s", key,
                      STATE_ADVICE);
}

static int raw_length(lua_State *lua)
{
    luaL_argexpected(lua, lua_istable(lua, 1) || lua_type(lua, 1) == LUA_TSTRING, 1,
                     "table or string");
    if (!push_hidden(lua, 1, LENGTH)) lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, 1));
    return 1;
}

/* Calls an __index function with the frozen table in the place of its contents. */
static int index_for_table(lua_State *lua)
{
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, lua_upvalueindex(2));
    lua_pushvalue(lua, 2);
    lua_call(lua, 2, 1);
    return 1;
}

/* Puts the contents ahead of whatever __index the guard has. */
static void chain_index(lua_State *lua, int table, int guard, int contents)
{
    if (has_field(lua, guard, "__index")) {
        lua_createtable(lua, 0, 1);
        if (lua_getfield(lua, guard, "__index") == LUA_TFUNCTION) {
            lua_pushvalue(lua, table);
            lua_pushcclosure(lua, index_for_table, 2);
        }
        lua_setfield(lua, -2, "__index");
        lua_setmetatable(lua, contents);
    }
    lua_pushvalue(lua, contents);
    lua_setfield(lua, guard, "__index");
}

static void freeze_table(lua_State *lua, int table)
{
    int original = table + 1, guard = table + 2, contents = table + 3;
    push_original(lua, table);
    sandbox_freeze_later(lua, original);
    push_stand_in(lua, original);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, table);) {
        sandbox_freeze_later(lua, -2);
        sandbox_freeze_later(lua, -1);
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, contents);
    }

    chain_index(lua, table, guard, contents);
    lua_pushcfunction(lua, refuse_write);
    lua_setfield(lua, guard, "__newindex");
    if (!has_field(lua, guard, "__len")) {
        lua_pushcfunction(lua, raw_length);
        lua_setfield(lua, guard, "__len");
    }
    /* If it has holes, the copy's length could differ, and from one state to the next. */
    lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, table));
    lua_rawsetp(lua, guard, &keys[LENGTH]);
    lua_rawsetp(lua, guard, &keys[CONTENTS]);

    /* Nothing below can raise, so no table is left half frozen. */
    for (lua_pushnil(lua); lua_next(lua, table);) {
        lua_copy(lua, -2, -1);
        lua_pushnil(lua);
        lua_rawset(lua, table);
    }
    lua_setmetatable(lua, table);
}

/* Every variable that the function has captured is older than the end of the load. */
static void freeze_function(lua_State *lua, int function)
{
    struct assignment found;
    if (bytecode_find_assignment(lua, &found)) {
        const char *name = lua_getupvalue(lua, function, found.upvalue);
        const char *text = lua_pushfstring(
            lua, "cannot assign to '%s': a local that outlives loading is read-only; %s", name,
            STATE_ADVICE);
        lua_Debug info;
        lua_pushvalue(lua, function);
        lua_getinfo(lua, ">S", &info);
        report_at(sandbox_of(lua), info.source + 1, found.line, text);
        lua_error(lua);
    }
    for (int i = 1; lua_getupvalue(lua, function, i); i++) {
        sandbox_freeze_later(lua, -1);
        lua_pop(lua, 1);
    }
}

void sandbox_freeze_later(lua_State *lua, int index)
{
    bool script = lua_isfunction(lua, index) && !lua_iscfunction(lua, index);
    if (!sandbox_loading(lua) || !(script || lua_istable(lua, index))) return;
    index = lua_absindex(lua, index);
    luaL_checkstack(lua, 4, NULL);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &keys[QUEUE]);
    lua_pushvalue(lua, index);
    if (lua_rawget(lua, -2) == LUA_TNIL) {
        lua_pushvalue(lua, index);
        lua_rawseti(lua, -3, (lua_Integer)lua_rawlen(lua, -3) + 1);
        lua_pushvalue(lua, index);
        lua_pushboolean(lua, true);
        lua_rawset(lua, -4);
    }
    lua_pop(lua, 2);
}

void freeze_begin(lua_State *lua)
{
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &keys[QUEUE]);
}

void freeze_all(lua_State *lua)
{
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &keys[QUEUE]);
    int queue = lua_gettop(lua), value = queue + 1;
    for (lua_Integer i = 1; lua_rawgeti(lua, queue, i) != LUA_TNIL; i++) {
        if (lua_isfunction(lua, value))
            freeze_function(lua, value);
        else if (!is_frozen(lua, value))
            freeze_table(lua, value);
        lua_settop(lua, queue);
        budget_enforce(lua);
    }
    lua_pop(lua, 2);
}

void freeze_end(lua_State *lua)
{
    lua_pushnil(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &keys[QUEUE]);
}

void freeze_check_iterator(lua_State *lua, bool made_while_loading)
{
    if (made_while_loading && !sandbox_loading(lua))
        luaL_error(lua, "an iterator that outlives loading is read-only; %s", STATE_ADVICE);
}

static int get_metatable(lua_State *lua)
{
    luaL_checkany(lua, 1);
    if (luaL_getmetafield(lua, 1, "__metatable") != LUA_TNIL) return 1;
    if (push_hidden(lua, 1, ORIGINAL)) return 1;
    if (is_frozen(lua, 1) || !lua_getmetatable(lua, 1)) lua_pushnil(lua);
    return 1;
}

bool freeze_has_metatable(lua_State *lua, int index)
{
    bool has =
        is_frozen(lua, index) ? push_hidden(lua, index, ORIGINAL) : lua_getmetatable(lua, index);
    if (has) lua_pop(lua, 1);
    return has;
}

static int set_metatable(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    if (is_frozen(lua, 1))
        return luaL_error(lua, "cannot set a metatable: loaded tables are read-only; %s",
                          STATE_ADVICE);
    if (luaL_getmetafield(lua, 1, "__metatable") != LUA_TNIL)
        return luaL_error(lua, "cannot change a protected metatable");

    lua_settop(lua, 2);
    if (!push_hidden(lua, 2, STAND_IN)) {
        if (is_frozen(lua, 2)) {
            lua_getmetatable(lua, 2);
            push_stand_in(lua, 2);
            lua_pushvalue(lua, -1);
            lua_rawsetp(lua, -3, &keys[STAND_IN]);
        } else if (lua_istable(lua, 2)) {
            check_metatable(lua, 2);
        }
    }
    check_chain(lua, -1);
    lua_setmetatable(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static int raw_get(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checkany(lua, 2);
    sandbox_push_contents(lua, 1);
    lua_pushvalue(lua, 2);
    lua_rawget(lua, -2);
    return 1;
}

static int raw_set(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checkany(lua, 3);
    if (is_frozen(lua, 1)) return refuse_write(lua);
    lua_settop(lua, 3);
    lua_rawset(lua, 1);
    return 1;
}

void freeze_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"getmetatable", get_metatable},
        {"setmetatable", set_metatable},
        {"rawget", raw_get},
        {"rawset", raw_set},
        {"rawlen", raw_length},
        {NULL, NULL},
    };
    luaL_setfuncs(lua, functions, 0);
}
