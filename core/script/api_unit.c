/* What scripts do to players and creatures alike, and to creatures alone. It all happens at once.
 */
#include "core/combat/casts.h"
#include "core/combat/health.h"
#include "core/creature/mind.h"
#include "core/instance/movement.h"
#include "core/script/api.h"

/* Each is NULL if it has gone. */
static struct unit *check_unit(lua_State *lua, int index)
{
    struct entity *entity = api_entity(lua, index);
    luaL_argcheck(lua, !entity || unit_of(entity), index, "an item, not a player or a creature");
    return unit_of(entity);
}

static struct unit *optional_unit(lua_State *lua, int index)
{
    return lua_isnoneornil(lua, index) ? NULL : check_unit(lua, index);
}

/* And if it is dead, or remote. */
static struct creature *check_creature(lua_State *lua, int index)
{
    struct entity *entity = api_entity(lua, index);
    struct creature *creature = creature_of(entity);
    luaL_argcheck(lua, !entity || entity->kind == ENTITY_CREATURE, index, "not a creature");
    sandbox_charge(lua, COST_CHANGE);
    return creature && creature->life == LIFE_LIVING ? creature : NULL;
}

static int change_health(lua_State *lua, const char *method, int32_t sign)
{
    struct unit *unit = check_unit(lua, 1), *source = optional_unit(lua, 3);
    int32_t amount = (int32_t)api_integer(lua, 2, 0, POINTS_MAX);
    if (orders_forward(lua, method, 3)) return 0;
    uint32_t before = api_recipients(lua);
    if (unit && amount > 0) health_change(api_realm(lua), unit, sign * amount, source, NULL);
    api_charge_broadcast(lua, before);
    return 0;
}

static int damage(lua_State *lua)
{
    return change_health(lua, "damage", -1);
}

static int heal(lua_State *lua)
{
    return change_health(lua, "heal", 1);
}

static int cast(lua_State *lua)
{
    struct unit *caster = check_unit(lua, 1), *other = optional_unit(lua, 3);
    const struct spell *spell = api_spell(lua, 2);
    if (orders_forward(lua, "cast", 3)) return 0;
    uint64_t target = other ? other->entity.id : 0;
    uint32_t before = api_recipients(lua);
    bool gone = !caster || (!other && !lua_isnoneornil(lua, 3));
    enum result result =
        gone ? RESULT_NOT_FOUND : casts_check(api_realm(lua), caster, spell, &target);
    if (result == RESULT_OK) casts_begin(api_realm(lua), caster, spell, target);
    api_charge_broadcast(lua, before);
    lua_pushboolean(lua, result == RESULT_OK);
    lua_pushstring(lua, result_name(result));
    return 2;
}

static int move_to(lua_State *lua)
{
    struct unit *unit = check_unit(lua, 1);
    struct position goal = api_tile(lua, 2, api_call(lua)->instance->map);
    sandbox_charge(lua, COST_CHANGE);
    if (orders_forward(lua, "move_to", 3) || !unit || unit_dead(unit)) return 0;
    goal.z = unit->entity.at.z;
    if (creature_of(&unit->entity))
        mind_go_to(api_realm(lua), creature_of(&unit->entity), goal);
    else
        movement_go_to(api_realm(lua), unit, goal);
    return 0;
}

static int stop(lua_State *lua)
{
    struct unit *unit = check_unit(lua, 1);
    sandbox_charge(lua, COST_CHANGE);
    if (orders_forward(lua, "stop", 1) || !unit || unit_dead(unit)) return 0;
    if (creature_of(&unit->entity))
        mind_go_to(api_realm(lua), creature_of(&unit->entity), unit->entity.at);
    movement_stop(api_realm(lua), unit);
    casts_interrupt(api_realm(lua), unit);
    return 0;
}

static int attack(lua_State *lua)
{
    /* First, or creature.attack(player) would be told "not a creature". */
    struct unit *target = check_unit(lua, 2);
    struct creature *creature = check_creature(lua, 1);
    if (orders_forward(lua, "attack", 2)) return 0;
    lua_pushboolean(lua, creature && target && mind_attack(api_realm(lua), creature, target));
    return 1;
}

static int retreat(lua_State *lua)
{
    struct creature *creature = check_creature(lua, 1);
    if (orders_forward(lua, "retreat", 1)) return 0;
    if (creature) mind_give_up(api_realm(lua), creature);
    return 0;
}

static int place(lua_State *lua)
{
    struct creature *creature = check_creature(lua, 1);
    struct position to = api_tile(lua, 2, api_call(lua)->instance->map);
    if (orders_forward(lua, "place", 3)) return 0;
    lua_pushboolean(lua, creature && mind_place(api_realm(lua), creature, to));
    return 1;
}

const luaL_Reg api_unit_methods[] = {
    {"damage", damage},   {"heal", heal},   {"cast", cast},
    {"move_to", move_to}, {"stop", stop},   {"attack", attack},
    {"retreat", retreat}, {"place", place}, {NULL, NULL},
};
