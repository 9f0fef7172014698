#include "core/script/orders.h"

#include "core/base/check.h"
#include "core/script/api.h"
#include "core/zone/errand.h"

enum { ORDER_ARGUMENTS_MAX = 4, HEADER_BYTES_MAX = 19 + LABEL_BYTES_MAX };

_Static_assert(HEADER_BYTES_MAX + ORDER_VALUE_BYTES_MAX <= ORDER_BYTES_MAX,
               "an order fits an errand");

static bool post(struct realm *realm, struct entity *reflection, struct notice notice,
                 struct span value)
{
    uint8_t bytes[ORDER_BYTES_MAX];
    struct writer out = {.bytes = bytes, .capacity = sizeof bytes};
    write_u8(&out, (uint8_t)notice.hook);
    write_u8(&out, (uint8_t)notice.depth);
    write_u64(&out, notice.second);
    write_bytes(&out, notice.numbers, sizeof notice.numbers);
    write_text(&out, notice.subject);
    write_bytes(&out, value.bytes, value.size);
    CHECK(!out.failed);
    return errand_order(realm, reflection, (struct span){bytes, (uint32_t)out.size});
}

/* Copies the subject and the value. */
static bool enqueue(struct realm *realm, struct instance *instance, struct notice notice,
                    struct span value)
{
    struct order *order = notice.order = memory_new(1, sizeof *order + value.size);
    TEXT_COPY(order->name, notice.subject);
    notice.subject = order->name;
    order->size = value.size;
    memcpy(order->value, value.bytes, value.size);
    return scripts_queue(realm, instance, notice);
}

void scripts_obey(struct realm *realm, struct instance *instance, struct entity *entity,
                  struct span order)
{
    if (!scripts_loaded(realm)) return;
    char subject[LABEL_BYTES_MAX + 1];
    struct reader in = {.bytes = order.bytes, .size = order.size};
    struct notice notice = {.subject = subject, .first = entity->id};
    notice.hook = read_u8(&in);
    notice.depth = read_u8(&in);
    notice.second = read_u64(&in);
    read_bytes(&in, notice.numbers, sizeof notice.numbers);
    read_text(&in, subject, sizeof subject);
    CHECK(!in.failed);
    enqueue(realm, instance, notice, (struct span){in.bytes + in.at, (uint32_t)(in.size - in.at)});
}

void orders_pass_on(struct realm *realm, struct entity *reflection, const struct notice *notice)
{
    const struct order *order = notice->order;
    struct notice passed = *notice;
    passed.depth++;
    post(realm, reflection, passed,
         order ? (struct span){order->value, order->size} : (struct span){0});
}

/* Packs the value on top of the stack, and charges for what becomes of it. */
static struct span pack(lua_State *lua, uint8_t bytes[ORDER_VALUE_BYTES_MAX])
{
    struct writer out = {.bytes = bytes, .capacity = ORDER_VALUE_BYTES_MAX};
    const char *left_out = sandbox_pack(lua, -1, ENTITY_HANDLE, &out);
    sandbox_charge(lua, COST_MESSAGE +
                            (out.failed || left_out ? out.capacity : out.size) * COST_PACKED_BYTE);
    if (out.failed) luaL_error(lua, "a signal has at most %d bytes of data", ORDER_VALUE_BYTES_MAX);
    if (left_out) luaL_error(lua, "a signal cannot carry %s", left_out);
    return (struct span){bytes, (uint32_t)out.size};
}

bool orders_forward(lua_State *lua, const char *method, int count)
{
    CHECK(count - 1 <= ORDER_ARGUMENTS_MAX);
    struct entity *entity = api_entity(lua, 1);
    if (!entity || !entity->reflected) return false;
    lua_settop(lua, count);
    lua_createtable(lua, count - 1, 0);
    for (int i = 2; i <= count; i++) {
        lua_pushvalue(lua, i);
        lua_rawseti(lua, -2, i - 1);
    }
    uint8_t bytes[ORDER_VALUE_BYTES_MAX];
    struct notice notice = {
        .hook = HOOK_ORDER, .depth = api_call(lua)->notice.depth, .subject = method};
    post(api_realm(lua), entity, notice, pack(lua, bytes));
    return true;
}

int orders_signal(lua_State *lua)
{
    struct entity *entity = api_entity(lua, 1);
    const struct call *call = api_call(lua);
    struct notice notice = {.hook = HOOK_SIGNAL,
                            .depth = call->notice.depth + 1,
                            .subject = api_label(lua, 2),
                            .first = entity ? entity->id : 0};
    lua_settop(lua, 3);
    uint8_t bytes[ORDER_VALUE_BYTES_MAX];
    struct span data = pack(lua, bytes);
    if (entity && entity->reflected)
        lua_pushboolean(lua, post(api_realm(lua), entity, notice, data));
    else
        lua_pushboolean(lua, entity && enqueue(api_realm(lua), call->instance, notice, data));
    return 1;
}

void orders_push_value(lua_State *lua)
{
    const struct call *call = api_call(lua);
    const struct order *order = call->notice.order;
    struct handle_kind handles = api_handles(call->instance);
    sandbox_charge(lua, order->size * (size_t)COST_PACKED_BYTE);
    sandbox_unpack(lua, &(struct reader){.bytes = order->value, .size = order->size}, &handles);
}

int orders_call_method(lua_State *lua)
{
    enum { ENTITY = 1, ARGUMENTS };
    lua_getfield(lua, ENTITY, api_call(lua)->notice.subject);
    lua_pushvalue(lua, ENTITY);
    for (int i = 1; i <= ORDER_ARGUMENTS_MAX; i++) lua_rawgeti(lua, ARGUMENTS, i);
    lua_call(lua, 1 + ORDER_ARGUMENTS_MAX, 0);
    return 0;
}
