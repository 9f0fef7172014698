/* Values as bytes, for another state.
 *
 * A value is a tag and its payload. That of a table is only a number, given in the order that
 * tables are met, so shared and cyclic ones need nothing more. After the first value come the
 * entries of each table in turn: keys and values, in the order of pairs(), and then TAG_NIL. */
#include "core/base/check.h"
#include "core/script/sandbox/freeze.h"
#include "core/script/sandbox/order.h"

enum tag {
    TAG_NIL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_SMALL,
    TAG_INTEGER,
    TAG_FLOAT,
    TAG_STRING,
    TAG_HANDLE,
    TAG_TABLE
};

enum { STACK_SLOTS = 12, ENTRY_BYTES_MIN = 2 };

struct packer {
    lua_State *lua;
    struct writer *out;
    const char *handle_name;
    int tables; /* On the stack: the tables by number, and the numbers by table. */
    uint32_t table_count;
    size_t entries_left; /* To look at. Those left out take time too. */
    const char *left_out;
};

/* The least of the causes, since lua_next()'s order must not show. */
static bool leave_out(struct packer *packer, const char *what)
{
    if (!packer->left_out || strcmp(what, packer->left_out) < 0) packer->left_out = what;
    return false;
}

static bool admit_value(struct packer *packer, int index)
{
    int type = lua_type(packer->lua, index);
    if (type == LUA_TFUNCTION) return leave_out(packer, "a function");
    if (type == LUA_TUSERDATA && !luaL_testudata(packer->lua, index, packer->handle_name))
        return leave_out(packer, "an object that is no entity");
    return true;
}

static bool admit_key(struct packer *packer, int index)
{
    if (lua_istable(packer->lua, index)) return leave_out(packer, "a table as a key");
    return admit_value(packer, index);
}

static uint32_t number_table(struct packer *packer, int index)
{
    lua_State *lua = packer->lua;
    lua_pushvalue(lua, index);
    lua_rawget(lua, packer->tables);
    uint32_t number = (uint32_t)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    if (number) return number;

    number = ++packer->table_count;
    lua_pushvalue(lua, index);
    lua_rawseti(lua, packer->tables, number);
    lua_pushvalue(lua, index);
    lua_pushinteger(lua, number);
    lua_rawset(lua, packer->tables);
    return number;
}

static void write_number(lua_State *lua, int index, struct writer *out)
{
    lua_Integer integer = lua_tointeger(lua, index);
    lua_Number real = lua_tonumber(lua, index);
    if (!lua_isinteger(lua, index)) {
        write_u8(out, TAG_FLOAT);
        write_bytes(out, &real, sizeof real);
    } else if (integer >= INT32_MIN && integer <= INT32_MAX) {
        write_u8(out, TAG_SMALL);
        write_signed_varint(out, (int32_t)integer);
    } else {
        write_u8(out, TAG_INTEGER);
        write_u64(out, (uint64_t)integer);
    }
}

static void write_value(struct packer *packer, int index)
{
    lua_State *lua = packer->lua;
    struct writer *out = packer->out;
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: write_u8(out, lua_toboolean(lua, index) ? TAG_TRUE : TAG_FALSE); break;
    case LUA_TNUMBER: write_number(lua, index, out); break;
    case LUA_TSTRING:
        write_u8(out, TAG_STRING);
        write_varint(out, (uint32_t)lua_rawlen(lua, index));
        write_bytes(out, lua_tostring(lua, index), lua_rawlen(lua, index));
        break;
    case LUA_TUSERDATA:
        write_u8(out, TAG_HANDLE);
        write_u64(out, *(const uint64_t *)lua_touserdata(lua, index));
        break;
    case LUA_TTABLE:
        write_u8(out, TAG_TABLE);
        write_varint(out, number_table(packer, index));
        break;
    default: write_u8(out, TAG_NIL);
    }
}

/* Pushes a list of each key that can be packed and then its value. Returns how many keys. */
static uint32_t list_entries(struct packer *packer, int contents)
{
    lua_State *lua = packer->lua;
    uint32_t count = 0;
    lua_newtable(lua);
    int list = lua_gettop(lua), key = list + 1, value = list + 2;
    for (lua_pushnil(lua); !packer->out->failed && lua_next(lua, contents); lua_settop(lua, key)) {
        if (packer->entries_left-- == 0) packer->out->failed = true;
        if (!admit_key(packer, key) || !admit_value(packer, value)) continue;
        lua_pushvalue(lua, key);
        lua_rawseti(lua, list, 2 * (lua_Integer)count + 1);
        lua_rawseti(lua, list, 2 * (lua_Integer)count++ + 2);
    }
    lua_settop(lua, list);
    return packer->out->failed ? 0 : count;
}

/* The keys are in a userdata, left on the stack, since an error would leak anything else. */
static const struct sort_key *sort_entries(lua_State *lua, int list, uint32_t count)
{
    struct sort_key *keys = lua_newuserdatauv(lua, count * sizeof *keys, 0);
    for (uint32_t i = 0; i < count; i++) {
        lua_rawgeti(lua, list, 2 * (lua_Integer)i + 1);
        keys[i] = order_key_at(lua, -1);
        keys[i].slot = (2 * i + 1) & SORT_SLOT_MASK;
        lua_pop(lua, 1);
    }
    qsort(keys, count, sizeof *keys, order_compare);
    return keys;
}

static bool has_twin(const struct sort_key *keys, uint32_t count, uint32_t i)
{
    return (i > 0 && order_compare(&keys[i - 1], &keys[i]) == 0) ||
           (i + 1 < count && order_compare(&keys[i], &keys[i + 1]) == 0);
}

static void write_entries(struct packer *packer, uint32_t number)
{
    lua_State *lua = packer->lua;
    int top = lua_gettop(lua), table = top + 1, contents = top + 2, list = top + 3;
    lua_rawgeti(lua, packer->tables, number);
    if (freeze_has_metatable(lua, table)) leave_out(packer, "a metatable");
    sandbox_push_contents(lua, table);
    uint32_t count = list_entries(packer, contents);
    const struct sort_key *keys = sort_entries(lua, list, count);
    for (uint32_t i = 0; i < count; i++) {
        bool admitted = !has_twin(keys, count, i) || leave_out(packer, "two keys with one id");
        for (int half = 0; admitted && half < 2; half++) {
            lua_rawgeti(lua, list, keys[i].slot + half);
            write_value(packer, lua_gettop(lua));
            lua_pop(lua, 1);
        }
    }
    write_u8(packer->out, TAG_NIL);
    lua_settop(lua, top);
}

const char *sandbox_pack(lua_State *lua, int index, const char *handle_name, struct writer *out)
{
    index = lua_absindex(lua, index);
    luaL_checkstack(lua, STACK_SLOTS, NULL);
    lua_newtable(lua);
    struct packer packer = {.lua = lua,
                            .out = out,
                            .handle_name = handle_name,
                            .tables = lua_gettop(lua),
                            .entries_left = out->capacity / ENTRY_BYTES_MIN};
    if (admit_value(&packer, index))
        write_value(&packer, index);
    else
        write_u8(out, TAG_NIL);
    for (uint32_t number = 1; number <= packer.table_count && !out->failed; number++)
        write_entries(&packer, number);
    lua_pop(lua, 1);
    return packer.left_out;
}

static void push_float(lua_State *lua, struct reader *in)
{
    lua_Number real;
    read_bytes(in, &real, sizeof real);
    lua_pushnumber(lua, real);
}

static void push_string(lua_State *lua, struct reader *in)
{
    uint32_t size = read_varint(in, UINT32_MAX);
    const uint8_t *bytes = read_span(in, size);
    lua_pushlstring(lua, (const char *)bytes, bytes ? size : 0);
}

static void push_table(lua_State *lua, int tables, uint32_t number)
{
    if (lua_rawgeti(lua, tables, number) != LUA_TNIL) return;
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, tables, number);
}

/* Returns whether it is other than nil. */
static bool push_value(lua_State *lua, int tables, struct reader *in,
                       const struct handle_kind *handles)
{
    enum tag tag = read_u8(in);
    switch (tag) {
    case TAG_FALSE:
    case TAG_TRUE: lua_pushboolean(lua, tag == TAG_TRUE); break;
    case TAG_SMALL: lua_pushinteger(lua, read_signed_varint(in)); break;
    case TAG_INTEGER: lua_pushinteger(lua, (lua_Integer)read_u64(in)); break;
    case TAG_FLOAT: push_float(lua, in); break;
    case TAG_STRING: push_string(lua, in); break;
    case TAG_HANDLE: handles->push(lua, handles->context, read_u64(in)); break;
    case TAG_TABLE: push_table(lua, tables, read_varint(in, UINT32_MAX)); break;
    default: lua_pushnil(lua);
    }
    return !lua_isnil(lua, -1);
}

void sandbox_unpack(lua_State *lua, struct reader *in, const struct handle_kind *handles)
{
    luaL_checkstack(lua, STACK_SLOTS, NULL);
    lua_newtable(lua);
    int tables = lua_gettop(lua), value = tables + 1, table = tables + 2;
    push_value(lua, tables, in, handles);
    for (lua_Integer number = 1; lua_rawgeti(lua, tables, number) == LUA_TTABLE; number++) {
        while (push_value(lua, tables, in, handles)) {
            push_value(lua, tables, in, handles);
            lua_rawset(lua, table);
        }
        lua_settop(lua, value);
    }
    CHECK(!in->failed);
    lua_settop(lua, value);
    lua_remove(lua, tables);
}
