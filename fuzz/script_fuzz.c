/* The input is a script. It is loaded twice in one state, and each time the function that it gave
 * to `on` is called. Whatever it does, it must end, and leave the state fit for a sound script. */
#include <lauxlib.h>
#include <string.h>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/script/sandbox.h"
#include "fuzz/fuzz.h"

enum { INSTRUCTIONS = 2000, CALL_BYTES = 256 << 10, TOTAL_BYTES = 2 << 20 };

#define PATH "scripts/a.lua"

static void check_line(void *context, const char *line)
{
    (void)context;
    size_t size = strlen(line);
    CHECK(size <= SANDBOX_ERROR_BYTES_MAX && text_valid(line, size));
    CHECK(strncmp(line, "scripts", strlen("scripts")) == 0);
    for (size_t i = 0; i < size; i++) CHECK((uint8_t)line[i] >= ' ');
}

static int on(lua_State *lua)
{
    int *handler = sandbox_context(lua);
    lua_settop(lua, 1);
    sandbox_freeze_later(lua, 1);
    luaL_unref(lua, LUA_REGISTRYINDEX, *handler);
    *handler = LUA_NOREF;
    *handler = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static int install(lua_State *lua)
{
    lua_pushcfunction(lua, on);
    lua_setfield(lua, 1, "on");
    return 0;
}

static bool play(struct sandbox *sandbox, int *handler, const void *text, size_t size)
{
    char path[] = PATH;
    struct source source = {path, memory_new(size + 1, 1), size};
    memcpy(source.text, text, size);
    bool sound = sandbox_load(sandbox, &(struct sources){{&source, 1, 1}}, install) &&
                 sandbox_call(sandbox, *handler, NULL, &(struct random){0}) != VERDICT_FAILED;
    if (!sound) check_line(NULL, sandbox_error(sandbox));
    CHECK(sandbox_bytes(sandbox) < 2 * (size_t)TOTAL_BYTES);
    free(source.text);
    sandbox_unref(sandbox, *handler);
    *handler = LUA_NOREF;
    return sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char sound[] = "t = {'a'} on(function() assert(t[1]:rep(2) == 'aa') end)";
    int handler = LUA_NOREF;
    struct sandbox *sandbox = sandbox_new(&(struct sandbox_options){
        INSTRUCTIONS, CALL_BYTES, TOTAL_BYTES, &handler, check_line, NULL});
    play(sandbox, &handler, data, size);
    play(sandbox, &handler, data, size);
    CHECK(play(sandbox, &handler, sound, strlen(sound)));
    sandbox_free(sandbox);
    return 0;
}
