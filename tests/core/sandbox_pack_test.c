/* Values on their way from one state to another. */
#include <lauxlib.h>
#include <stdio.h>

#include "core/script/sandbox.h"
#include "tests/support/test.h"

enum { PACKED_BYTES_MAX = 4096, INSTRUCTIONS = 5000000, TOTAL_BYTES = 8 << 20 };

struct side {
    struct sandbox *sandbox;
    int handler, value; /* References. */
};

struct packed {
    uint8_t bytes[PACKED_BYTES_MAX];
    size_t size;
    bool too_large;
    const char *left_out;
};

static int keep(lua_State *lua)
{
    ((struct side *)sandbox_context(lua))->value = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static int on(lua_State *lua)
{
    sandbox_freeze_later(lua, 1);
    ((struct side *)sandbox_context(lua))->handler = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static void push_handle(lua_State *lua, void *kind, uint64_t id)
{
    *(uint64_t *)lua_newuserdatauv(lua, sizeof id, 0) = id;
    luaL_newmetatable(lua, kind);
    lua_setmetatable(lua, -2);
}

static int handle(lua_State *lua)
{
    push_handle(lua, (void *)luaL_optstring(lua, 2, "entity"), (uint64_t)lua_tointeger(lua, 1));
    return 1;
}

static int id(lua_State *lua)
{
    lua_pushinteger(lua, *(lua_Integer *)luaL_checkudata(lua, 1, "entity"));
    return 1;
}

static int install(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"on", on}, {"keep", keep}, {"handle", handle}, {"id", id}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
    return 0;
}

static int push_value(lua_State *lua)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, ((struct side *)sandbox_context(lua))->value);
    return 1;
}

static void side_open(struct side *side, const char *body)
{
    char path[] = "scripts/main.lua", text[1024];
    snprintf(text, sizeof text, "local fixed = {a = {1, 2}} on(function(v) %s end)", body);
    struct source file = {.path = path, .text = text, .size = strlen(text)};
    *side = (struct side){.value = LUA_REFNIL};
    side->sandbox = sandbox_new(&(struct sandbox_options){.call_instructions = INSTRUCTIONS,
                                                          .call_bytes = TOTAL_BYTES,
                                                          .total_bytes = TOTAL_BYTES,
                                                          .context = side});
    assert_true(sandbox_load(side->sandbox, &(struct sources){.files = {&file, 1, 1}}, install));
}

static void side_call(struct side *side)
{
    if (sandbox_call(side->sandbox, side->handler, push_value, NULL) != VERDICT_DONE)
        fail_msg("%s", sandbox_error(side->sandbox));
}

/* Of what the body gives to keep(). */
static struct packed pack(const char *body)
{
    struct side side;
    side_open(&side, body);
    side_call(&side);
    lua_State *lua = sandbox_workbench(side.sandbox);
    int top = lua_gettop(lua);
    push_value(lua);
    struct packed packed = {0};
    struct writer out = {.bytes = packed.bytes, .capacity = sizeof packed.bytes};
    packed.left_out = sandbox_pack(lua, -1, "entity", &out);
    packed.size = out.size;
    packed.too_large = out.failed;
    assert_int_equal(lua_gettop(lua), top + 1);
    sandbox_free(side.sandbox);
    return packed;
}

/* The body has it as `v`. */
static void unpack(const struct packed *packed, const char *body)
{
    struct side side;
    side_open(&side, body);
    lua_State *lua = sandbox_workbench(side.sandbox);
    struct reader in = {.bytes = packed->bytes, .size = packed->size};
    sandbox_unpack(lua, &in, &(struct handle_kind){"entity", push_handle, (char[]){"entity"}});
    assert_int_equal(in.at, packed->size);
    side.value = luaL_ref(lua, LUA_REGISTRYINDEX);
    side_call(&side);
    sandbox_free(side.sandbox);
}

static void assert_arrives(const char *sender, const char *left_out, const char *receiver)
{
    struct packed packed = pack(sender);
    assert_false(packed.too_large);
    assert_string_equal(packed.left_out ? packed.left_out : "", left_out);
    unpack(&packed, receiver);
}

TEST(plain_values_arrive_exactly_as_they_were)
{
    assert_arrives("keep(nil)", "", "assert(v == nil)");
    assert_arrives("keep(false)", "", "assert(v == false)");
    assert_arrives(
        "keep{-1, 1 << 31, math.mininteger, 2.0, 0/0, 'a\\0b', '', handle(7), [false] = true,"
        "  [0.5] = false}",
        "",
        "assert(v[1] == -1 and v[2] == 1 << 31 and v[3] == math.mininteger and #v == 8)"
        "assert(math.type(v[4]) == 'float' and v[5] ~= v[5] and v[6] == 'a\\0b' and v[7] == '')"
        "assert(id(v[8]) == 7 and v[false] == true and v[0.5] == false)");
}

TEST(tables_keep_their_cycles_and_shared_parts_at_any_depth)
{
    assert_arrives("local t, s = {}, {} t.me, t.a, t.b, s.up = t, s, s, t keep(t)", "",
                   "assert(v.me == v and v.a == v.b and v.a.up == v and v.a ~= v)");
    assert_arrives("local t = {'end'} for i = 1, 500 do t = {t} end keep(t)", "",
                   "for i = 1, 500 do v = v[1] end assert(v[1] == 'end')");
}

TEST(a_read_only_table_arrives_as_a_writable_copy)
{
    assert_arrives("keep{fixed}", "", "assert(v[1].a[2] == 2) v[1].a[2] = 3");
}

TEST(what_cannot_travel_is_named_and_the_rest_arrives_without_it)
{
    const char *rest = "assert(next(v) == 'n' and next(v, 'n') == nil and not getmetatable(v))";
    assert_arrives("keep{n = 1, print}", "a function", rest);
    assert_arrives("keep{n = 1, [print] = 1}", "a function", rest);
    assert_arrives("keep{n = 1, [{}] = 1}", "a table as a key", rest);
    assert_arrives("keep{n = 1, handle(1, 'other')}", "an object that is no entity", rest);
    assert_arrives("keep{n = 1, [handle(1)] = 1, [handle(1)] = 2}", "two keys with one id", rest);
    assert_arrives("keep(setmetatable({n = 1}, {__index = error, __pairs = error, __len = error}))",
                   "a metatable", rest);
}

TEST(the_bytes_do_not_depend_on_how_the_table_was_filled)
{
    struct packed up = pack("local t = {} for i = 1, 99 do t['k' .. i] = {i} end keep(t)");
    struct packed down = pack("local t = {} for i = 300, 1, -1 do t['k' .. i] = {i} end "
                              "for i = 100, 300 do t['k' .. i] = nil end keep(t)");
    assert_int_equal(up.size, down.size);
    assert_memory_equal(up.bytes, down.bytes, up.size);
}

TEST(too_much_fails_the_writer_even_if_none_of_it_can_travel)
{
    assert_true(pack("keep{('x'):rep(4096)}").too_large);
    assert_true(pack("local t = {} for i = 1, 9999 do t = {t} end keep(t)").too_large);
    assert_true(pack("local t = {} for i = 1, 9999 do t[i] = print end keep(t)").too_large);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_values_arrive_exactly_as_they_were),
        cmocka_unit_test(tables_keep_their_cycles_and_shared_parts_at_any_depth),
        cmocka_unit_test(a_read_only_table_arrives_as_a_writable_copy),
        cmocka_unit_test(what_cannot_travel_is_named_and_the_rest_arrives_without_it),
        cmocka_unit_test(the_bytes_do_not_depend_on_how_the_table_was_filled),
        cmocka_unit_test(too_much_fails_the_writer_even_if_none_of_it_can_travel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
