#include "core/script/sandbox/library.h"

#include <lualib.h>
#include <string.h>

#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/freeze.h"
#include "core/script/sandbox/report.h"

enum { CALL_PRINTS_MAX = 16, LOAD_PRINTS_MAX = 256, PRINT_INSTRUCTIONS = 100 };

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* As luaL_tolstring(), but with no addresses. */
static const char *library_text(lua_State *lua, int index, size_t *size)
{
    index = lua_absindex(lua, index);
    if (lua_type(lua, index) < LUA_TTABLE && !lua_islightuserdata(lua, index))
        return luaL_tolstring(lua, index, size);
    if (luaL_callmeta(lua, index, "__tostring")) {
        if (!lua_isstring(lua, -1)) luaL_error(lua, "'__tostring' must return a string");
        return lua_tolstring(lua, -1, size);
    }
    int name = luaL_getmetafield(lua, index, "__name");
    if (name != LUA_TSTRING) {
        if (name != LUA_TNIL) lua_pop(lua, 1);
        lua_pushstring(lua, luaL_typename(lua, index));
    }
    return lua_tolstring(lua, -1, size);
}

static int to_string(lua_State *lua)
{
    luaL_checkany(lua, 1);
    library_text(lua, 1, NULL);
    return 1;
}

static int print(lua_State *lua)
{
    struct sandbox *sandbox = sandbox_of(lua);
    char text[SANDBOX_ERROR_BYTES_MAX + 1], line[sizeof text];
    size_t size = 0;
    int count = lua_gettop(lua);
    sandbox_charge(lua, PRINT_INSTRUCTIONS);
    for (int i = 1; i <= count && size < sizeof text; i++) {
        size_t piece_size;
        const char *piece = library_text(lua, i, &piece_size);
        if (i > 1) text[size++] = ' ';
        piece_size = MIN(piece_size, sizeof text - size);
        memcpy(text + size, piece, piece_size);
        size += piece_size;
        lua_pop(lua, 1);
    }

    static const char dropped[] = "too many lines: the rest are dropped";
    uint32_t most = sandbox_loading(lua) ? LOAD_PRINTS_MAX : CALL_PRINTS_MAX;
    if (sandbox->prints > most || !sandbox->options.print) return 0;
    if (sandbox->prints++ < most)
        report_here(lua, text, size, line);
    else
        report_here(lua, dropped, strlen(dropped), line);
    sandbox->options.print(sandbox->options.context, line);
    return 0;
}

/* The function is above `base`, which is its message handler if it is not 0. */
static int call_protected(lua_State *lua, int base)
{
    struct sandbox *sandbox = sandbox_of(lua);
    const char *file = sandbox->file;
    sandbox->budget.pcalls++;
    int status = lua_pcall(lua, lua_gettop(lua) - base - 1, LUA_MULTRET, base);
    sandbox->budget.pcalls--;

    if (status == LUA_ERRMEM) budget_stop(sandbox, STATE_IS_FULL);
    if (sandbox->file != file) {
        report_failure(lua);
        budget_stop(sandbox, "a required file failed");
    }
    luaL_checkstack(lua, 2, NULL);
    sandbox_charge(lua, status == LUA_OK ? 1 : 20);
    lua_pushboolean(lua, status == LUA_OK);
    lua_insert(lua, base + 1);
    return lua_gettop(lua) - base;
}

static int pcall(lua_State *lua)
{
    luaL_checkany(lua, 1);
    return call_protected(lua, 0);
}

/* An error from the hook reaches this with hooks off, when nothing could end a loop. */
static int handle_message(lua_State *lua)
{
    if (sandbox_of(lua)->budget.stop) return 1;
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    return 1;
}

static int xpcall(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, handle_message, 1);
    lua_copy(lua, 1, 2);
    lua_replace(lua, 1);
    return call_protected(lua, 1);
}

static int draw(lua_State *lua)
{
    struct random *random = sandbox_of(lua)->random;
    int count = lua_gettop(lua);
    if (sandbox_loading(lua) || !random)
        return luaL_error(lua, "math.random works only in a handler, not while loading");
    if (count > 2) return luaL_error(lua, "wrong number of arguments");

    uint64_t bits = random_next(random);
    if (count == 0) {
        lua_pushnumber(lua, (double)(bits >> 11) * 0x1p-53);
        return 1;
    }
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, count);
    if (count == 2 || high != 0) {
        luaL_argcheck(lua, low <= high, count, "interval is empty");
        __uint128_t span = (__uint128_t)((uint64_t)high - (uint64_t)low) + 1;
        bits = (uint64_t)low + (uint64_t)(bits * span >> 64);
    }
    lua_pushinteger(lua, (lua_Integer)bits);
    return 1;
}

/* The next four wrap the stock function that is their upvalue. It runs in their frame, so that its
 * errors have the right name and line. What it allocates is already counted. */
static int pay_for_results(lua_State *lua)
{
    int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    sandbox_charge(lua, (size_t)results);
    return results;
}

static int pay_for_arguments(lua_State *lua)
{
    size_t count = (size_t)lua_gettop(lua), bytes = 0;
    for (int i = 1; i <= (int)count; i++)
        if (lua_type(lua, i) == LUA_TSTRING) bytes += lua_rawlen(lua, i);
    sandbox_charge(lua, count + bytes / (BYTES_PER_INSTRUCTION / 4));
    return pay_for_results(lua);
}

static int repeat(lua_State *lua)
{
    size_t size, gap = 0;
    luaL_checklstring(lua, 1, &size);
    lua_Integer count = luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &gap);
    if (count > 0) {
        size_t few = MIN((size_t)count, SANDBOX_STRING_BYTES_MAX + 2);
        budget_check_string(lua, few * (size + gap) - gap);
        sandbox_charge(lua, (size_t)count / 4);
    }
    return pay_for_results(lua);
}

static int format(lua_State *lua)
{
    size_t size;
    const char *at = luaL_checklstring(lua, 1, &size), *end = at + size;
    int count = lua_gettop(lua);
    for (int argument = 1; at < end && (at = memchr(at, '%', (size_t)(end - at))); at++) {
        if (*++at == '%') continue;
        if (++argument > count) break;
        sandbox_charge(lua, 10);
        at += strspn(at, "-+ #.0123456789");
        if (*at == 'p') return luaL_error(lua, "invalid conversion '%%p' to 'format'");
        if (*at == 's') {
            library_text(lua, argument, NULL);
            lua_replace(lua, argument);
        }
    }
    return pay_for_arguments(lua);
}

/* Copies functions to the table on top of the stack from the one at `from`, within `wrapper` if
 * there is one. Only what is named gets through, whatever else this build of Lua has. */
static void adopt(lua_State *lua, int from, lua_CFunction wrapper, const char *const *names)
{
    for (; *names; names++) {
        lua_getfield(lua, from, *names);
        if (wrapper) lua_pushcclosure(lua, wrapper, 1);
        lua_setfield(lua, -2, *names);
    }
}

/* Pushes a stock library, whose index it returns, and then a new table that is the global `name`.
 */
static int begin_library(lua_State *lua, int globals, const char *name, lua_CFunction open)
{
    lua_settop(lua, globals);
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, globals, name);
    return globals + 1;
}

static void open_string(lua_State *lua, int globals)
{
    int stock = begin_library(lua, globals, "string", luaopen_string);
    adopt(lua, stock, NULL, NAMES("len", "sub"));
    adopt(lua, stock, pay_for_results, NAMES("byte"));
    adopt(lua, stock, pay_for_arguments,
          NAMES("char", "lower", "upper", "reverse", "pack", "packsize", "unpack"));
    adopt(lua, stock, repeat, NAMES("rep"));
    adopt(lua, stock, format, NAMES("format"));
    library_open_patterns(lua);

    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    adopt(lua, lua_gettop(lua), pay_for_arguments,
          NAMES("__add", "__sub", "__mul", "__div", "__mod", "__pow", "__unm", "__idiv"));
    lua_pushvalue(lua, stock + 1);
    sandbox_freeze_later(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
}

static void open_libraries(lua_State *lua, int globals)
{
    open_string(lua, globals);

    int stock = begin_library(lua, globals, "table", luaopen_table);
    adopt(lua, stock, NULL, NAMES("pack"));
    library_open_tables(lua);

    stock = begin_library(lua, globals, "utf8", luaopen_utf8);
    adopt(lua, stock, NULL, NAMES("charpattern", "codes"));
    adopt(lua, stock, pay_for_results, NAMES("codepoint"));
    adopt(lua, stock, pay_for_arguments, NAMES("char", "len", "offset"));

    stock = begin_library(lua, globals, "math", luaopen_math);
    adopt(lua, stock, NULL, NAMES("huge", "maxinteger", "mininteger", "pi", "max", "min", "type"));
    adopt(lua, stock, pay_for_arguments, /* They convert strings. */
          NAMES("abs", "acos", "asin", "atan", "ceil", "cos", "deg", "exp", "floor", "fmod", "log",
                "modf", "rad", "sin", "sqrt", "tan", "tointeger", "ult"));
    lua_pushcfunction(lua, draw);
    lua_setfield(lua, -2, "random");
    lua_settop(lua, globals);
}

static int refuse_undefined(lua_State *lua)
{
    return luaL_error(lua, "undefined global '%s'", library_text(lua, 2, NULL));
}

void library_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"pcall", pcall},        {"xpcall", xpcall}, {"print", print},
        {"tostring", to_string}, {NULL, NULL},
    };
    lua_pushcfunction(lua, luaopen_base);
    lua_call(lua, 0, 1);
    int stock = lua_gettop(lua);
    lua_newtable(lua);
    adopt(lua, stock, NULL,
          NAMES("_VERSION", "assert", "error", "ipairs", "rawequal", "select", "type"));
    adopt(lua, stock, pay_for_arguments, NAMES("tonumber"));
    lua_remove(lua, stock);

    luaL_setfuncs(lua, functions, 0);
    freeze_open(lua);
    library_open_order(lua);
    open_libraries(lua, lua_gettop(lua));
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");

    lua_createtable(lua, 0, 1);
    lua_pushcfunction(lua, refuse_undefined);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}
