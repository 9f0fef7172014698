/* Handles, and what any entity can tell or do. */
#include <string.h>

#include "core/creature/creature.h"
#include "core/instance/broadcast.h"
#include "core/script/api.h"

static const char *const kind_names[] = {"player", "creature", "item", NULL};

static void push_new_handle(lua_State *lua, uint64_t id)
{
    *(uint64_t *)lua_newuserdatauv(lua, sizeof id, 1) = id;
    luaL_setmetatable(lua, ENTITY_HANDLE);
}

void api_push_entity(lua_State *lua, struct entity *entity)
{
    if (!entity) {
        lua_pushnil(lua);
    } else if (entity->handle) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, entity->handle);
    } else {
        push_new_handle(lua, entity->id);
        entity->handle = api_reference(lua, -1);
    }
}

static void push_by_id(lua_State *lua, void *context, uint64_t id)
{
    const struct instance *instance = context;
    struct entity *entity = grid_find(&instance->grid, id);
    if (entity)
        api_push_entity(lua, entity);
    else
        push_new_handle(lua, id);
}

struct handle_kind api_handles(struct instance *instance)
{
    return (struct handle_kind){ENTITY_HANDLE, push_by_id, instance};
}

static uint64_t check_id(lua_State *lua, int index)
{
    return api_object(lua, index, ENTITY_HANDLE);
}

struct entity *api_entity(lua_State *lua, int index)
{
    return grid_find(&api_call(lua)->instance->grid, check_id(lua, index));
}

void api_refuse_absent(lua_State *lua)
{
    struct deal *deal = api_deal(lua);
    bool is_remote = api_entity(lua, 1) != NULL;

    /* Such a handler works everywhere but at a border, so its author would be slow to notice. */
    if (is_remote && deal->refusal == RESULT_OK) {
        luaL_where(lua, 1);
        lua_pushliteral(lua,
                        "the batch is refused, since another zone has this entity: send a signal");
        lua_concat(lua, 2);
        scripts_log(api_scripts(lua), LOG_WARNING, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    deal_refuse(deal, is_remote ? RESULT_TOO_FAR : RESULT_NOT_FOUND);
}

/* Defines a property that is nil once the entity has gone. */
#define PROPERTY(name, push)                                                                       \
    static int get_##name(lua_State *lua)                                                          \
    {                                                                                              \
        struct entity *entity = api_entity(lua, 1);                                                \
        if (!entity) return 0;                                                                     \
        (push);                                                                                    \
        return 1;                                                                                  \
    }

static void push_experience(lua_State *lua, struct entity *entity)
{
    const struct player *player = player_of(entity);
    if (entity->kind == ENTITY_CREATURE)
        lua_pushinteger(lua, world_creature_type(api_world(lua), entity->type)->experience);
    else if (entity->kind == ENTITY_PLAYER && !player)
        lua_pushnil(lua);
    else
        lua_pushinteger(lua, player ? (lua_Integer)player->experience : 0);
}

static void push_state(lua_State *lua, struct entity *entity)
{
    api_push_entity(lua, entity);
    if (lua_getiuservalue(lua, -1, 1) == LUA_TTABLE) return;
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setiuservalue(lua, -4, 1);
}

static void push_region(lua_State *lua, const struct entity *entity)
{
    const struct region *region =
        regions_at(&api_call(lua)->instance->map->regions, position_tile(entity->at));
    lua_pushstring(lua, region ? region->label : NULL);
}

static void push_target(lua_State *lua, const struct creature *creature)
{
    api_push_entity(lua,
                    creature ? grid_find(&creature->unit.instance->grid, creature->target) : NULL);
}

PROPERTY(remote, lua_pushboolean(lua, entity->reflected))
PROPERTY(kind, lua_pushstring(lua, kind_names[entity->kind]))
PROPERTY(type, lua_pushstring(lua, entity->type))
PROPERTY(name, lua_pushstring(lua, entity->name))
PROPERTY(x, lua_pushinteger(lua, position_tile(entity->at).x))
PROPERTY(y, lua_pushinteger(lua, position_tile(entity->at).y))
PROPERTY(moving, lua_pushboolean(lua, entity->speed > 0))
PROPERTY(quantity, lua_pushinteger(lua, entity->count))
PROPERTY(health, lua_pushinteger(lua, entity->vitals.health))
PROPERTY(health_max, lua_pushinteger(lua, entity->vitals.health_max))
PROPERTY(level, lua_pushinteger(lua, entity->vitals.level))
PROPERTY(alive, lua_pushboolean(lua, unit_of(entity) && !unit_dead(unit_of(entity))))
PROPERTY(experience, push_experience(lua, entity))
PROPERTY(region, push_region(lua, entity))
PROPERTY(target, push_target(lua, creature_of(entity)))
PROPERTY(state, entity->reflected ? lua_pushnil(lua) : push_state(lua, entity))

static int get_id(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)check_id(lua, 1));
    return 1;
}

static int get_exists(lua_State *lua)
{
    lua_pushboolean(lua, api_entity(lua, 1) != NULL);
    return 1;
}

/* A player who has left and come back has a new handle. */
static int equal(lua_State *lua)
{
    const uint64_t *a = luaL_testudata(lua, 1, ENTITY_HANDLE),
                   *b = luaL_testudata(lua, 2, ENTITY_HANDLE);
    lua_pushboolean(lua, a && b && *a == *b);
    return 1;
}

static int describe(lua_State *lua)
{
    lua_pushfstring(lua, "entity %I", (lua_Integer)check_id(lua, 1));
    return 1;
}

struct search {
    struct scripts *scripts;
    struct position centre;
    int64_t range_units;
    const struct entity *except;
};

static void add_sighted(void *context, struct entity *entity)
{
    const struct search *search = context;
    if (entity != search->except &&
        position_within(entity->at, search->centre, search->range_units))
        *ARRAY_PUSH(&search->scripts->sighted) =
            (struct sighted){position_distance_squared(entity->at, search->centre), entity};
}

static int compare_sighted(const void *first, const void *second)
{
    const struct sighted *a = first, *b = second;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return (a->entity->id > b->entity->id) - (a->entity->id < b->entity->id);
}

/* Charges for every entity that the search must look at, before it does. */
static void charge_search(lua_State *lua, const struct grid *grid, struct rect sectors,
                          unsigned kinds)
{
    size_t cost = 0;
    RECT_EACH (cell, sectors) {
        const struct sector *sector = grid_sector(grid, cell);
        for (int kind = 0; sector && kind < ENTITY_KINDS; kind++)
            if (kinds & KIND_BIT(kind)) cost += sector->counts[kind];
        cost++;
    }
    sandbox_charge(lua, cost * COST_ENTITY);
}

int api_push_near(lua_State *lua, int index, struct position centre, const struct entity *except)
{
    struct scripts *scripts = api_scripts(lua);
    const struct grid *grid = &api_call(lua)->instance->grid;
    lua_Number tiles = luaL_checknumber(lua, index);
    if (!(tiles >= 0 && tiles <= RANGE_TILES_MAX))
        luaL_argerror(lua, index, lua_pushfstring(lua, "a range is from 0 to %d", RANGE_TILES_MAX));
    unsigned kinds = lua_isnoneornil(lua, index + 1)
                         ? KINDS_ALL
                         : KIND_BIT(luaL_checkoption(lua, index + 1, NULL, kind_names));

    struct search search = {scripts, centre, (int64_t)(tiles * TILE_UNITS), except};
    struct rect sectors = rect_sectors(rect_around(position_tile(centre), (int32_t)tiles + 1));
    charge_search(lua, grid, sectors, kinds);
    scripts->sighted.count = 0;
    grid_visit_sectors(grid, sectors, kinds, add_sighted, &search);
    sandbox_charge(lua, (size_t)scripts->sighted.count * COST_RESULT);
    if (scripts->sighted.count > 1)
        qsort(scripts->sighted.items, scripts->sighted.count, sizeof(struct sighted),
              compare_sighted);

    lua_createtable(lua, (int)scripts->sighted.count, 0);
    for (uint32_t i = 0; i < scripts->sighted.count; i++) {
        api_push_entity(lua, scripts->sighted.items[i].entity);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int near(lua_State *lua)
{
    const struct entity *entity = api_entity(lua, 1);
    if (entity) return api_push_near(lua, 2, entity->at, entity);
    lua_newtable(lua);
    return 1;
}

static int distance(lua_State *lua)
{
    const struct entity *a = api_entity(lua, 1), *b = api_entity(lua, 2);
    if (!a || !b) return 0;
    lua_pushnumber(lua, (lua_Number)position_distance(a->at, b->at) / TILE_UNITS);
    return 1;
}

static int sees(lua_State *lua)
{
    const struct entity *a = api_entity(lua, 1), *b = api_entity(lua, 2);
    if (a && b) sandbox_charge(lua, position_distance(a->at, b->at) / TILE_UNITS);
    lua_pushboolean(lua,
                    a && b && terrain_passable(&api_call(lua)->instance->terrain, a->at, b->at));
    return 1;
}

static uint16_t check_field(lua_State *lua, int index)
{
    return (uint16_t)api_integer(lua, index, FIELD_GAME_MIN, FIELD_GAME_MAX);
}

static int set_field(lua_State *lua)
{
    struct entity *entity = api_entity(lua, 1);
    uint16_t number = check_field(lua, 2);
    struct span value = api_bytes(lua, 3, FIELD_BYTES_MAX);
    if (orders_forward(lua, "set_field", 3)) return 0;
    if (entity &&
        !view_set_field(&api_call(lua)->instance->view, entity, number, value.bytes, value.size))
        return luaL_error(lua, "an entity has at most %d fields", ENTITY_FIELDS_MAX);
    return 0;
}

static int get_field(lua_State *lua)
{
    const struct entity *entity = api_entity(lua, 1);
    uint16_t number = check_field(lua, 2);
    for (uint32_t i = 0; entity && i < entity->fields.count; i++) {
        const struct field *field = &entity->fields.items[i];
        if (field->number != number || field->size == 0) continue;
        lua_pushlstring(lua, (const char *)field->bytes, field->size);
        return 1;
    }
    lua_pushnil(lua);
    return 1;
}

static int broadcast(lua_State *lua)
{
    const struct entity *entity = api_entity(lua, 1);
    struct message message = api_game_message(lua, 2);
    if (orders_forward(lua, "broadcast", 3)) return 0;
    uint32_t before = api_recipients(lua);
    if (entity) broadcast_view(api_realm(lua), api_call(lua)->instance, entity->at, &message, NULL);
    api_charge_broadcast(lua, before);
    return 0;
}

static int remove_entity(lua_State *lua)
{
    struct entity *entity = api_entity(lua, 1);
    luaL_argcheck(lua, !entity || entity->kind != ENTITY_PLAYER, 1, "a player cannot be removed");
    if (unit_of(entity) && orders_forward(lua, "remove", 1)) return 0;
    if (creature_of(entity)) {
        creature_remove(api_realm(lua), creature_of(entity));
    } else if (entity && !entity->reflected) {
        const struct ground_item *lying = CONTAINER_OF(entity, struct ground_item, entity);
        deal_item(api_deal(lua), &lying->item, spot_of_entity(entity))->item.count = 0;
    } else {
        api_refuse_absent(lua);
    }
    return 0;
}

void api_define_entity(lua_State *lua)
{
    static const luaL_Reg properties[] = {
        {"id", get_id},
        {"exists", get_exists},
        {"remote", get_remote},
        {"kind", get_kind},
        {"type", get_type},
        {"name", get_name},
        {"x", get_x},
        {"y", get_y},
        {"moving", get_moving},
        {"quantity", get_quantity},
        {"health", get_health},
        {"health_max", get_health_max},
        {"level", get_level},
        {"alive", get_alive},
        {"experience", get_experience},
        {"region", get_region},
        {"target", get_target},
        {"state", get_state},
        {NULL, NULL},
    };
    static const luaL_Reg methods[] = {
        {"near", near},
        {"distance", distance},
        {"sees", sees},
        {"set_field", set_field},
        {"get_field", get_field},
        {"broadcast", broadcast},
        {"signal", orders_signal},
        {"remove", remove_entity},
        {NULL, NULL},
    };
    static const luaL_Reg metamethods[] = {{"__eq", equal}, {"__tostring", describe}, {NULL, NULL}};
    api_define(lua, ENTITY_HANDLE, properties,
               (const luaL_Reg *const[]){methods, api_unit_methods, api_player_methods,
                                         api_band_methods, NULL});
    luaL_setfuncs(lua, metamethods, 0);
    lua_pop(lua, 1);
}
