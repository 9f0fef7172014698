#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/freeze.h"
#include "core/script/sandbox/library.h"

enum { LOAD_CALLS = 1000, LOAD_INSTRUCTIONS_MAX = 50000000, LOAD_TOTALS = 4 };

/* The upvalues of `require`. FILES gives each path's number, and by that number its chunk until it
 * starts. RESULTS is by path. */
#define FILES lua_upvalueindex(1)
#define RESULTS lua_upvalueindex(2)

/* Pushes the result of the file whose path is at index 1, running it if need be. */
static int run_file(lua_State *lua)
{
    struct sandbox *sandbox = sandbox_of(lua);
    const char *path = lua_tostring(lua, 1), *outer = sandbox->file;
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, RESULTS) != LUA_TNIL) return 1;

    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, FILES) == LUA_TNIL) return luaL_error(lua, "there is no file %s", path);
    lua_Integer number = lua_tointeger(lua, -1);
    if (lua_rawgeti(lua, FILES, number) == LUA_TNIL)
        return luaL_error(lua, "%s is still loading: files may not require each other", path);
    lua_pushnil(lua);
    lua_rawseti(lua, FILES, number);

    sandbox->file = sandbox->sources->files.items[number - 1].path;
    lua_call(lua, 0, 1);
    sandbox->file = outer;

    if (lua_isnil(lua, -1)) lua_pushboolean(lua, true);
    sandbox_freeze_later(lua, -1);
    lua_pushvalue(lua, 1);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, RESULTS);
    return 1;
}

static int require(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    sandbox_charge(lua, lua_rawlen(lua, 1));
    lua_pushfstring(lua, "scripts/%s.lua", luaL_gsub(lua, name, ".", "/"));
    lua_replace(lua, 1);
    return run_file(lua);
}

/* Pushes FILES. */
static void compile_files(lua_State *lua, int globals)
{
    struct sandbox *sandbox = sandbox_of(lua);
    lua_newtable(lua);
    for (uint32_t i = 0; i < sandbox->sources->files.count; i++) {
        const struct source *source = &sandbox->sources->files.items[i];
        sandbox->file = source->path;
        const char *name = lua_pushfstring(lua, "@%s", source->path);
        if (luaL_loadbufferx(lua, source->text, source->size, name, "t") != LUA_OK) lua_error(lua);
        lua_pushvalue(lua, globals);
        lua_setupvalue(lua, -2, 1);
        lua_rawseti(lua, -3, i + 1);
        lua_pop(lua, 1);
        lua_pushinteger(lua, i + 1);
        lua_setfield(lua, -2, source->path);
        budget_enforce(lua);
    }
    sandbox->file = NULL;
}

static int compile_only(lua_State *lua)
{
    lua_newtable(lua);
    compile_files(lua, 1);
    return 0;
}

bool sandbox_compiles(struct sandbox *sandbox, struct source source)
{
    struct sources alone = {.files = {.items = &source, .count = 1}};
    sandbox->sources = &alone;
    enum verdict verdict =
        sandbox_run(sandbox, compile_only, LOAD_INSTRUCTIONS_MAX, sandbox->options.total_bytes);
    sandbox->sources = NULL;
    sandbox->file = NULL;
    return verdict != VERDICT_FAILED;
}

static int load_files(lua_State *lua)
{
    enum { GLOBALS = 1, COMPILED, RETURNED };
    struct sandbox *sandbox = sandbox_of(lua);
    freeze_begin(lua);
    library_open(lua);
    sandbox_freeze_later(lua, GLOBALS);
    compile_files(lua, GLOBALS);
    lua_newtable(lua);

    lua_pushvalue(lua, COMPILED);
    lua_pushvalue(lua, RETURNED);
    lua_pushcclosure(lua, require, 2);
    lua_setfield(lua, GLOBALS, "require");
    if (sandbox->install) {
        lua_pushcfunction(lua, sandbox->install);
        lua_pushvalue(lua, GLOBALS);
        lua_call(lua, 1, 0);
    }

    lua_pushcclosure(lua, run_file, 2);
    for (uint32_t i = 0; i < sandbox->sources->files.count; i++) {
        lua_pushvalue(lua, -1);
        lua_pushstring(lua, sandbox->sources->files.items[i].path);
        lua_call(lua, 1, 0);
    }
    freeze_all(lua);
    budget_enforce(lua);
    return 0;
}

bool sandbox_load(struct sandbox *sandbox, const struct sources *sources, lua_CFunction install)
{
    /* All strings share one metatable, which opening the library replaces. */
    static const char key = 0;
    lua_State *lua = sandbox->main;
    lua_pushliteral(lua, "");
    if (!lua_getmetatable(lua, -1)) lua_pushnil(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &key);
    lua_pop(lua, 1);

    int64_t call = sandbox->options.call_instructions;
    size_t bytes = MIN(sandbox->options.total_bytes, SIZE_MAX / LOAD_TOTALS) * LOAD_TOTALS;
    sandbox->sources = sources;
    sandbox->install = install;
    sandbox->shortages = 0;
    bool loaded =
        sandbox_run(sandbox, load_files, MAX(call, MIN(call * LOAD_CALLS, LOAD_INSTRUCTIONS_MAX)),
                    bytes) != VERDICT_FAILED;
    sandbox->sources = NULL;
    sandbox->file = NULL;

    if (!loaded) {
        lua_pushliteral(lua, "");
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &key);
        lua_setmetatable(lua, -2);
        lua_pop(lua, 1);
    }
    lua_pushnil(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &key);
    freeze_end(lua);
    lua_gc(lua, LUA_GCCOLLECT);
    return loaded;
}
