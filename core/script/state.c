/* What becomes of `entity.state` when the entity leaves its instance, or crosses to another zone.
 * It is packed even for a zone on the same shard, so that the number of cores does not show. */
#include <stdio.h>

#include "core/script/api.h"

/* Scripts may still hold the handle. With its state, that could hold an earlier one, and so on. */
void scripts_forget(struct realm *realm, struct entity *entity)
{
    if (entity->handle) sandbox_clear_value(realm->scripts->sandbox, entity->handle);
    scripts_unref(realm->scripts, &entity->handle);
}

static void complain(struct realm *realm, const struct entity *entity, const char *lost)
{
    char line[SANDBOX_ERROR_BYTES_MAX + 1];
    snprintf(line, sizeof line, "the state of '%s' crosses to another zone without %s",
             entity->type[0] ? entity->type : entity->name, lost);
    realm->stats.script_states_cut++;
    scripts_log(realm->scripts, LOG_ERROR, line);
}

static void pack(struct realm *realm, lua_State *lua, const struct entity *entity,
                 struct buffer *out)
{
    /* Not straight into `out`, which would keep room for the largest state. */
    uint8_t bytes[STATE_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    const char *lost = sandbox_pack(lua, -1, ENTITY_HANDLE, &writer);
    if (writer.failed)
        lost = "anything: it is over 64 KiB";
    else
        buffer_append(out, bytes, writer.size);
    if (lost) complain(realm, entity, lost);
}

void scripts_pack_state(struct realm *realm, struct entity *entity, struct buffer *out)
{
    if (!entity->handle) return;
    lua_State *lua = sandbox_workbench(realm->scripts->sandbox);
    api_push_entity(lua, entity);
    if (lua_getiuservalue(lua, -1, 1) == LUA_TTABLE) pack(realm, lua, entity, out);
    lua_pop(lua, 2);
}

void scripts_unpack_state(struct realm *realm, struct instance *instance, struct entity *entity,
                          struct span packed)
{
    if (packed.size == 0 || !scripts_loaded(realm)) return;
    if (!sandbox_has_room(realm->scripts->sandbox)) {
        complain(realm, entity, "anything: the scripts there hold too much");
        return;
    }
    lua_State *lua = sandbox_workbench(realm->scripts->sandbox);
    struct handle_kind handles = api_handles(instance);
    api_push_entity(lua, entity);
    sandbox_unpack(lua, &(struct reader){.bytes = packed.bytes, .size = packed.size}, &handles);
    lua_setiuservalue(lua, -2, 1);
    lua_pop(lua, 1);
}
