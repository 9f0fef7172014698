#include "core/item/deal.h"

#include "core/combat/health.h"
#include "core/creature/loot.h"
#include "core/creature/npc.h"
#include "core/state.h"
#include "core/zone/booking.h"

_Static_assert(2 * DEAL_ITEMS_MAX + DEAL_VARIABLES_MAX + 2 * DEAL_NPCS_MAX <= STORE_BATCH_OPS_MAX,
               "a deal fits one batch");

/* An NPC's row that leaves another zone's sector needs no booking: see creature/npc.h. */
static void grow_sector(struct deal *deal, struct sector *sector, int32_t rows)
{
    bool is_own = instance_owns(deal->instance, sector->cell);
    plot_array *plots = is_own ? &deal->plots : &deal->abroad;
    if (!is_own && rows < 0) return;
    for (uint32_t i = 0; i < plots->count; i++) {
        if (plots->items[i].sector != sector) continue;
        plots->items[i].growth += rows;
        return;
    }
    *ARRAY_PUSH(plots) = (struct plot){sector, rows};
}

static void grow(struct deal *deal, struct spot spot, int32_t rows)
{
    if (spot.holder) deal_party(deal, spot.holder)->growth[spot.container] += rows;
    if (spot.sector) grow_sector(deal, spot.sector, rows);
}

/* Finds everyone and every sector that the deal touches. */
static void survey(struct realm *realm, struct deal *deal)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < deal->items.count; i++) {
        struct item_change change = deal->items.items[i];
        if (change.item.count == 0) change.to = (struct spot){0};
        if (change.item.count == 0 && change.item.version == VERSION_ABSENT) {
            item_free(&change.item);
            continue;
        }
        grow(deal, change.from, -1);
        grow(deal, change.to, 1);
        deal->items.items[kept++] = change;
    }
    deal->items.count = kept;

    for (uint32_t i = 0; i < deal->npcs.count; i++) {
        const struct npc_change *change = &deal->npcs.items[i];
        if (change->version != VERSION_ABSENT)
            grow_sector(deal,
                        ground_open(realm, deal->instance, position_sector(change->before.at)), -1);
        if (!change->gone)
            grow_sector(deal, ground_open(realm, deal->instance, position_sector(change->after.at)),
                        1);
    }
}

/* Whether anything comes of its success, besides what it stores. */
static bool has_consequences(const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->parties.count; i++)
        if (deal->parties.items[i].destination.map) return true;
    return deal->actor || deal->sequel.function;
}

/* A deal that only read a write under way must still wait for it, and fail with it. */
static bool needs_store(const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->variables.count; i++) {
        const struct variable_change *change = &deal->variables.items[i];
        if (variable_written(change) || (variable_in_doubt(change) && has_consequences(deal)))
            return true;
    }
    return deal->items.count + deal->npcs.count > 0;
}

static bool is_too_many(struct realm *realm, struct deal *deal)
{
    if (deal->upkeep) return false;
    bool too_many = realm->stats.deals >= realm->settings->deals_per_core;
    for (uint32_t i = 0; i < deal->parties.count; i++) {
        struct player *player = deal->parties.items[i].player;
        too_many |= player->deals >= PLAYER_DEALS_MAX || !player_may_linger(player);
    }
    realm->stats.deals_busy += too_many;
    return too_many;
}

static bool containers_have_room(struct realm *realm, const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->parties.count; i++) {
        const struct party *party = &deal->parties.items[i];
        for (int each = 0; each < CONTAINERS; each++)
            if (party->growth[each] > 0 &&
                !inventory_has_room(&party->player->inventory, realm->world, (enum container)each,
                                    (uint32_t)party->growth[each])) {
                realm->stats.containers_full++;
                return false;
            }
    }
    return true;
}

static bool entities_have_room(struct realm *realm, const struct deal *deal)
{
    int32_t growth = 0;
    for (uint32_t i = 0; i < deal->plots.count; i++) {
        struct plot plot = deal->plots.items[i];
        if (plot.growth > 0 && !sector_has_room(realm, plot.sector, (uint32_t)plot.growth))
            return false;
        growth += plot.growth;
    }
    return growth <= 0 || instance_has_room(realm, deal->instance, (uint32_t)growth);
}

/* The checks that must wait until every sector is ready. */
static enum result check_last(struct realm *realm, const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->plots.count; i++) {
        struct plot plot = deal->plots.items[i];
        if (plot.growth <= 0 || (deal->upkeep ? ground_has_room_for_loot : ground_has_room)(
                                    realm, plot.sector, (uint32_t)plot.growth))
            continue;
        realm->stats.sectors_full++;
        return RESULT_FULL;
    }
    if (!deal->upkeep && !entities_have_room(realm, deal)) return RESULT_FULL;
    for (uint32_t i = 0; i < deal->variables.count; i++) {
        const struct variable_change *change = &deal->variables.items[i];
        if (!value_equal(variables_get(change->variables, change->name), &change->before))
            return RESULT_BUSY;
        if (change->before.kind == VALUE_NONE && variable_written(change) &&
            change->variables->all.count >= VARIABLES_MAX) {
            realm->stats.variables_full++;
            return RESULT_FULL;
        }
    }
    return RESULT_OK;
}

static struct item *original(const struct deal *deal, const struct item_change *change)
{
    if (change->from.holder)
        return inventory_find(&change->from.holder->inventory, change->item.id);
    return change->from.sector ? &ground_find(deal->instance, change->item.id)->item : NULL;
}

/* With a `sign` of 1 holds the items and their slots, and with -1 lets go. */
static void hold_items(const struct deal *deal, int32_t sign)
{
    for (uint32_t i = 0; i < deal->items.count; i++) {
        struct item *item = original(deal, &deal->items.items[i]);
        if (item) item->held = sign > 0;
    }
    for (uint32_t i = 0; i < deal->parties.count; i++) {
        const struct party *party = &deal->parties.items[i];
        party->player->deals += (uint32_t)sign;
        for (int each = 0; each < CONTAINERS; each++)
            party->player->inventory.incoming[each] +=
                (uint32_t)(sign * MAX(party->growth[each], 0));
    }
}

static void hold(struct realm *realm, struct deal *deal)
{
    struct instance *instance = deal->instance;
    hold_items(deal, 1);
    for (uint32_t i = 0; i < deal->parties.count; i++) player_pin(deal->parties.items[i].player);
    for (uint32_t i = 0; i < deal->plots.count; i++) ground_hold(deal->plots.items[i].sector);
    for (uint32_t i = 0; i < deal->abroad.count; i++) ground_hold(deal->abroad.items[i].sector);
    if (instance->players.count == 0 && !instance->zone) {
        CHECK(instance->keeper);
        deal->keeper = instance->keeper;
        player_pin(deal->keeper);
    }
    list_append(&instance->deals, &deal->link);
    realm->stats.deals++;
}

static void grant(struct realm *realm, const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->parties.count; i++) {
        const struct party *party = &deal->parties.items[i];
        party->player->rewards += party->experience;
        if (party->experience > 0) health_add_experience(realm, party->player, party->experience);
        if (party->destination.map) player_teleport(realm, party->player, party->destination);
    }
    loot_send(realm, deal->instance, deal->bounty);
}

static void finish(struct realm *realm, struct deal *deal, enum result result)
{
    struct instance *instance = deal->instance;
    list_remove(&deal->link);
    realm->stats.deals--;
    hold_items(deal, -1);
    for (uint32_t i = 0; i < deal->booked; i++)
        booking_check_out(realm, deal, deal->abroad.items[i], result == RESULT_OK);
    if (result == RESULT_OK) {
        deal_apply(realm, deal);
        grant(realm, deal);
    }

    instance->keeper = deal->keeper;
    if (deal->done) deal->done(realm, deal, result);
    instance_settle(realm, instance);
    if (deal->actor) player_answer(realm, deal->actor, deal->sequence, result);
    instance->keeper = NULL;

    for (uint32_t i = 0; i < deal->plots.count; i++)
        ground_release(realm, deal->plots.items[i].sector);
    for (uint32_t i = 0; i < deal->abroad.count; i++)
        ground_release(realm, deal->abroad.items[i].sector);
    for (uint32_t i = 0; i < deal->parties.count; i++)
        player_unpin(realm, deal->parties.items[i].player);
    if (deal->keeper) player_unpin(realm, deal->keeper);
    deal_free(deal);
}

/* With a `sign` of 1 takes room for the entities that the deal adds, and with -1 gives it back. */
static void hold_room(const struct deal *deal, int32_t sign)
{
    for (uint32_t i = 0; i < deal->plots.count; i++) {
        uint32_t entities = (uint32_t)(sign * MAX(deal->plots.items[i].growth, 0));
        deal->plots.items[i].sector->incoming += entities;
        deal->instance->incoming += entities;
    }
}

/* Zones race for those of their map. */
static bool shares_variables(const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->variables.count; i++)
        if (deal->variables.items[i].variables->clock) return true;
    return false;
}

static void stored(struct realm *realm, struct store_request *request)
{
    struct deal *deal = request->owner;
    bool applied = request->status == STORE_OK;
    for (uint32_t i = 0; i < deal->variables.count; i++)
        variable_settle(&deal->variables.items[i], applied);

    /* A sector counts rows from when they are sent, and until they are known to be gone. */
    for (uint32_t i = 0; i < deal->plots.count; i++) {
        struct plot plot = deal->plots.items[i];
        if (applied == (plot.growth < 0)) plot.sector->rows -= (uint32_t)abs(plot.growth);
    }
    hold_room(deal, -1);
    bool lost_race = request->status == STORE_CONFLICT && shares_variables(deal);
    finish(realm, deal, lost_race ? RESULT_BUSY : result_of(request->status));
}

/* Either row may be NULL, for none. */
static void replace_row(struct store_request *batch, const struct record *before,
                        const struct record *after)
{
    struct key from = before ? key_of(before) : (struct key){0},
               to = after ? key_of(after) : (struct key){0};
    bool in_place = before && key_compare(&from, &to) == 0;
    if (before && !in_place) store_delete(batch, from, before->version);
    if (after) store_put(batch, after, in_place ? before->version : VERSION_ABSENT);
}

/* NULL for nowhere. */
static struct record *row_at(struct record *row, const struct item *item, struct spot spot)
{
    if (!spot.holder && !spot.sector) return NULL;
    struct place place = spot.holder ? inventory_place(&spot.holder->inventory, spot.container)
                                     : spot.sector->instance->ground;
    *row = item_record(item, &place, spot.at);
    return row;
}

static void commit(struct realm *realm, struct deal *deal)
{
    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = deal->uses_reserve;
    struct record before, after;
    for (uint32_t i = 0; i < deal->items.count; i++) {
        struct item_change *change = &deal->items.items[i];
        if (change->item.version == VERSION_ABSENT) change->item.id = id_next(&realm->ids);
        if (change->to.holder) change->item.decays_wall_ms = 0;
        struct item next = change->item;
        next.version++;
        replace_row(batch, row_at(&before, &change->item, change->from),
                    row_at(&after, &next, change->to));
    }
    for (uint32_t i = 0; i < deal->npcs.count; i++) {
        struct npc_change *change = &deal->npcs.items[i];
        if (change->version == VERSION_ABSENT) change->after.id = id_next(&realm->ids);
        before =
            (struct record){.kind = RECORD_NPC, .version = change->version, .npc = change->before};
        after = npc_row_after(change);
        replace_row(batch, change->version == VERSION_ABSENT ? NULL : &before,
                    change->gone ? NULL : &after);
    }
    for (uint32_t i = 0; i < deal->variables.count; i++)
        variable_commit(&deal->variables.items[i], batch);
    for (uint32_t i = 0; i < deal->plots.count; i++)
        deal->plots.items[i].sector->rows += (uint32_t)MAX(deal->plots.items[i].growth, 0);
    hold_room(deal, 1);
    realm_store(realm, batch, stored, deal);
}

static struct sector *unready_sector(const struct deal *deal)
{
    for (uint32_t i = 0; i < deal->plots.count; i++)
        if (deal->plots.items[i].sector->state != SECTOR_READY) return deal->plots.items[i].sector;
    return NULL;
}

static bool must_wait(const struct deal *deal)
{
    return unready_sector(deal) || deal->booked < deal->abroad.count;
}

static void await_sector(struct realm *realm, struct deal *deal)
{
    struct sector *unready = unready_sector(deal);
    if (unready)
        ground_await(realm, unready, &deal->waiter);
    else
        booking_ask(realm, deal, deal->abroad.items[deal->booked]);
}

/* Upkeep only ever adds gold, whatever the purse has come to hold while it waited. */
static void rebase(struct variable_change *change)
{
    int64_t added = change->after.integer - change->before.integer;
    change->before = *variables_get(change->variables, change->name);
    change->after = (struct value){.kind = VALUE_INTEGER,
                                   .integer = MIN(change->before.integer + added, AMOUNT_MAX)};
}

static void sector_ready(struct realm *realm, struct sector_waiter *waiter, enum result result)
{
    struct deal *deal = CONTAINER_OF(waiter, struct deal, waiter);
    if (result == RESULT_OK && must_wait(deal)) {
        await_sector(realm, deal);
        return;
    }
    for (uint32_t i = 0; deal->upkeep && i < deal->variables.count; i++)
        rebase(&deal->variables.items[i]);
    if (result == RESULT_OK) result = check_last(realm, deal);
    if (result == RESULT_OK)
        commit(realm, deal);
    else
        finish(realm, deal, result);
}

/* Loot that finds no room is left out, and the rest of its deal goes on. All of it is in one
 * sector. */
static void forgo_loot(struct realm *realm, struct deal *deal)
{
    CHECK(deal->abroad.count == 1);
    for (uint32_t i = 0; i < deal->items.count; i++) item_free(&deal->items.items[i].item);
    deal->items.count = deal->abroad.count = 0;
    ground_release(realm, deal->abroad.items[0].sector);
    if (needs_store(deal))
        sector_ready(realm, &deal->waiter, RESULT_OK);
    else
        finish(realm, deal, RESULT_OK);
}

void deal_booked(struct realm *realm, struct deal *deal, enum result result)
{
    deal->booked += result == RESULT_OK;
    if (result == RESULT_FULL && deal->upkeep)
        forgo_loot(realm, deal);
    else
        sector_ready(realm, &deal->waiter, result);
}

static enum result check(struct realm *realm, struct deal *deal)
{
    survey(realm, deal);
    for (uint32_t i = 0; i < deal->parties.count; i++) {
        const struct party *party = &deal->parties.items[i];
        if (party->destination.map && !player_may_teleport(party->player))
            deal_refuse(deal, RESULT_BUSY);
    }
    realm->stats.deals_oversized += deal->oversized;
    if (deal->refusal != RESULT_OK || !needs_store(deal)) return deal->refusal;
    if (is_too_many(realm, deal)) return RESULT_BUSY;
    if (!containers_have_room(realm, deal)) return RESULT_FULL;
    enum result result = must_wait(deal) ? RESULT_OK : check_last(realm, deal);
    return result == RESULT_OK ? RESULT_PENDING : result;
}

enum result deal_submit(struct realm *realm, struct deal *deal)
{
    enum result result = check(realm, deal);
    if (result != RESULT_PENDING) {
        if (result == RESULT_OK) grant(realm, deal);
        deal_free(deal);
        return result;
    }
    hold(realm, deal);
    deal->waiter.ready = sector_ready;
    if (must_wait(deal))
        await_sector(realm, deal);
    else
        commit(realm, deal);
    return RESULT_PENDING;
}

void deals_keep(struct instance *instance, struct player *keeper)
{
    instance->keeper = keeper;
    LIST_EACH (link, &instance->deals) {
        struct deal *deal = CONTAINER_OF(link, struct deal, link);
        if (deal->keeper) continue;
        deal->keeper = keeper;
        player_pin(keeper);
    }
}

void deals_free(struct instance *instance)
{
    LIST_EACH_SAFE (link, &instance->deals) deal_free(CONTAINER_OF(link, struct deal, link));
}
