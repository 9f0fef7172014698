/* The table library. The stock one loops for as long as __len or its arguments say, unseen by the
 * hook, and its sort takes pivots from the clock. These pay for each element first. */
#include <limits.h>

#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/library.h"

static lua_Integer length(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    return luaL_len(lua, 1);
}

/* Pays for the elements from `first` to `last`, and returns how many they are. */
static lua_Integer pay_for_range(lua_State *lua, lua_Integer first, lua_Integer last)
{
    if (first > last) return 0;
    lua_Unsigned gaps = (lua_Unsigned)last - (lua_Unsigned)first;
    sandbox_charge(lua, gaps < INT_MAX / 4 ? gaps + 1 : SIZE_MAX);
    return (lua_Integer)gaps + 1;
}

/* From the table at 1. The ranges may overlap. */
static void copy_range(lua_State *lua, lua_Integer first, lua_Integer last, int target,
                       lua_Integer to)
{
    lua_Integer count = pay_for_range(lua, first, last);
    bool backwards = to > first && to <= last && lua_rawequal(lua, 1, target);
    for (lua_Integer done = 0; done < count; done++) {
        lua_Integer i = backwards ? count - 1 - done : done;
        lua_geti(lua, 1, first + i);
        lua_seti(lua, target, luaL_intop(+, to, i));
    }
}

static int insert(lua_State *lua)
{
    lua_Integer last = length(lua), at = luaL_intop(+, last, 1);
    if (lua_gettop(lua) == 3) {
        at = luaL_checkinteger(lua, 2);
        luaL_argcheck(lua, at >= 1 && at - 1 <= last, 2, "position out of bounds");
        copy_range(lua, at, last, 1, luaL_intop(+, at, 1));
    } else if (lua_gettop(lua) != 2) {
        return luaL_error(lua, "wrong number of arguments to 'insert'");
    }
    lua_seti(lua, 1, at);
    return 0;
}

static int take_out(lua_State *lua)
{
    lua_Integer last = length(lua), at = luaL_optinteger(lua, 2, last);
    luaL_argcheck(lua, at == last || (at >= 1 && at - 1 <= last), 2, "position out of bounds");
    lua_geti(lua, 1, at);
    if (at < last) copy_range(lua, at + 1, last, 1, at);
    lua_pushnil(lua);
    lua_seti(lua, 1, MAX(at, last));
    return 1;
}

static int move(lua_State *lua)
{
    lua_Integer first = luaL_checkinteger(lua, 2), last = luaL_checkinteger(lua, 3);
    lua_Integer to = luaL_checkinteger(lua, 4);
    int target = lua_isnoneornil(lua, 5) ? 1 : 5;
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checktype(lua, target, LUA_TTABLE);
    copy_range(lua, first, last, target, to);
    lua_pushvalue(lua, target);
    return 1;
}

static int unpack(lua_State *lua)
{
    lua_Integer first = luaL_optinteger(lua, 2, 1);
    lua_Integer last = lua_isnoneornil(lua, 3) ? length(lua) : luaL_checkinteger(lua, 3);
    int count = (int)pay_for_range(lua, first, last);
    luaL_checkstack(lua, count, "too many results to unpack");
    for (int i = 0; i < count; i++) lua_geti(lua, 1, first + i);
    return count;
}

static int concat(lua_State *lua)
{
    size_t gap_size;
    lua_Integer last = length(lua), first = luaL_optinteger(lua, 3, 1);
    const char *gap = luaL_optlstring(lua, 2, "", &gap_size);
    lua_Integer count = pay_for_range(lua, first, luaL_optinteger(lua, 4, last));

    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    for (lua_Integer i = 0; i < count; i++) {
        if (i > 0) luaL_addlstring(&out, gap, gap_size);
        lua_geti(lua, 1, first + i);
        if (!lua_isstring(lua, -1))
            return luaL_error(lua, "invalid value (%s) at index %I in table for 'concat'",
                              luaL_typename(lua, -1), first + i);
        luaL_addvalue(&out);
        budget_check_string(lua, luaL_bufflen(&out));
    }
    luaL_pushresult(&out);
    return 1;
}

/* The stack while sorting. */
enum { LIST = 1, ORDER, FROM, TO, LEFT, RIGHT };

static bool right_goes_first(lua_State *lua)
{
    size_t bytes = lua_type(lua, LEFT) == LUA_TSTRING ? lua_rawlen(lua, LEFT) : 0;
    sandbox_charge(lua, 3 + bytes / BYTES_PER_INSTRUCTION);
    if (lua_isnil(lua, ORDER)) return lua_compare(lua, RIGHT, LEFT, LUA_OPLT);
    lua_pushvalue(lua, ORDER);
    lua_pushvalue(lua, RIGHT);
    lua_pushvalue(lua, LEFT);
    lua_call(lua, 2, 1);
    return lua_toboolean(lua, -1);
}

static void merge(lua_State *lua, lua_Integer start, lua_Integer middle, lua_Integer end)
{
    for (lua_Integer left = start, right = middle, at = start; at < end; at++) {
        lua_rawgeti(lua, FROM, left);
        lua_rawgeti(lua, FROM, right);
        bool take_right = left == middle || (right < end && right_goes_first(lua));
        lua_settop(lua, take_right ? RIGHT : LEFT);
        lua_rawseti(lua, TO, at);
        lua_settop(lua, TO);
        left += !take_right;
        right += take_right;
    }
}

/* A merge sort: stable, and it ends whatever the order function says. */
static int sort(lua_State *lua)
{
    lua_Integer count = pay_for_range(lua, 1, length(lua)), end = count + 1;
    if (count < 2) return 0;
    if (!lua_isnoneornil(lua, ORDER)) luaL_checktype(lua, ORDER, LUA_TFUNCTION);
    lua_settop(lua, ORDER);
    lua_createtable(lua, (int)count, 0);
    lua_createtable(lua, (int)count, 0);
    copy_range(lua, 1, count, FROM, 1);
    for (lua_Integer width = 1; width < count; width *= 2) {
        for (lua_Integer start = 1; start < end; start += 2 * width)
            merge(lua, start, MIN(start + width, end), MIN(start + 2 * width, end));
        lua_insert(lua, FROM);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, FROM, i);
        lua_seti(lua, LIST, i);
    }
    return 0;
}

void library_open_tables(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"insert", insert}, {"remove", take_out}, {"move", move}, {"unpack", unpack},
        {"concat", concat}, {"sort", sort},       {NULL, NULL},
    };
    luaL_setfuncs(lua, functions, 0);
}
