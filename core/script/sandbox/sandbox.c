#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/report.h"

enum { COLLECTOR_STEP_LOG2_BYTES = 10 };

/* A thread that failed is dropped as it lies, with its stack, however large, and with its pending
 * __close handlers, which must not run outside the budget. */
static void renew_thread(struct sandbox *sandbox)
{
    lua_settop(sandbox->main, 0);
    sandbox->thread = lua_newthread(sandbox->main);
}

struct sandbox *sandbox_new(const struct sandbox_options *options)
{
    struct sandbox *sandbox = NEW(struct sandbox);
    sandbox->options = *options;
    sandbox->main = lua_newstate(budget_allocate, sandbox);
    CHECK(sandbox->main);
    *(struct sandbox **)lua_getextraspace(sandbox->main) = sandbox;
    /* Not generational: its major collections would hold up a tick for tens of milliseconds. */
    lua_gc(sandbox->main, LUA_GCINC, 0, 0, COLLECTOR_STEP_LOG2_BYTES);
    renew_thread(sandbox);
    return sandbox;
}

void sandbox_free(struct sandbox *sandbox)
{
    if (!sandbox) return;
    lua_close(sandbox->main);
    free(sandbox);
}

void *sandbox_context(lua_State *lua)
{
    return sandbox_of(lua)->options.context;
}

/* It is a coroutine, though it never yields, because an error then leaves the stack to be read. No
 * message handler would see a lack of memory. */
enum verdict sandbox_run(struct sandbox *sandbox, lua_CFunction body, int64_t instructions,
                         size_t bytes)
{
    CHECK(!sandbox->running);
    lua_State *lua = sandbox->thread;
    budget_start(sandbox, instructions, bytes);
    sandbox->reported = false;
    sandbox->prints = 0;

    int results;
    lua_pushcfunction(lua, body);
    sandbox->running = true;
    int status = lua_resume(lua, NULL, 0, &results);
    sandbox->running = false;

    if (status == LUA_OK && !sandbox->budget.stop) {
        bool refused = results > 0 && lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
        lua_settop(lua, 0);
        return refused ? VERDICT_REFUSED : VERDICT_DONE;
    }
    if (status == LUA_ERRMEM) budget_stop(sandbox, STATE_IS_FULL);
    report_failure(lua);
    renew_thread(sandbox);
    return VERDICT_FAILED;
}

static int call_handler(lua_State *lua)
{
    struct sandbox *sandbox = sandbox_of(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox->ref);
    lua_call(lua, sandbox->push ? sandbox->push(lua) : 0, 1);
    if (sandbox->options.returned) sandbox->options.returned(lua);
    return 1;
}

enum verdict sandbox_call(struct sandbox *sandbox, int ref, int (*push)(lua_State *lua),
                          struct random *random)
{
    sandbox->ref = ref;
    sandbox->push = push;
    sandbox->random = random;
    return sandbox_run(sandbox, call_handler, sandbox->options.call_instructions,
                       sandbox->options.call_bytes);
}

uint32_t sandbox_spent(const struct sandbox *sandbox)
{
    return sandbox->options.call_instructions - (uint32_t)MAX(sandbox->budget.instructions, 0);
}

bool sandbox_overran(const struct sandbox *sandbox)
{
    return sandbox->budget.stop != NULL;
}

lua_State *sandbox_workbench(struct sandbox *sandbox)
{
    CHECK(!sandbox->running);
    return sandbox->main;
}

void sandbox_clear_value(struct sandbox *sandbox, int ref)
{
    lua_rawgeti(sandbox->main, LUA_REGISTRYINDEX, ref);
    lua_pushnil(sandbox->main);
    lua_setiuservalue(sandbox->main, -2, 1);
    lua_pop(sandbox->main, 1);
}

void sandbox_unref(struct sandbox *sandbox, int ref)
{
    luaL_unref(sandbox->main, LUA_REGISTRYINDEX, ref);
}

const char *sandbox_error(const struct sandbox *sandbox)
{
    return sandbox->error;
}

size_t sandbox_bytes(const struct sandbox *sandbox)
{
    return sandbox->bytes;
}
