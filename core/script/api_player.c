/* What scripts do to players. Items, gold, variables, experience and teleports join the handler's
 * deal. */
#include "core/combat/health.h"
#include "core/item/handling.h"
#include "core/script/api.h"

struct player *api_player(lua_State *lua)
{
    struct entity *entity = api_entity(lua, 1);
    luaL_argcheck(lua, !entity || entity->kind == ENTITY_PLAYER, 1, "not a player");
    return player_of(entity);
}

/* Makes it a party. If it is not here, the deal cannot be what the handler meant. */
static bool join_deal(lua_State *lua, struct player *player)
{
    if (player)
        deal_party(api_deal(lua), player);
    else
        api_refuse_absent(lua);
    return player != NULL;
}

/* Each stack that is carried is sought among those that the deal has changed. */
static struct deal *search_bag(lua_State *lua, const struct player *player)
{
    struct deal *deal = api_deal(lua);
    sandbox_charge(lua, (size_t)player->inventory.items.count * (1 + deal->items.count / 16) +
                            deal->items.count);
    return deal;
}

static int give(lua_State *lua)
{
    struct player *player = api_player(lua);
    struct item model = {.type = api_item_type(lua, 2), .count = api_count(lua, 3)};
    struct span data = api_bytes(lua, 4, ITEM_EXTRA_BYTES_MAX);
    model.extra = (uint8_t *)data.bytes;
    model.extra_size = (uint16_t)data.size;
    if (join_deal(lua, player)) deal_give(search_bag(lua, player), player, &model);
    return 0;
}

static int take(lua_State *lua)
{
    struct player *player = api_player(lua);
    const struct item_type *type = api_item_type(lua, 2);
    uint32_t count = api_count(lua, 3);
    if (join_deal(lua, player))
        deal_take(search_bag(lua, player), player, type, count, api_call(lua)->item);
    return 0;
}

static int take_item(lua_State *lua)
{
    struct player *player = api_player(lua);
    uint64_t id = (uint64_t)luaL_checkinteger(lua, 2);
    uint32_t count = api_count(lua, 3);
    if (!join_deal(lua, player)) return 0;

    struct deal *deal = search_bag(lua, player);
    const struct item *item = inventory_find(&player->inventory, id);
    if (!item || item->container != CONTAINER_BAG) {
        deal_refuse(deal, RESULT_NOT_FOUND);
        return 0;
    }
    struct item *stack = &deal_item(deal, item, spot_in(player, CONTAINER_BAG))->item;
    if (stack->count < count)
        deal_refuse(deal, RESULT_NOT_ENOUGH);
    else
        stack->count -= count;
    return 0;
}

static int count(lua_State *lua)
{
    struct player *player = api_player(lua);
    const struct item_type *type = api_item_type(lua, 2);
    lua_pushinteger(lua,
                    player ? (lua_Integer)deal_count(search_bag(lua, player), player, type) : 0);
    return 1;
}

static void push_item(lua_State *lua, const struct item *item)
{
    lua_createtable(lua, 0, 5);
    lua_pushinteger(lua, (lua_Integer)item->id);
    lua_setfield(lua, -2, "id");
    lua_pushstring(lua, item->type->label);
    lua_setfield(lua, -2, "type");
    lua_pushinteger(lua, item->count);
    lua_setfield(lua, -2, "count");
    lua_pushstring(lua, container_name(item->container));
    lua_setfield(lua, -2, "container");
    lua_pushlstring(lua, (const char *)item->extra, item->extra_size);
    lua_setfield(lua, -2, "data");
}

static int items(lua_State *lua)
{
    const struct player *player = api_player(lua);
    lua_newtable(lua);
    for (uint32_t i = 0; player && i < player->inventory.items.count; i++) {
        sandbox_charge(lua, COST_CHANGE);
        push_item(lua, &player->inventory.items.items[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

/* With a `sign` of 0 there is no amount to read. Returns what the purse would hold. */
static int64_t add_gold(lua_State *lua, int64_t sign)
{
    struct player *player = api_player(lua);
    int64_t amount = sign ? sign * api_integer(lua, 2, 0, AMOUNT_MAX) : 0;
    return join_deal(lua, player) ? deal_add_gold(api_deal(lua), player, CONTAINER_BAG, amount) : 0;
}

static int gold(lua_State *lua)
{
    lua_pushinteger(lua, add_gold(lua, 0));
    return 1;
}

static int give_gold(lua_State *lua)
{
    add_gold(lua, 1);
    return 0;
}

static int take_gold(lua_State *lua)
{
    add_gold(lua, -1);
    return 0;
}

static int get(lua_State *lua)
{
    struct player *player = api_player(lua);
    if (join_deal(lua, player)) return api_get_variable(lua, &player->inventory.variables);
    lua_pushnil(lua);
    return 1;
}

static int set(lua_State *lua)
{
    struct player *player = api_player(lua);
    return join_deal(lua, player) ? api_set_variable(lua, &player->inventory.variables) : 0;
}

static int give_experience(lua_State *lua)
{
    struct player *player = api_player(lua);
    int64_t amount = api_integer(lua, 2, 0, AMOUNT_MAX);
    if (join_deal(lua, player)) deal_add_experience(api_deal(lua), player, amount);
    return 0;
}

static int teleport(lua_State *lua)
{
    struct player *player = api_player(lua);
    const struct map *map = api_map(lua, 2);
    struct position at = lua_isnoneornil(lua, 3) ? map_spawn(map, &api_call(lua)->instance->random)
                                                 : api_open_tile(lua, 3, map);
    if (join_deal(lua, player))
        deal_party(api_deal(lua), player)->destination =
            (struct whereabouts){map, at, player->unit.entity.heading};
    return 0;
}

static int revive(lua_State *lua)
{
    struct player *player = api_player(lua);
    uint32_t health =
        lua_isnoneornil(lua, 2) ? POINTS_MAX : (uint32_t)api_integer(lua, 2, 1, POINTS_MAX);
    if (orders_forward(lua, "revive", 2) || !player || !unit_dead(&player->unit)) return 0;
    struct instance *instance = player->unit.instance;
    health_set(&player->unit, health);
    scripts_notify(api_realm(lua), instance, HOOK_PLAYER_REVIVE, instance->map->label,
                   &player->unit.entity, NULL);
    return 0;
}

static int send_to_player(lua_State *lua, const struct player *player,
                          const struct message *message)
{
    sandbox_charge(lua, COST_MESSAGE);
    if (player) player_send(api_realm(lua), player, message);
    return 0;
}

static int tell(lua_State *lua)
{
    const struct player *player = api_player(lua);
    struct message message = {.type = MESSAGE_NOTICE};
    TEXT_COPY(message.notice, api_text(lua, 2, DESCRIPTION_BYTES_MAX));
    return orders_forward(lua, "tell", 2) ? 0 : send_to_player(lua, player, &message);
}

static int send(lua_State *lua)
{
    const struct player *player = api_player(lua);
    struct message message = api_game_message(lua, 2);
    return orders_forward(lua, "send", 3) ? 0 : send_to_player(lua, player, &message);
}

static int open_bank(lua_State *lua)
{
    struct player *player = api_player(lua);
    if (orders_forward(lua, "open_bank", 1)) return 0;
    sandbox_charge(lua, COST_MESSAGE);
    if (player && !unit_dead(&player->unit)) bank_open(api_realm(lua), player);
    return 0;
}

/* Leaves its text and its function, or nil, on the stack. */
static void push_choice(lua_State *lua, int choices, int number)
{
    bool sound =
        lua_geti(lua, choices, number) == LUA_TTABLE && lua_geti(lua, -1, 1) == LUA_TSTRING;
    if (sound) {
        size_t size;
        const char *text = lua_tolstring(lua, -1, &size);
        int type = lua_geti(lua, -2, 2);
        sound = size <= TITLE_BYTES_MAX && text_valid(text, size) &&
                (type == LUA_TFUNCTION || type == LUA_TNIL);
    }
    if (!sound)
        luaL_error(lua,
                   "choice %d is not {text} or {text, function}, with at most %d bytes of UTF-8",
                   number, TITLE_BYTES_MAX);
    lua_remove(lua, -3);
}

static int menu(lua_State *lua)
{
    enum { TEXT = 2, CHOICES = 3 };
    struct player *player = api_player(lua);
    struct message message = {.type = MESSAGE_MENU};
    TEXT_COPY(message.menu.text, api_text(lua, TEXT, DESCRIPTION_BYTES_MAX));
    luaL_checktype(lua, CHOICES, LUA_TTABLE);
    lua_Integer total = luaL_len(lua, CHOICES);
    if (total < 1 || total > MENU_CHOICES_MAX)
        return luaL_error(lua, "a menu has 1 to %d choices", MENU_CHOICES_MAX);
    lua_settop(lua, CHOICES);
    luaL_checkstack(lua, 2 * MENU_CHOICES_MAX + LUA_MINSTACK, NULL);
    for (int i = 1; i <= total; i++) push_choice(lua, CHOICES, i);
    sandbox_charge(lua, (size_t)(total + 1) * COST_MESSAGE);

    struct realm *realm = api_realm(lua);
    if (!player) return 0;
    scripts_close_menu(realm, player);
    struct menu *shown = player->menu = NEW(struct menu);
    *shown = (struct menu){
        .id = ++player->menus, .count = (uint8_t)total, .speaker = api_call(lua)->notice.speaker};
    for (int i = 0; i < total; i++)
        if (lua_isfunction(lua, CHOICES + 2 * i + 2))
            shown->functions[i] = api_reference(lua, CHOICES + 2 * i + 2);

    message.menu.id = shown->id;
    message.menu.speaker = shown->speaker;
    message.menu.choice_count = shown->count;
    player_send(realm, player, &message);
    for (int i = 0; i < total; i++) {
        message = (struct message){.type = MESSAGE_CHOICE};
        TEXT_COPY(message.choice, lua_tostring(lua, CHOICES + 2 * i + 1));
        player_send(realm, player, &message);
    }
    return 0;
}

const luaL_Reg api_player_methods[] = {
    {"give", give},
    {"take", take},
    {"take_item", take_item},
    {"count", count},
    {"items", items},
    {"gold", gold},
    {"give_gold", give_gold},
    {"take_gold", take_gold},
    {"get", get},
    {"set", set},
    {"give_experience", give_experience},
    {"teleport", teleport},
    {"revive", revive},
    {"tell", tell},
    {"send", send},
    {"open_bank", open_bank},
    {"menu", menu},
    {NULL, NULL},
};
