#include "core/script/sandbox/budget.h"

#include "core/base/check.h"
#include "core/script/sandbox/report.h"

enum {
    HOOK_INSTRUCTIONS = 199,    /* Prime, so that the hook meets every part of a loop in turn. */
    STRING_OVERHEAD_BYTES = 25, /* Lua's header and terminator. */
    SMALL_BLOCK_BYTES = 4096,
    LONG_STRING_BYTES = 1024,
    MANY_VARARGS = 256,
};

#define OUT_OF_INSTRUCTIONS "out of instructions: is there an endless loop?"
#define OUT_OF_MEMORY "out of memory: too much was allocated at one go"
#define STRING_TOO_LONG "out of memory: a string may hold at most 64 KiB"

static void on_count(lua_State *lua, lua_Debug *frame);

static void hook_after(struct sandbox *sandbox, int instructions)
{
    lua_sethook(sandbox->thread, on_count, LUA_MASKCOUNT, instructions);
}

void budget_start(struct sandbox *sandbox, int64_t instructions, size_t bytes)
{
    sandbox->budget = (struct budget){.instructions = instructions, .bytes_max = bytes};
    hook_after(sandbox, HOOK_INSTRUCTIONS);
}

void budget_stop(struct sandbox *sandbox, const char *cause)
{
    if (sandbox->budget.stop) return;
    sandbox->budget.stop = cause;
    sandbox->budget.instructions = -1;
    hook_after(sandbox, 1);
}

/* A state that stays full is seldom collected, or each call would cost a pass over all of it. */
static bool make_room(struct sandbox *sandbox)
{
    size_t total = sandbox->options.total_bytes;
    if (sandbox->shortages < 16 || sandbox->shortages % 256 == 0)
        lua_gc(sandbox->thread, LUA_GCCOLLECT);
    sandbox->shortages = sandbox->bytes <= total - total / 16 ? 0 : sandbox->shortages + 1;
    return sandbox->shortages == 0;
}

bool sandbox_has_room(struct sandbox *sandbox)
{
    return sandbox->bytes <= sandbox->options.total_bytes || make_room(sandbox);
}

void budget_enforce(lua_State *lua)
{
    struct sandbox *sandbox = sandbox_of(lua);
    struct budget *budget = &sandbox->budget;
    if (budget->short_of_memory && !budget->stop) {
        hook_after(sandbox, HOOK_INSTRUCTIONS);
        if (!make_room(sandbox)) budget_stop(sandbox, STATE_IS_FULL);
        budget->short_of_memory = false;
    }
    if (!budget->stop) return;
    report_failure(lua); /* Now, before a pcall unwinds the place. */
    lua_pushnil(lua);
    lua_error(lua);
}

void sandbox_charge(lua_State *lua, size_t instructions)
{
    struct sandbox *sandbox = sandbox_of(lua);
    sandbox->budget.instructions -= (int64_t)MIN(instructions, (size_t)1 << 40);
    if (sandbox->budget.instructions >= 0) return;
    budget_stop(sandbox, OUT_OF_INSTRUCTIONS);
    budget_enforce(lua);
}

void budget_check_string(lua_State *lua, size_t size)
{
    if (size <= SANDBOX_STRING_BYTES_MAX) return;
    budget_stop(sandbox_of(lua), STRING_TOO_LONG);
    budget_enforce(lua);
}

/* How far a comparison of two of the running function's strings could read. In a hook, the stack
 * is that function's registers. */
static size_t comparable_bytes(lua_State *lua)
{
    const void *longest = NULL;
    size_t first = 0, second = 0;
    for (int i = lua_gettop(lua); i > 0; i--) {
        if (lua_type(lua, i) != LUA_TSTRING || lua_topointer(lua, i) == longest) continue;
        size_t size = lua_rawlen(lua, i);
        second = MAX(second, MIN(first, size));
        if (size > first) longest = lua_topointer(lua, i);
        first = MAX(first, size);
    }
    return second;
}

/* Rounded down to a power of two, and 0 if they are few. */
static size_t many_varargs(lua_State *lua, const lua_Debug *frame)
{
    size_t count = 0;
    for (int probe = MANY_VARARGS; lua_getlocal(lua, frame, -probe); probe *= 2) {
        lua_pop(lua, 1);
        count = (size_t)probe;
    }
    return count;
}

/* One instruction can compare long strings or copy all of `...`, so a function that is found with
 * such things in hand pays more for each. */
static void on_count(lua_State *lua, lua_Debug *frame)
{
    budget_enforce(lua);
    size_t price = 1 + comparable_bytes(lua) / LONG_STRING_BYTES * 2 + many_varargs(lua, frame) / 8;
    sandbox_charge(lua, HOOK_INSTRUCTIONS * price);
}

/* A refusal costs a full collection, and a pcall would hide its line. So a block that breaks a
 * budget is granted where that is safe, and the run ends at its next instruction. `type` is that of
 * a new object, or LUA_TNIL for the parts of one. */
static bool admit(struct sandbox *sandbox, size_t type, size_t growth)
{
    struct budget *budget = &sandbox->budget;
    size_t total = sandbox->options.total_bytes, after = sandbox->bytes + growth;
    if (budget->stop) return growth <= SMALL_BLOCK_BYTES;
    if (type == LUA_TSTRING && growth > SANDBOX_STRING_BYTES_MAX + STRING_OVERHEAD_BYTES) {
        budget_stop(sandbox, STRING_TOO_LONG);
        return budget->pcalls > 0 && after <= total;
    }

    /* Even in a full state, a call that makes no object may run: it may be the one that frees. */
    if (after > total && (type != LUA_TNIL || growth > SMALL_BLOCK_BYTES)) {
        if (after - total > total / 4) return false;
        if (!budget->short_of_memory) hook_after(sandbox, 1);
        budget->short_of_memory = true;
    }

    /* A table that all calls share, such as the registry, must not fail the one that doubles it. */
    if (type == LUA_TNIL) budget->largest_bytes = MAX(budget->largest_bytes, growth);
    budget->bytes += growth;
    if (budget->bytes - budget->largest_bytes > budget->bytes_max)
        budget_stop(sandbox, OUT_OF_MEMORY);
    return true;
}

void *budget_allocate(void *context, void *block, size_t old_size, size_t size)
{
    struct sandbox *sandbox = context;
    size_t held = block ? old_size : 0, type = block ? LUA_TNIL : old_size;
    if (size > held && sandbox->running && !admit(sandbox, type, size - held)) return NULL;
    sandbox->bytes += size - held;
    if (size == 0) {
        free(block);
        return NULL;
    }
    block = block ? realloc(block, size) : malloc(size);
    CHECK(block);
    return block;
}
