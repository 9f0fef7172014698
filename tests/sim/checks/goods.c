/* Items and gold are conserved: each commit changes their totals by exactly what it is entitled to.
 * That is a script's gifts and takings, loot, the use of an item, a new character's outfit, decay,
 * the end of a run, or an operator's grant or deletion. For any other commit it is nothing. */
#include "core/directory/copy.h"
#include "tests/sim/checks.h"
#include "tests/sim/checks/decrees.h"
#include "tests/sim/sim.h"

static struct table looted; /* Creatures, by id. */

static void count_row(struct goods *goods, const struct record *record, int64_t sign)
{
    if (record_is_gold(record)) goods_add(goods, NULL, sign * record->variable.value.integer);
    if (record->kind != RECORD_ITEM) return;
    const struct item_type *type = world_item_type(sim.world, record->item.type);
    REQUIRE(type, "the world has no such type: %s", record_describe(record));
    goods_add(goods, type, sign * record->item.count);
}

static bool only_deletes(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->count; i++)
        if (commit->rewrites[i].after.kind) return false;
    return true;
}

/* In a pool, a run may be reset while another server has its copy, if that has given no seat. */
static bool is_in_use(const struct realm *realm, uint64_t run)
{
    const struct copy *copy = table_get(&realm->directory.copies, run);
    if (copy && (!sim.cluster || copy->seats_taken > copy->waiters.count)) return true;
    const struct instance *floor = table_get(&realm->sites.by_id, run);
    for (; floor; floor = floor->next_floor)
        if (floor->players.count > 0 || !list_empty(&floor->deals)) return true;
    return false;
}

static bool is_over(uint64_t run)
{
    SERVER_EACH (server)
        for (uint32_t i = 0; sim_is_live(server) && i < server->shard_count; i++)
            if (is_in_use(sim_realm(server, i), run)) return false;
    return true;
}

/* bands.c, tokens.c and leases.c judge these. */
static bool may_be_deleted(enum record_kind kind)
{
    return kind == RECORD_BAND || kind == RECORD_MEMBER || kind == RECORD_MEMBERSHIP ||
           kind == RECORD_GUILD_NAME || kind == RECORD_TOKEN || kind == RECORD_CLAIM;
}

static void check_sweep(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *record = &commit->rewrites[i].before;
        const struct place *place = record_place(record);
        if (!record->kind || may_be_deleted(record->kind)) continue;
        REQUIRE(place ? place->kind == PLACE_RUN && is_over(place->owner)
                      : record->kind == RECORD_RUN && is_over(record->run.instance),
                "deleted with no cause: %s", record_describe(record));
        if (record->kind == RECORD_ITEM) TALLY(sweeps);
    }
}

static bool is_decay(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *record = &commit->rewrites[i].before;
        if (record->kind != RECORD_ITEM || !place_is_ground(&record->item.place) ||
            record->item.decays_wall_ms == 0 || record->item.decays_wall_ms > sim_wall_ms())
            return false;
    }
    return true;
}

static void take_outfit(struct goods *surplus)
{
    goods_add(surplus, NULL, -(int64_t)sim.world->starting_gold);
    for (uint32_t i = 0; i < sim.world->starting_item_count; i++) {
        const struct starting_item *gift = &sim.world->starting_items[i];
        goods_add(surplus, gift->type, -(int64_t)gift->count);
    }
}

static void take_plan(struct goods *surplus, const struct plan *plan)
{
    bool gains = false, loses = false;
    for (uint32_t i = 0; i < plan->goods.amounts.count; i++) {
        struct amount amount = plan->goods.amounts.items[i];
        goods_add(surplus, amount.type, -amount.count);
        gains |= amount.type && amount.count > 0;
        loses |= amount.type && amount.count < 0;
    }
    if (gains && goods_count(&plan->goods, NULL) < 0) TALLY(purchases);
    if (loses && goods_count(&plan->goods, NULL) > 0) TALLY(sales);
    if (!plan->looted) return;
    REQUIRE(!table_get(&looted, plan->looted), "creature %" PRIu64 " is looted twice",
            plan->looted);
    table_put(&looted, plan->looted, &looted);
    TALLY(loots);
}

static int64_t worth_of(const struct record *record)
{
    bool is_item = record->kind == RECORD_ITEM;
    if (!is_item && record->kind != RECORD_VARIABLE) return 0;
    int64_t count = is_item ? record->item.count : record->variable.value.integer;
    if (record_is_gold(record)) return count;
    for (const struct price *price = sim.playground->prices; price->name; price++)
        if (strcmp(price->name, is_item ? record->item.type : record->variable.name) == 0)
            return count * price->gold;
    return 0;
}

/* This also finds a variable that was written from a stale reading. */
static void check_worth(const struct commit *commit)
{
    int64_t gain = 0;
    for (uint32_t i = 0; i < commit->count; i++)
        gain += worth_of(&commit->rewrites[i].after) - worth_of(&commit->rewrites[i].before);
    REQUIRE(gain == 0, "batch %" PRIu64 " makes %" PRId64 " in worth out of a fair exchange",
            commit->request->batch_id, gain);
}

static void check_deletion(const struct commit *commit, uint64_t character)
{
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *record = rewrite_either(&commit->rewrites[i]);
        const struct place *place = record_place(record);
        REQUIRE(!place || (place->kind == PLACE_CHARACTER && place->owner == character &&
                           !commit->rewrites[i].after.kind),
                "the deletion of character %" PRIu64 " touches %s", character,
                record_describe(record));
    }
}

static void check_totals(const struct commit *commit)
{
    const struct plan *plan = commit->plan;
    const struct decree *decree = decree_of(commit);
    if (decree && decree->type == DECREE_DELETE) {
        check_deletion(commit, decree->character);
        return;
    }
    if (only_deletes(commit) && !plan) {
        check_sweep(commit);
        return;
    }
    if (only_deletes(commit) && plan->upkeep && is_decay(commit)) {
        TALLY(decays);
        return;
    }
    struct goods surplus = {0};
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct rewrite *rewrite = &commit->rewrites[i];
        count_row(&surplus, &rewrite->before, -1);
        count_row(&surplus, &rewrite->after, 1);
        if (rewrite->after.kind == RECORD_CHARACTER && !rewrite->before.kind) take_outfit(&surplus);
    }
    if (decree && decree->type == DECREE_GRANT)
        goods_add(&surplus, world_item_type(sim.world, decree->text), -(int64_t)decree->amount);
    if (plan) take_plan(&surplus, plan);
    if (plan) plan_grant_bounty(commit->server, plan);
    for (uint32_t i = 0; i < surplus.amounts.count; i++) {
        struct amount amount = surplus.amounts.items[i];
        REQUIRE(amount.count == 0, "batch %" PRIu64 " %s %" PRId64 " %s with no cause",
                commit->request->batch_id, amount.count > 0 ? "makes" : "loses",
                amount.count > 0 ? amount.count : -amount.count,
                amount.type ? amount.type->label : "gold");
    }
    free(surplus.amounts.items);
    if (plan && plan->scripted && sim.playground->prices) check_worth(commit);
}

static void free_looted(void)
{
    table_free(&looted);
}

const struct check goods_check = {.durable = check_totals, .free = free_looted};
