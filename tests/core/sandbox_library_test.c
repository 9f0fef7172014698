/* The pattern and table functions are our own. Given the same random arguments, they must answer as
 * stock Lua's do. */
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "core/base/check.h"
#include "core/script/sandbox.h"
#include "tests/support/test.h"

/* Each script returns a trial, which makes its arguments with `pick` and tells what came of them.
 */
#define PRELUDE                                                                                    \
    "local function any(list) return list[pick(#list)] end "                                       \
    "local function some(list, most) local s = '' "                                                \
    "  for i = 2, pick(most + 1) do s = s .. any(list) end return s end "                          \
    "local function show(...) local s = '' "                                                       \
    "  for i = 1, select('#', ...) do s = s .. tostring((select(i, ...))) .. '|' end "             \
    "  return s end "                                                                              \
    "local function try(f, ...) local all = table.pack(pcall(f, ...)) "                            \
    "  return all[1] and show(table.unpack(all, 2, all.n)) or 'error' end "

static const char patterns[] = PRELUDE
    "local letters = {'a', 'a', 'a', 'b', 'b', 'B', '1', ' ', '(', ')', '-', ']', '^', '\\0', 'é'} "
    "local parts = {'a', 'a', 'b', '.', '.', '%a', '%d', '%s', '%W', '%p', '%u', '[ab]', '[^a]', "
    "  '[a-c]', '[%d-]', '[]]', '[^]a]', '[a-]', '[%]]', '*', '*', '+', '-', '?', '(', ')', '()', "
    "  '(a*)', '(.-)', '(.)', '((a?)b)', '%1', '%2', '%0', '%b()', '%baa', '%b', '%f[%w]', "
    "  '%f[^a]', '%f[%z]', '%f', '^', '$', '%', '[', ']', '%(', '\\0'} "
    "local replacements = {'', 'x', '%0%0', '<%1>', '%2', '%%', '%', '%x', 7, "
    "  {a = 'A', b = false, [1] = 2, B = {}}, show, function() end} "
    "local function all(s, p, from) local out = '' "
    "  for a, b in s:gmatch(p, from) do out = out .. show(a, b) end return out end "
    "on(function() local s, p, from = some(letters, 10), some(parts, 5), pick(25) - 13 "
    "  if pick(3) > 1 then from = nil end "
    "  tell(show(s, p, from, try(string.find, s, p, from), try(string.match, s, p, from), "
    "    try(string.find, s, some(letters, 2), from, true), try(all, s, p, from), "
    "    try(string.gsub, s, p, any(replacements), from))) end)";

static const char classes[] =
    PRELUDE "local bytes = '' for i = 0, 255 do bytes = bytes .. string.char(i) end "
            "on(function() local class = '%' .. string.char(pick(256) - 1) "
            "  tell(show(class, try(string.gsub, bytes, class, ''), "
            "    try(string.gsub, bytes, '[^' .. class .. ']', ''))) end)";

static const char tables[] =
    PRELUDE "local function near() return pick(10) - 3 end "
            "local actions = {function(t) table.insert(t, 9) end, "
            "  function(t) table.insert(t, near(), 9) end, function(t) table.insert(t) end, "
            "  table.remove, function(t) return table.remove(t, near()) end, "
            "  function(t) table.move(t, near(), near(), near()) end, "
            "  function(t) return table.move(t, near(), near(), near(), {})[2] end, "
            "  table.unpack, function(t) return table.unpack(t, near(), near()) end, "
            "  table.concat, function(t) return table.concat(t, ', ', near(), near()) end, "
            "  table.sort, function(t) table.sort(t, function(a, b) return a > b end) end} "
            "on(function() local t, action = {}, pick(#actions) "
            "  for i = 2, pick(8) do t[i - 1] = pick(9) end "
            "  tell(show(action, try(actions[action], t), table.unpack(t, -3, 16))) end)";

struct side {
    struct random random;
    int trial;
    char told[2048];
    size_t size;
};

static struct side *side_of(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static int pick(lua_State *lua)
{
    lua_pushinteger(lua, 1 + random_below(&side_of(lua)->random, (uint32_t)lua_tointeger(lua, 1)));
    return 1;
}

static int on(lua_State *lua)
{
    sandbox_freeze_later(lua, 1);
    side_of(lua)->trial = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static int stock_on(lua_State *lua)
{
    side_of(lua)->trial = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static int tell(lua_State *lua)
{
    struct side *side = side_of(lua);
    const char *text = lua_tolstring(lua, 1, &side->size);
    CHECK(side->size < sizeof side->told);
    memcpy(side->told, text, side->size + 1);
    return 0;
}

static void add_functions(lua_State *lua, struct side *side, lua_CFunction keep)
{
    const luaL_Reg functions[] = {{"pick", pick}, {"on", keep}, {"tell", tell}, {NULL, NULL}};
    lua_pushlightuserdata(lua, side);
    luaL_setfuncs(lua, functions, 1);
}

static int install(lua_State *lua)
{
    add_functions(lua, sandbox_context(lua), on);
    return 0;
}

static void assert_same_as_stock(const char *script, int trials)
{
    struct side ours = {0}, theirs = {0};
    lua_State *stock = luaL_newstate();
    luaL_openlibs(stock);
    lua_pushglobaltable(stock);
    add_functions(stock, &theirs, stock_on);
    if (luaL_dostring(stock, script)) fail_msg("%s", lua_tostring(stock, -1));

    struct sandbox *sandbox =
        sandbox_new(&(struct sandbox_options){1000000, 1 << 20, 8 << 20, &ours, NULL, NULL});
    struct sources sources = {0};
    *ARRAY_PUSH(&sources.files) = (struct source){strdup("a.lua"), strdup(script), strlen(script)};
    if (!sandbox_load(sandbox, &sources, install)) fail_msg("%s", sandbox_error(sandbox));
    sources_free(&sources);

    for (int i = 0; i < trials; i++) {
        lua_rawgeti(stock, LUA_REGISTRYINDEX, theirs.trial);
        if (lua_pcall(stock, 0, 0, 0)) fail_msg("%s", lua_tostring(stock, -1));
        if (sandbox_call(sandbox, ours.trial, NULL, NULL) != VERDICT_DONE)
            fail_msg("%s", sandbox_error(sandbox));
        if (ours.size != theirs.size || memcmp(ours.told, theirs.told, ours.size) != 0)
            fail_msg("trial %d\nours:  %s\nstock: %s", i, ours.told, theirs.told);
    }
    sandbox_free(sandbox);
    lua_close(stock);
}

TEST(patterns_match_as_in_stock_lua)
{
    assert_same_as_stock(patterns, 4000);
}

TEST(classes_hold_the_same_bytes_as_in_stock_lua)
{
    assert_same_as_stock(classes, 600);
}

TEST(table_functions_act_as_in_stock_lua)
{
    assert_same_as_stock(tables, 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_match_as_in_stock_lua),
        cmocka_unit_test(classes_hold_the_same_bytes_as_in_stock_lua),
        cmocka_unit_test(table_functions_act_as_in_stock_lua),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
