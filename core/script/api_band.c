/* What scripts may ask of a player's party and guild. */
#include "core/band/band.h"
#include "core/script/api.h"
#include "core/session/flow.h"

/* NULL if the player has gone, is remote, or is in no such band. */
static const struct tie *check_tie(lua_State *lua, enum band_kind kind)
{
    const struct player *player = api_player(lua);
    const struct tie *tie = player ? tie_of(session_of_player(player), kind) : NULL;
    return tie && tie->band.id ? tie : NULL;
}

static void push_described(lua_State *lua, uint64_t id, const char *name, enum rank rank)
{
    sandbox_charge(lua, COST_CHANGE);
    lua_createtable(lua, 0, 4);
    lua_pushinteger(lua, (lua_Integer)id);
    lua_setfield(lua, -2, "id");
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "name");
    lua_pushstring(lua, rank_name(rank));
    lua_setfield(lua, -2, "rank");
}

static int push_band(lua_State *lua, enum band_kind kind)
{
    const struct tie *tie = check_tie(lua, kind);
    lua_pushnil(lua);
    if (!tie) return 1;
    push_described(lua, tie->band.id, tie->band.name, tie->rank);
    lua_pushinteger(lua, (lua_Integer)tie->band.leader);
    lua_setfield(lua, -2, "leader");
    return 1;
}

static int push_members(lua_State *lua, enum band_kind kind)
{
    const struct tie *tie = check_tie(lua, kind);
    const struct roster *roster = tie && tie->copy ? &tie->copy->roster : NULL;
    lua_newtable(lua);
    for (uint32_t i = 0; roster && i < roster->members.count; i++) {
        const struct member *member = &roster->members.items[i];
        uint64_t id = member->row.character;
        push_described(lua, id, member->row.name, roster_rank(roster, id));
        lua_pushboolean(lua, member->online || id == tie->session->character.id);
        lua_setfield(lua, -2, "online");
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int party(lua_State *lua)
{
    return push_band(lua, BAND_PARTY);
}

static int guild(lua_State *lua)
{
    return push_band(lua, BAND_GUILD);
}

static int party_members(lua_State *lua)
{
    return push_members(lua, BAND_PARTY);
}

static int guild_members(lua_State *lua)
{
    return push_members(lua, BAND_GUILD);
}

const luaL_Reg api_band_methods[] = {
    {"party", party},
    {"guild", guild},
    {"party_members", party_members},
    {"guild_members", guild_members},
    {NULL, NULL},
};
