#include "tests/sim/plans.h"

#include "core/creature/loot.h"
#include "core/item/handling.h"
#include "core/script/api.h"
#include "tests/sim/sim.h"

TAP(api_define);
TAP(deal_free);
TAP(handling_use);
TAP(loot_draw);
TAP(loot_pay);

static struct table plans[SIM_SERVERS_MAX]; /* By the deal's address. */

static ARRAY(struct bounty) bounties[SIM_SERVERS_MAX]; /* Granted, and not yet paid. */

static struct table *plans_here(void)
{
    return &plans[sim_running()->number];
}

void goods_add(struct goods *goods, const struct item_type *type, int64_t count)
{
    for (uint32_t i = 0; i < goods->amounts.count; i++) {
        int64_t *sum = &goods->amounts.items[i].count;
        if (goods->amounts.items[i].type != type) continue;
        (void)__builtin_add_overflow(*sum, count, sum); /* Such a deal is refused. */
        return;
    }
    *ARRAY_PUSH(&goods->amounts) = (struct amount){type, count};
}

int64_t goods_count(const struct goods *goods, const struct item_type *type)
{
    for (uint32_t i = 0; i < goods->amounts.count; i++)
        if (goods->amounts.items[i].type == type) return goods->amounts.items[i].count;
    return 0;
}

struct plan *plan_of(const struct deal *deal)
{
    struct plan *plan = table_get(plans_here(), (uintptr_t)deal);
    if (plan) return plan;
    table_put(plans_here(), (uintptr_t)deal, plan = NEW(struct plan));
    plan->made_ms = sim_now_ms();
    return plan;
}

struct plan *plan_of_request(const struct store_request *request)
{
    return table_get(plans_here(), (uintptr_t)request->owner);
}

static void plan_free(struct plan *plan)
{
    if (!plan) return;
    free(plan->goods.amounts.items);
    table_free(&plan->removed);
    free(plan);
}

void tap_deal_free(struct deal *deal)
{
    plan_free(table_remove(plans_here(), (uintptr_t)deal));
    real_deal_free(deal);
}

void plans_forget(const struct rig *server)
{
    struct plan *plan;
    TABLE_EACH (plan, &plans[server->number]) plan_free(plan);
    table_free(&plans[server->number]);
    free(bounties[server->number].items);
    memset(&bounties[server->number], 0, sizeof *bounties);
}

static struct plan *plan_of_newest(const struct player *player)
{
    return plan_of(CONTAINER_OF(player->unit.instance->deals.previous, struct deal, link));
}

/* Without a script, using an item spends one. */
enum result tap_handling_use(struct realm *realm, struct player *player,
                             const struct request *request)
{
    const struct item *item = inventory_find(&player->inventory, request->use.item);
    const struct item_type *type = item ? item->type : NULL;
    enum result result = real_handling_use(realm, player, request);
    if (result == RESULT_PENDING && type && !scripts_handle(realm, HOOK_ITEM_USE, type->label))
        goods_add(&plan_of_newest(player)->goods, type, -1);
    return result;
}

/* A full sector leaves items out, and a killer who has gone gets no gold. */
static void check_loot(const struct creature_type *creature, const struct goods *loot,
                       bool had_room)
{
    struct goods least = {0}, most = {0};
    for (uint32_t i = 0; i < creature->loot->entry_count; i++) {
        const struct loot_entry *entry = &creature->loot->entries[i];
        bool certain = had_room && entry->type && entry->chance == CHANCE_ONE;
        goods_add(&least, entry->type, certain ? entry->count.min : 0);
        goods_add(&most, entry->type, entry->count.max);
    }
    for (uint32_t i = 0; i < loot->amounts.count; i++) {
        struct amount amount = loot->amounts.items[i];
        REQUIRE(amount.count >= 0 && amount.count <= goods_count(&most, amount.type),
                "a %s leaves %" PRId64 " %s, which its loot table does not allow", creature->label,
                amount.count, amount.type ? amount.type->label : "gold");
    }
    for (uint32_t i = 0; i < least.amounts.count; i++)
        REQUIRE(goods_count(loot, least.amounts.items[i].type) >= least.amounts.items[i].count,
                "a %s leaves less than its loot table promises", creature->label);
    free(least.amounts.items);
    free(most.amounts.items);
}

void tap_loot_draw(struct realm *realm, struct creature *creature, struct deal *deal)
{
    bool owed = creature->loot_owed;
    uint64_t sectors_full = realm->stats.sectors_full;
    real_loot_draw(realm, creature, deal);
    if (!owed) return;

    struct plan *plan = plan_of(deal);
    plan->looted = creature->unit.entity.id;
    REQUIRE(creature->life != LIFE_LIVING, "creature %" PRIu64 " leaves loot alive", plan->looted);
    for (uint32_t i = 0; i < deal->items.count; i++)
        goods_add(&plan->goods, deal->items.items[i].item.type, deal->items.items[i].item.count);
    for (uint32_t i = 0; i < deal->variables.count; i++) {
        const struct variable_change *purse = &deal->variables.items[i];
        goods_add(&plan->goods, NULL, purse->after.integer - purse->before.integer);
    }
    plan->bounty = deal->bounty;
    goods_add(&plan->goods, NULL, plan->bounty.gold);
    check_loot(creature->type, &plan->goods, realm->stats.sectors_full == sectors_full);
    goods_add(&plan->goods, NULL, -plan->bounty.gold);
    if (creature->npc) return; /* Only its gold waits for the batch. */
    plan_grant_bounty(sim_running(), plan);
    plan->bounty.gold = 0;
}

void plan_grant_bounty(const struct rig *server, const struct plan *plan)
{
    if (plan->bounty.gold > 0) *ARRAY_PUSH(&bounties[server->number]) = plan->bounty;
}

static bool take_bounty(uint64_t player, int64_t gold)
{
    __typeof__(*bounties) *owed = &bounties[sim_running()->number];
    for (uint32_t i = 0; i < owed->count; i++) {
        if (owed->items[i].player != player || owed->items[i].gold != gold) continue;
        owed->items[i] = owed->items[--owed->count];
        return true;
    }
    return false;
}

void tap_loot_pay(struct realm *realm, struct player *killer, int64_t gold)
{
    REQUIRE(take_bounty(killer->unit.entity.id, gold),
            "character %" PRIu64 " is paid %" PRId64 " gold for no kill", killer->unit.entity.id,
            gold);
    int64_t room = AMOUNT_MAX - inventory_gold(&killer->inventory, CONTAINER_BAG);
    uint32_t deals = killer->deals;
    real_loot_pay(realm, killer, gold);
    if (killer->deals == deals) return;
    goods_add(&plan_of_newest(killer)->goods, NULL, MIN(gold, room));
    TALLY(bounties);
}

/* The scripts' methods that make or destroy something, and where each has its arguments. */
enum what { ITEM_BY_TYPE, ITEM_BY_ID, ITEM_ON_GROUND, GOLD, CREATURE };

static struct method {
    const char *name;
    enum what what;
    int sign, count_index;
    lua_CFunction real;
} methods[] = {
    {"give", ITEM_BY_TYPE, 1, 3, NULL},     {"take", ITEM_BY_TYPE, -1, 3, NULL},
    {"drop", ITEM_BY_TYPE, 1, 5, NULL},     {"take_item", ITEM_BY_ID, -1, 3, NULL},
    {"give_gold", GOLD, 1, 2, NULL},        {"take_gold", GOLD, -1, 2, NULL},
    {"remove", ITEM_ON_GROUND, 0, 0, NULL}, {"spawn_persistent", CREATURE, 0, 0, NULL},
};

/* Removing an item twice removes it once. A creature's removal is no part of the deal. */
static void note_removal(struct plan *plan, const struct entity *entity)
{
    if (!entity || entity->kind != ENTITY_ITEM || table_get(&plan->removed, entity->id)) return;
    table_put(&plan->removed, entity->id, plan);
    goods_add(&plan->goods, world_item_type(sim.world, entity->type), -(int64_t)entity->count);
}

/* NULL for gold. */
static const struct item_type *type_named(lua_State *lua, enum what what)
{
    if (what == GOLD) return NULL;
    if (what == ITEM_BY_TYPE) return world_item_type(sim.world, lua_tostring(lua, 2));
    const struct player *player = player_of(api_entity(lua, 1));
    return inventory_find(&player->inventory, (uint64_t)lua_tointeger(lua, 2))->type;
}

/* The real method comes first, and raises unless the arguments are sound. */
static int call_method(lua_State *lua, const struct method *method)
{
    int results = method->real(lua);
    const struct deal *deal = api_scripts(lua)->call.deal;
    if (!deal || deal->refusal != RESULT_OK) return results;
    struct plan *plan = plan_of(deal);
    plan->scripted = true;
    if (method->what == CREATURE)
        plan->creatures++;
    else if (method->what == ITEM_ON_GROUND)
        note_removal(plan, api_entity(lua, 1));
    else
        goods_add(&plan->goods, type_named(lua, method->what),
                  method->sign * luaL_optinteger(lua, method->count_index, 1));
    return results;
}

#define STAND_INS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define X(index)                                                                                   \
    static int stand_in_##index(lua_State *lua)                                                    \
    {                                                                                              \
        return call_method(lua, &methods[index]);                                                  \
    }
STAND_INS(X)
#undef X

static lua_CFunction stand_in_for(const luaL_Reg *method)
{
#define X(index) stand_in_##index,
    static const lua_CFunction stand_ins[] = {STAND_INS(X)};
#undef X
    _Static_assert(COUNT_OF(stand_ins) == COUNT_OF(methods), "one for each");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (strcmp(methods[i].name, method->name) != 0) continue;
        methods[i].real = method->func;
        return stand_ins[i];
    }
    return method->func;
}

void tap_api_define(lua_State *lua, const char *kind, const luaL_Reg *properties,
                    const luaL_Reg *const lists[])
{
    luaL_Reg all[128] = {0};
    size_t count = 0;
    for (; *lists; lists++) {
        for (const luaL_Reg *method = *lists; method->name; method++) {
            CHECK(count + 1 < COUNT_OF(all));
            all[count++] = (luaL_Reg){method->name, stand_in_for(method)};
        }
    }
    real_api_define(lua, kind, properties, (const luaL_Reg *const[]){all, NULL});
}
