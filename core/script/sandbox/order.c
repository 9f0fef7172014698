/* pairs and next, in an order that depends on nothing but the keys. */
#include "core/script/sandbox/order.h"

#include <string.h>

#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/freeze.h"
#include "core/script/sandbox/library.h"

struct walk {
    size_t at, count;
    bool made_while_loading;
    bool is_sequence; /* The keys are 1 to `count`, and are not listed. */
    struct sort_key keys[];
};

#define SIGN ((uint64_t)1 << 63)

static struct sort_key handle_key(lua_State *lua, int index)
{
    struct sort_key key = {.rank = RANK_HANDLE, .text = ""};
    memcpy(&key.number, lua_touserdata(lua, index), sizeof key.number);
    int name = luaL_getmetafield(lua, index, "__name");
    if (name == LUA_TSTRING) {
        key.text = lua_tostring(lua, -1);
        key.size = (uint32_t)lua_rawlen(lua, -1);
    }
    if (name != LUA_TNIL) lua_pop(lua, 1);
    return key;
}

static struct sort_key number_key(lua_State *lua, int index)
{
    int whole;
    uint64_t bits = (uint64_t)lua_tointegerx(lua, index, &whole);
    if (whole) return (struct sort_key){.rank = RANK_INTEGER, .number = bits ^ SIGN, .text = ""};
    double number = lua_tonumber(lua, index);
    memcpy(&bits, &number, sizeof bits);
    return (struct sort_key){
        .rank = RANK_FLOAT, .number = bits & SIGN ? ~bits : bits | SIGN, .text = ""};
}

struct sort_key order_key_at(lua_State *lua, int index)
{
    int type = lua_type(lua, index);
    if (type == LUA_TNUMBER) return number_key(lua, index);
    if (type == LUA_TSTRING)
        return (struct sort_key){.rank = RANK_STRING,
                                 .text = lua_tostring(lua, index),
                                 .size = (uint32_t)lua_rawlen(lua, index)};
    if (type == LUA_TUSERDATA && lua_rawlen(lua, index) >= sizeof(uint64_t))
        return handle_key(lua, index);
    if (type != LUA_TBOOLEAN)
        luaL_error(lua, "cannot iterate: a key that is a %s has no order", lua_typename(lua, type));
    return (struct sort_key){
        .rank = RANK_BOOLEAN, .number = lua_toboolean(lua, index) != 0, .text = ""};
}

int order_compare(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    int order = memcmp(a->text, b->text, MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static size_t price(const struct sort_key *key)
{
    return 1 + key->size / (8 * BYTES_PER_INSTRUCTION);
}

/* Keeps no state, so it reads every key to find the least above the last. */
static int next_in_order(lua_State *lua)
{
    enum { TABLE = 1, LAST, CONTENTS, BEST };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, LAST);
    bool first = lua_isnil(lua, LAST), found = false;
    struct sort_key last = first ? (struct sort_key){0} : order_key_at(lua, LAST), best = last;
    sandbox_push_contents(lua, TABLE);
    lua_pushnil(lua);
    for (lua_pushnil(lua); lua_next(lua, CONTENTS);) {
        lua_pop(lua, 1);
        struct sort_key key = order_key_at(lua, -1);
        sandbox_charge(lua, 2 * price(&key));
        if ((!first && order_compare(&key, &last) <= 0) ||
            (found && order_compare(&key, &best) >= 0))
            continue;
        best = key;
        found = true;
        lua_copy(lua, -1, BEST);
    }
    if (!found) return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, CONTENTS);
    return 2;
}

/* Its upvalues are the contents, the walk, and the keys by slot. */
static int step(lua_State *lua)
{
    struct walk *walk = lua_touserdata(lua, lua_upvalueindex(2));
    freeze_check_iterator(lua, walk->made_while_loading);
    while (walk->at < walk->count) {
        if (walk->is_sequence)
            lua_pushinteger(lua, (lua_Integer)++walk->at);
        else
            lua_rawgeti(lua, lua_upvalueindex(3), walk->keys[walk->at++].slot);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) return 2;
        lua_pop(lua, 2);
    }
    lua_pushnil(lua);
    return 1;
}

static size_t count_keys(lua_State *lua, int contents, bool *is_sequence)
{
    size_t count = 0;
    uint64_t highest = 0;
    for (lua_pushnil(lua); lua_next(lua, contents); count++) {
        lua_pop(lua, 1);
        lua_Integer key = lua_isinteger(lua, -1) ? lua_tointeger(lua, -1) : 0;
        highest = MAX(highest, key > 0 ? (uint64_t)key : UINT64_MAX);
    }
    sandbox_charge(lua, 2 * count);
    *is_sequence = highest == count;
    return count;
}

/* Pushes the keys by slot. */
static void sort_keys(lua_State *lua, int contents, struct walk *walk)
{
    size_t count = 0, round = 0;
    lua_createtable(lua, (int)walk->count, 0);
    for (lua_pushnil(lua); count < walk->count && lua_next(lua, contents); count++) {
        lua_copy(lua, -2, -1);
        walk->keys[count] = order_key_at(lua, -1);
        walk->keys[count].slot = (count + 1) & SORT_SLOT_MASK;
        round += price(&walk->keys[count]);
        lua_rawseti(lua, -3, (lua_Integer)count + 1);
    }
    if (count == walk->count) lua_pop(lua, 1);
    walk->count = count;

    for (size_t sorted = 1; sorted < count; sorted *= 2) sandbox_charge(lua, round);
    qsort(walk->keys, count, sizeof(struct sort_key), order_compare);
    for (size_t i = 1; i < count; i++)
        if (order_compare(&walk->keys[i - 1], &walk->keys[i]) == 0)
            luaL_error(lua, "cannot iterate: two keys with one id have no order");
}

static int pairs(lua_State *lua)
{
    luaL_checkany(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    sandbox_push_contents(lua, 1);

    bool is_sequence;
    size_t count = count_keys(lua, 2, &is_sequence), listed = is_sequence ? 0 : count;
    struct walk *walk = lua_newuserdatauv(lua, sizeof *walk + listed * sizeof(struct sort_key), 0);
    *walk = (struct walk){0, count, sandbox_loading(lua), is_sequence};
    if (listed > 0) sort_keys(lua, 2, walk);
    lua_pushcclosure(lua, step, lua_gettop(lua) - 1);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

void library_open_order(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"pairs", pairs}, {"next", next_in_order}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
