/* Budgets, errors, read-only state and reloading, as docs/lua.md tells them. */
#include "core/script/sandbox.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"
#include "tests/support/test.h"

#define EACH(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MAIN "scripts/main.lua"

enum { INSTRUCTIONS = 200000, CALL_BYTES = 1 << 20, TOTAL_BYTES = 8 << 20 };

static struct game {
    struct sandbox *sandbox;
    struct random random;
    int handler, state; /* References: the last function given to `on`, and its argument. */
    unsigned ticks, prints;
    char printed[SANDBOX_ERROR_BYTES_MAX + 1];
} game;

static void on_print(void *context, const char *line)
{
    assert_ptr_equal(context, &game);
    game.prints++;
    snprintf(game.printed, sizeof game.printed, "%s", line);
}

static int on(lua_State *lua)
{
    sandbox_freeze_later(lua, 1);
    game.handler = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static int tick(lua_State *lua)
{
    ((struct game *)sandbox_context(lua))->ticks++;
    sandbox_charge(lua, (size_t)luaL_optinteger(lua, 1, 0));
    return 0;
}

static int handle(lua_State *lua)
{
    *(uint64_t *)lua_newuserdatauv(lua, sizeof(uint64_t), 0) = (uint64_t)lua_tointeger(lua, 1);
    luaL_setmetatable(lua, "entity");
    return 1;
}

/* Reads a list as the game's C does. */
static int sum(lua_State *lua)
{
    lua_Integer total = 0;
    for (lua_Integer i = luaL_len(lua, 1); i > 0; i--, lua_pop(lua, 1)) {
        lua_geti(lua, 1, i);
        total += lua_tointeger(lua, -1);
    }
    sandbox_push_contents(lua, 1);
    lua_Integer keys = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) keys++;
    lua_pushinteger(lua, total);
    lua_pushinteger(lua, keys);
    return 2;
}

static int install(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"on", on}, {"tick", tick}, {"handle", handle}, {"sum", sum}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
    if (luaL_newmetatable(lua, "entity")) {
        lua_pushboolean(lua, false);
        lua_setfield(lua, -2, "__metatable");
        lua_newtable(lua);
        game.state = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    return 0;
}

static int push_state(lua_State *lua)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, game.state);
    return 1;
}

static int set_up(void **state __attribute__((unused)))
{
    struct sandbox_options options = {INSTRUCTIONS, CALL_BYTES, TOTAL_BYTES, &game, on_print, NULL};
    game = (struct game){.sandbox = sandbox_new(&options)};
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    sandbox_free(game.sandbox);
    return 0;
}

/* Paths and texts by turns. */
static bool load_files(const char *const *files)
{
    struct sources sources = {0};
    for (; *files; files += 2)
        *ARRAY_PUSH(&sources.files) =
            (struct source){strdup(files[0]), strdup(files[1]), strlen(files[1])};
    bool loaded = sandbox_load(game.sandbox, &sources, install);
    sources_free(&sources);
    return loaded;
}

static void load(const char *text)
{
    if (!load_files(EACH(MAIN, text))) fail_msg("%s\n%s", text, sandbox_error(game.sandbox));
}

static enum verdict call(void)
{
    return sandbox_call(game.sandbox, game.handler, push_state, &game.random);
}

/* The body starts on the line where `top` ends. */
static void load_handler(const char *top, const char *body)
{
    char text[4096];
    snprintf(text, sizeof text, "%s on(function(state) %s end)", top, body);
    load(text);
}

static void assert_call_is_done(void)
{
    if (call() != VERDICT_DONE) fail_msg("%s", sandbox_error(game.sandbox));
}

static void assert_runs(const char *top, const char *body)
{
    load_handler(top, body);
    assert_call_is_done();
}

static void assert_error_starts(const char *start)
{
    const char *error = sandbox_error(game.sandbox);
    if (strncmp(error, start, strlen(start)) != 0) fail_msg("'%s', not '%s'", error, start);
}

static void assert_each_fails(const char *top, const char *start, const char *const *bodies)
{
    for (; *bodies; bodies++) {
        load_handler(top, *bodies);
        if (call() != VERDICT_FAILED) fail_msg("did not fail: %s", *bodies);
        if (strncmp(sandbox_error(game.sandbox), start, strlen(start)) != 0)
            fail_msg("%s\n%s", *bodies, sandbox_error(game.sandbox));
    }
}

static void assert_load_fails(const char *text, const char *start)
{
    if (load_files(EACH(MAIN, text))) fail_msg("loaded: %s", text);
    assert_error_starts(start);
}

TEST(only_false_refuses)
{
    load_handler("", "return false");
    assert_int_equal(call(), VERDICT_REFUSED);
    assert_runs("", "return nil");
    assert_runs("", "return 0, false");
    assert_runs("", "");
}

TEST(a_call_gets_its_instructions_and_no_more)
{
    load_handler("", "while true do tick(996) end");
    for (unsigned calls = 1; calls <= 3; calls++) {
        assert_int_equal(call(), VERDICT_FAILED);
        assert_in_range(game.ticks, calls * 199, calls * 202);
    }
}

TEST(no_loop_escapes_by_catching_errors)
{
    assert_each_fails(
        "local function spin() while true do end end", MAIN ":1: out of instructions",
        EACH("spin()", "while true do pcall(spin) end", "pcall(pcall, spin) tick()",
             "return pcall(spin)", "xpcall(spin, spin) tick()", "xpcall(error, spin) tick()",
             "xpcall(spin, tick)", "local _ <close> = setmetatable({}, {__close = spin})",
             "pcall(function() local _ <close> = setmetatable({}, {__close = spin}) spin() end)",
             "pcall(table.sort, {1, 2}, spin) tick()", "pcall(string.gsub, 'a', 'a', spin) tick()",
             "pcall(tostring, setmetatable({}, {__tostring = spin})) tick()",
             "local function f() return f() end f()",
             "local function f() pcall(f) pcall(f) end f()"));
    assert_int_equal(game.ticks, 0);
}

TEST(no_library_function_loops_for_free)
{
    assert_each_fails(
        "local liar = {__len = function() return 1 << 50 end, __index = rawlen} "
        "local long, list, set = ('a'):rep(60000), {}, {} "
        "for i = 1, 5000 do list[i], set['k' .. i] = i, i end",
        MAIN ":1: out of instructions",
        EACH("long:find('.-.-.-.-b')", "long:match('a*a*b')", "long:gsub('a*b', '')",
             "long:gmatch('a*b')()", "long:find(('a'):rep(30000) .. 'b', 1, true)",
             "long:find('%bab')", "long:find('[' .. ('b'):rep(9000) .. ']')",
             "string.rep('', 1 << 60)", "table.move({}, 1, 1 << 60, 2)",
             "table.unpack({}, 1, 900000)", "table.unpack({}, math.mininteger, math.maxinteger)",
             "table.insert(setmetatable({}, liar), 1, 0)",
             "table.remove(setmetatable({}, liar), 1)", "table.concat(setmetatable({}, liar))",
             "table.sort(setmetatable({}, liar))", "for _ in next, set do end",
             "local n = ('1'):rep(60000) for i = 1, 99 do math.abs(n) end",
             "for i = 1, 99 do pairs(list) end", "for i = 1, 99 do utf8.len(long) end",
             "for i = 1, 99 do tonumber(long) end", "for i = 1, 99 do long:byte(1, 9000) end",
             "for i = 1, 99 do pcall(function() return long + 1 end) end",
             "local a, b = long .. 'a', long .. 'b' for i = 1, 9000 do local _ = a < b end",
             "(function(...) for i = 1, 9000 do select('#', ...) end end)(table.unpack(list))"));
}

TEST(no_allocation_escapes_the_memory_budget)
{
    assert_each_fails(
        "local long = ('a'):rep(60000)", MAIN ":1: out of memory",
        EACH("local t = {} while true do t = {t, t, t, t} end",
             "for i = 1, 99 do pcall(string.upper, long) end tick()",
             "local s = 'a' while true do s = s .. s end", "pcall(string.rep, 'a', 1 << 40) tick()",
             "pcall(string.rep, '', 1 << 62, 'ab') tick()",
             "pcall(function() return long .. long end) tick()",
             "pcall(string.pack, 'c2000000000', '') tick()", "string.format('%s%s', long, long)",
             "long:gsub('.+', '%0%0%0')", "table.concat({1, 2, 3}, long)",
             "local function f() return 1 + f() end f()"));
    assert_int_equal(game.ticks, 0);
    assert_runs("", "assert(#('a'):rep(65536) == 65536)");
}

TEST(the_garbage_of_failed_calls_starves_no_later_call)
{
    load_handler("", "local t = {} for i = 1, 99 do t[i] = ('a'):rep(60000) end");
    int greedy = game.handler;
    load_handler("", "local t = {} for i = 1, 8 do t[i] = ('a'):rep(60000) end");
    for (int i = 0; i < 40; i++) {
        assert_int_equal(sandbox_call(game.sandbox, greedy, push_state, NULL), VERDICT_FAILED);
        assert_call_is_done();
    }
}

TEST(a_full_state_fails_calls_until_something_is_freed)
{
    load_handler("", "for i = #state, 1, -1 do state[i] = nil end");
    int clear = game.handler;
    load_handler("", "state[#state + 1] = ('a'):rep(60000)");
    unsigned done = 0;
    for (int i = 0; i < 145; i++) done += call() == VERDICT_DONE;
    assert_in_range(done, 130, 140);
    assert_error_starts(MAIN ":1: out of memory: the scripts together");
    assert_in_range(sandbox_bytes(game.sandbox), TOTAL_BYTES / 2, TOTAL_BYTES * 5 / 4);

    assert_int_equal(sandbox_call(game.sandbox, clear, push_state, NULL), VERDICT_DONE);
    assert_call_is_done();
}

TEST(a_call_is_not_blamed_for_doubling_a_table_that_many_filled)
{
    load_handler("", "for i = 1, 1000 do state[#state + 1] = i end");
    for (int i = 0; i < 140; i++) assert_call_is_done();
}

TEST(a_steady_call_allocates_nothing)
{
    assert_runs("local step = {1}", "state.n = (state.n or 0) + step[1] + math.random(3)");
    size_t bytes = sandbox_bytes(game.sandbox);
    for (int i = 0; i < 100; i++) {
        assert_call_is_done();
        assert_int_equal(sandbox_bytes(game.sandbox), bytes);
    }
}

TEST(an_error_names_the_innermost_line)
{
    assert_each_fails("\n\n", MAIN ":4: ",
                      EACH("\nerror('x')\n", "\nerror('x', 0)\n", "\nerror({})\n", "\nerror()\n",
                           "\nlocal _ = nil + 1\n", "\nstring.rep()\n", "\nassert(false)\n",
                           "pcall(function()\nwhile true do end\nend)",
                           "pcall(function()\nstring.rep('a', 1e6)\nend)",
                           "local s = ('a'):rep(40000)\nlocal t = s .. s\ntick()",
                           "table.sort({1, 2}, function()\nerror(7)\nend)",
                           "local function f() error('x', 2) end\nf()\n"));
    assert_each_fails("", MAIN ":1: boom", EACH("error('boom')", "error('boom', 0)"));
    assert_each_fails("", MAIN ":1: error with a table", EACH("error({})"));
    assert_each_fails("", MAIN ":1: other.lua:9: x", EACH("error('other.lua:9: x', 0)"));
    assert_each_fails("", MAIN ":1: undefined global 'helth'", EACH("return helth"));
}

TEST(an_error_keeps_the_whole_of_a_long_path)
{
    const char *path = "scripts/quests/the_northern_marches/chapter_three/the_lost_caravan.lua";
    const char *const *texts = EACH("\nerror('x')", "\nx = = 1", "\nwhile true do end");
    for (; *texts; texts++) {
        assert_false(load_files(EACH(path, *texts)));
        assert_error_starts(path);
        assert_memory_equal(sandbox_error(game.sandbox) + strlen(path), ":2: ", 4);
        assert_null(strstr(sandbox_error(game.sandbox), "..."));
    }
}

TEST(an_error_is_one_printable_line_whatever_its_bytes)
{
    assert_each_fails("", MAIN ":1: é a?b?[?c?d", EACH("error('é\\na\\0b\\27[\\xffc\\u{2028}d')"));
    assert_each_fails("", MAIN ":1: ééé", EACH("error(('é'):rep(999))"));
    const char *error = sandbox_error(game.sandbox);
    assert_in_range(strlen(error), SANDBOX_ERROR_BYTES_MAX - 1, SANDBOX_ERROR_BYTES_MAX);
    assert_string_equal(error + strlen(error) - strlen("é..."), "é...");
}

TEST(pcall_and_xpcall_catch_ordinary_errors)
{
    assert_runs("", "local ok, a, b = pcall(math.modf, 1.5) assert(ok and a == 1 and b == 0.5) "
                    "local e = {} ok, a = pcall(error, e) assert(not ok and a == e) "
                    "ok, a = xpcall(error, function(m) return m .. '!' end, 'x', 0) "
                    "assert(not ok and a == 'x!') "
                    "assert(select('#', xpcall(table.unpack, error, {1, 2, 3})) == 4)");
}

TEST(whatever_loading_leaves_is_read_only)
{
    assert_each_fails(
        "count, deep = 0, {a = {b = {1, 2}}, [{}] = 1} local list, key = {2, 1}, {} "
        "local keyed, object = {[key] = 1}, setmetatable({}, {__index = {inner = {}}}) "
        "local function hidden() return list end",
        MAIN ":1: cannot set ",
        EACH("count = 1", "fresh = 1", "_G.count = nil", "deep.a.b[1] = 0", "list[3] = 0",
             "hidden()[1] = 0", "key.x = 1", "object.inner.x = 1", "getmetatable(object).x = 1",
             "rawset(list, 1, 0)", "setmetatable(list, {})", "table.insert(list, 0)",
             "table.remove(list)", "table.sort(list)", "table.move({1}, 1, 1, 1, list)",
             "string.rep = nil", "math.pi = 3", "select(2, pairs(list))[1] = 0"));
    assert_non_null(strstr(sandbox_error(game.sandbox), "entity.state"));
    assert_runs("", "assert(getmetatable('') == false) state.list = {} state.list[1] = 1");
}

TEST(a_function_that_assigns_to_a_file_local_does_not_load)
{
    assert_load_fails("local a, count = 0, 0\non(function()\nlocal _ = a\ncount = count + 1\nend)",
                      MAIN ":4: cannot assign to 'count'");
    assert_load_fails("local n\nfunction f() local s, x = 'text', 1.5\n"
                      "return function() x = 2 return function()\nn = s end end end",
                      MAIN ":4: cannot assign to 'n'");
    assert_load_fails("local function counter() local n = 0\nreturn function() n = n + 1 end end\n"
                      "t = {[counter()] = true}",
                      MAIN ":2: cannot assign to 'n'");

    char text[512] = "local n function f()", *end = text + strlen(text);
    memset(end, '\n', 300);
    memcpy(end + 300, "tick()\nn = 1 end", sizeof "tick()\nn = 1 end");
    assert_load_fails(text, MAIN ":302: cannot assign to 'n'");
}

TEST(locals_of_a_call_or_of_loading_alone_may_be_assigned)
{
    assert_runs("local total = 0 local function add(n) total = total + n end add(2) add(3)",
                "local n = total local function bump() n = n + 1 end bump() assert(n == 6)");
}

TEST(an_iterator_from_loading_cannot_keep_state)
{
    assert_each_fails("local word, key = ('a b'):gmatch('%a'), pairs({1, 2})",
                      MAIN ":1: an iterator", EACH("word()", "key()"));
}

TEST(read_only_tables_read_as_any_other)
{
    assert_runs("local list = {10, 20, 30, name = 'x'}",
                "assert(#list == 3 and rawlen(list) == 3 and rawget(list, 'name') == 'x') "
                "assert(list.other == nil and getmetatable(list) == nil) "
                "assert(table.concat(list, ',') == '10,20,30' and next(list, 3) == 'name') "
                "assert(select('#', table.unpack(list)) == 3 and table.move(list, 1, 3, 1, {})[3]) "
                "local n = 0 for _, v in ipairs(list) do n = n + v end "
                "for _ in pairs(list) do n = n + 1 end assert(n == 64) "
                "local total, keys = sum(list) assert(total == 60 and keys == 4)");
}

TEST(classes_work_once_read_only)
{
    assert_runs(
        "local Base = {} Base.__index = Base function Base:twice() return 2 * self.n end "
        "local Sub = setmetatable({}, Base) Sub.__index = Sub "
        "function Sub.new(n) return setmetatable({n = n}, Sub) end "
        "function Sub.__add(a, b) return Sub.new(a.n + b.n) end "
        "function Sub.__len() return 7 end function Sub:__tostring() return 'n' .. self.n end "
        "local old = Sub.new(1) local echo = setmetatable({a = 1}, {__index = function(t) "
        "return t end}) function string.shout(s) return s:upper() end",
        "local new = old + Sub.new(2) new.n = new.n + 1 "
        "assert(new:twice() == 8 and old:twice() == 2 and #old == 7 and #new == 7) "
        "assert(getmetatable(new) == Sub and getmetatable(old) == Sub) "
        "assert(('%s %s'):format(old, new) == 'n1 n4' and echo.a == 1 and echo.b == echo) "
        "assert(getmetatable(setmetatable(new, nil)) == nil and ('a'):shout() == 'A')");
}

TEST(a_chain_of_index_tables_is_kept_short_read_only_or_not)
{
    const char *top = "local function extend(t, links) "
                      "for _ = 1, links do t = setmetatable({}, {__index = t}) end return t end "
                      "local base = extend({n = 1}, 30) local loop = {} loop.__index = loop "
                      "setmetatable(loop, loop)";
    assert_runs(top, "assert(extend(base, 2).n == 1 and extend({n = 2}, 32).n == 2)");
    assert_each_fails(top, MAIN ":1: a chain of __index may have at most 32 tables",
                      EACH("extend(base, 3)", "extend({}, 33)", "setmetatable({}, loop)"));
}

TEST(keys_come_in_a_fixed_order)
{
    assert_runs("", "local keys = {math.mininteger, -1, 1, 2, 10, -2.5, -0.5, 0.5, '', 'B', 'a', "
                    "'ab', false, true, handle(2), handle(256), handle(-1)} local t, i = {}, 0 "
                    "for n = #keys, 1, -1 do t[keys[n]] = n end "
                    "for k, v in next, t do i = i + 1 assert(k == keys[i] and v == i) end "
                    "for k, v in pairs(t) do i = i + 1 assert(v == i - #keys) t[k] = nil end "
                    "assert(i == 2 * #keys and next(t) == nil) "
                    "t = {1, 2, 3} for k in pairs(t) do t[2], i = nil, k assert(k ~= 2) end "
                    "assert(i == 3)");
    assert_each_fails("", MAIN ":1: cannot iterate",
                      EACH("pairs({[{}] = 1})", "next({[print] = 1})",
                           "pairs({[handle(1)] = 1, [handle(1)] = 2})"));
}

TEST(sorting_keeps_equal_elements_in_order)
{
    assert_runs("", "local t = {} for i = 1, 300 do t[i] = math.random(5) * 1000 + i end "
                    "table.sort(t, function(a, b) return a // 1000 < b // 1000 end) "
                    "for i = 2, 300 do assert(t[i - 1] < t[i]) end");
}

TEST(random_numbers_come_from_the_calls_generator)
{
    char first[sizeof game.printed];
    assert_runs("", "print(math.random(), math.random(1000), math.random(0))");
    memcpy(first, game.printed, sizeof first);
    assert_call_is_done();
    assert_string_not_equal(game.printed, first);
    game.random = (struct random){0};
    assert_call_is_done();
    assert_string_equal(game.printed, first);

    assert_runs("", "local seen = {} for i = 1, 99 do seen[math.random(-1, 1)] = 1 end "
                    "assert(seen[-1] and seen[0] and seen[1] and select(2, sum(seen)) == 3) "
                    "math.random(math.mininteger, math.maxinteger)");
    assert_load_fails("math.random()", MAIN ":1: math.random");
}

TEST(nothing_shows_addresses_or_the_outside_world)
{
    assert_runs("", "for name in ('os io debug package load dofile loadfile coroutine warn "
                    "collectgarbage'):gmatch('%a+') do assert(not rawget(_G, name)) end "
                    "assert(not math.randomseed and not string.dump) "
                    "print({}, print, handle(1), ('%d%% %5s'):format(1, {}), tostring(state))");
    assert_string_equal(game.printed, MAIN ":1: table function entity 1% table table");
    assert_each_fails("", MAIN ":1: invalid conversion", EACH("string.format('%-9p', {})"));
    assert_each_fails("", MAIN ":1: a metatable may not",
                      EACH("setmetatable({}, {__gc = print})", "setmetatable({}, {__mode = 'k'})"));
    assert_load_fails("\x1bLua", MAIN ":1: attempt to load a binary chunk");
}

TEST(each_call_may_print_only_so_much)
{
    assert_runs("", "for i = 1, 99 do print(i) end");
    assert_int_equal(game.prints, 17);
    assert_non_null(strstr(game.printed, "dropped"));
    assert_call_is_done();
    assert_int_equal(game.prints, 34);
}

TEST(require_runs_a_file_once_and_early)
{
    const char *user = "assert(require('lib.b').n == 1) on(function() require('lib.b').n = 2 end)";
    assert_true(
        load_files(EACH("scripts/a.lua", user, "scripts/lib/b.lua", "tick() return {n = 1}")));
    assert_int_equal(game.ticks, 1);
    assert_int_equal(call(), VERDICT_FAILED);
    assert_error_starts("scripts/a.lua:1: cannot set 'n'");

    assert_load_fails("require 'x.y'", MAIN ":1: there is no file scripts/x/y.lua");
    assert_false(load_files(EACH("scripts/a.lua", "require 'b'", "scripts/b.lua", "require 'a'")));
    assert_error_starts("scripts/b.lua:1: scripts/a.lua is still loading");
    assert_false(
        load_files(EACH("scripts/a.lua", "pcall(require, 'b')", "scripts/b.lua", "\nerror('x')")));
    assert_error_starts("scripts/b.lua:2: x");
}

TEST(a_reload_has_new_globals_and_old_functions_keep_theirs)
{
    assert_runs("version, gone = 1, 1", "state.n = (state.n or 0) + version + gone");
    int old = game.handler;
    load_handler("version = 2", "assert(state.n == 4 and not rawget(_G, 'gone'))");
    assert_int_equal(sandbox_call(game.sandbox, old, push_state, NULL), VERDICT_DONE);
    assert_call_is_done();
}

TEST(a_failed_load_leaves_everything_as_it_was)
{
    assert_runs("function string.one() return 1 end n = 1", "assert(('a'):one() == n)");
    size_t bytes = sandbox_bytes(game.sandbox);
    assert_load_fails("string.one, n = nil, 2 error('x')", MAIN ":1: x");
    assert_load_fails("t = {} while true do t = {t} end", MAIN ":1: out of memory");
    assert_call_is_done();
    assert_in_range(sandbox_bytes(game.sandbox), 0, bytes + 4096);
}

TEST(a_load_is_freed_with_its_last_reference)
{
    load_handler("big = ('a'):rep(60000)", "return big");
    size_t bytes = sandbox_bytes(game.sandbox);
    for (int i = 0; i < 5; i++) {
        sandbox_unref(game.sandbox, game.handler);
        load_handler("big = ('a'):rep(60000)", "return big");
    }
    assert_in_range(sandbox_bytes(game.sandbox), 60000, bytes + 4096);
}

#define GAME_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(only_false_refuses),
        GAME_TEST(a_call_gets_its_instructions_and_no_more),
        GAME_TEST(no_loop_escapes_by_catching_errors),
        GAME_TEST(no_library_function_loops_for_free),
        GAME_TEST(no_allocation_escapes_the_memory_budget),
        GAME_TEST(the_garbage_of_failed_calls_starves_no_later_call),
        GAME_TEST(a_full_state_fails_calls_until_something_is_freed),
        GAME_TEST(a_call_is_not_blamed_for_doubling_a_table_that_many_filled),
        GAME_TEST(a_steady_call_allocates_nothing),
        GAME_TEST(an_error_names_the_innermost_line),
        GAME_TEST(an_error_keeps_the_whole_of_a_long_path),
        GAME_TEST(an_error_is_one_printable_line_whatever_its_bytes),
        GAME_TEST(pcall_and_xpcall_catch_ordinary_errors),
        GAME_TEST(whatever_loading_leaves_is_read_only),
        GAME_TEST(a_function_that_assigns_to_a_file_local_does_not_load),
        GAME_TEST(locals_of_a_call_or_of_loading_alone_may_be_assigned),
        GAME_TEST(an_iterator_from_loading_cannot_keep_state),
        GAME_TEST(read_only_tables_read_as_any_other),
        GAME_TEST(classes_work_once_read_only),
        GAME_TEST(a_chain_of_index_tables_is_kept_short_read_only_or_not),
        GAME_TEST(keys_come_in_a_fixed_order),
        GAME_TEST(sorting_keeps_equal_elements_in_order),
        GAME_TEST(random_numbers_come_from_the_calls_generator),
        GAME_TEST(nothing_shows_addresses_or_the_outside_world),
        GAME_TEST(each_call_may_print_only_so_much),
        GAME_TEST(require_runs_a_file_once_and_early),
        GAME_TEST(a_reload_has_new_globals_and_old_functions_keep_theirs),
        GAME_TEST(a_failed_load_leaves_everything_as_it_was),
        GAME_TEST(a_load_is_freed_with_its_last_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
