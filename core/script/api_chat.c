/* Chat, for scripts: announcing, muting, and what a filter returns. */
#include <string.h>

#include "core/script/api.h"

/* A mute is two reads and a commit, and an announcement goes to every player of every server. */
enum { COST_MUTE = 2000, COST_ANNOUNCEMENT = 5000 };

int api_announce(lua_State *lua)
{
    const char *text = api_text(lua, 1, CHAT_BYTES_MAX);
    luaL_argcheck(lua, text[0] && text_is_line(text), 1, "empty, or with a control character");
    sandbox_charge(lua, COST_ANNOUNCEMENT);
    lua_pushboolean(lua, speech_announce(api_realm(lua), text));
    return 1;
}

int api_mute(lua_State *lua)
{
    const char *name = api_text(lua, 1, CHAT_BYTES_MAX);
    uint32_t seconds = (uint32_t)api_integer(lua, 2, 0, MUTE_SECONDS_MAX);
    sandbox_charge(lua, COST_MUTE);
    lua_pushboolean(lua, mutes_order(api_realm(lua), name, seconds));
    return 1;
}

void api_check_channel(lua_State *lua, const char *label)
{
    struct guess guess = {.given = label};
    for (unsigned channel = 0; channel < CHANNEL_SYSTEM; channel++) {
        if (strcmp(label, channel_name(channel)) == 0) return;
        api_offer(lua, &guess, channel_name(channel));
    }
    luaL_error(lua, "players have no channel '%s'%s", label, guess.hint);
}

void api_take_rewrite(lua_State *lua)
{
    struct call *call = &api_scripts(lua)->call;
    if (!call->line || lua_type(lua, -1) != LUA_TSTRING) return;
    size_t size;
    const char *text = lua_tolstring(lua, -1, &size);
    if (size == 0 || size > CHAT_BYTES_MAX || !text_valid(text, size) || !text_is_line(text))
        luaL_error(lua, "a handler of 'chat' returned a string that is not a line of 1 to %d bytes",
                   CHAT_BYTES_MAX);
    memcpy(call->line, text, size + 1);
}
