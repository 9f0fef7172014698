#include "core/instance/ground.h"

#include <inttypes.h>

#include "core/creature/npc.h"
#include "core/instance/reads.h"
#include "core/item/deal.h"
#include "core/state.h"
#include "core/zone/zone.h"

enum { DECAY_RETRY_MS = 10000, DECAY_DEALS_MAX = 8, LOOT_ROWS_SPARE = 64 };

static void consider_evicting(struct realm *realm, struct sector *sector);

static struct sector *open_sector(struct instance *instance, struct cell cell)
{
    static const enum sector_state first_state[] = {[GROUND_LAZY] = SECTOR_UNLOADED,
                                                    [GROUND_READING] = SECTOR_LOADING,
                                                    [GROUND_RESIDENT] = SECTOR_READY};
    struct sector *sector = grid_open(&instance->grid, cell);
    if (!sector->instance) {
        sector->instance = instance;
        sector->state =
            instance_owns(instance, cell) ? first_state[instance->ground_mode] : SECTOR_READY;
        list_init(&sector->waiters);
    }
    return sector;
}

struct sector *ground_open(struct realm *realm, struct instance *instance, struct cell cell)
{
    struct sector *sector = open_sector(instance, cell);
    if (!timer_armed(&sector->timer)) consider_evicting(realm, sector);
    return sector;
}

void ground_left(struct realm *realm, struct sector *sector)
{
    if (sector_population(sector) == 0 && !timer_armed(&sector->timer))
        consider_evicting(realm, sector);
}

bool ground_has_room(const struct realm *realm, const struct sector *sector, uint32_t rows)
{
    return sector->rows + rows <= realm->settings->sector_items;
}

bool ground_has_room_for_loot(const struct realm *realm, const struct sector *sector, uint32_t rows)
{
    return sector->rows + rows <=
           MIN(realm->settings->sector_items + LOOT_ROWS_SPARE, SECTOR_ITEMS_MAX);
}

void ground_init(struct realm *realm, struct instance *instance, const struct seat *seat)
{
    list_init(&instance->decayed);
    instance->ground.kind = seat->ground;
    instance->ground.owner = seat->ground == PLACE_RUN ? seat->instance : seat->owner;
    TEXT_COPY(instance->ground.label, instance->map->label);

    if (seat->blank)
        instance->ground_mode = GROUND_RESIDENT;
    else if (realm->settings->lazy_load)
        instance->ground_mode = GROUND_LAZY;
    else
        reads_start_all(realm, instance);
}

struct ground_item *ground_find(const struct instance *instance, uint64_t id)
{
    struct entity *entity = instance_own(instance, id);
    if (!entity || entity->kind != ENTITY_ITEM) return NULL;
    return CONTAINER_OF(entity, struct ground_item, entity);
}

/* Only an instance with players may commit, so the item waits for a step. */
static void mark_decayed(void *context, struct timer *timer)
{
    (void)context;
    const struct ground_item *lying = CONTAINER_OF(timer, struct ground_item, decay);
    list_append(&lying->entity.sector->instance->decayed, &timer->link);
}

void ground_decay(struct realm *realm, struct instance *instance)
{
    for (int deals = 0; deals < DECAY_DEALS_MAX && !list_empty(&instance->decayed); deals++) {
        struct deal *deal = deal_new(instance);
        deal->upkeep = deal->uses_reserve = true;
        for (struct list *link;
             deal->items.count < DEAL_ITEMS_MAX && (link = list_pop(&instance->decayed));) {
            struct ground_item *lying = CONTAINER_OF(link, struct ground_item, decay.link);
            realm_arm(realm, &lying->decay, DECAY_RETRY_MS, mark_decayed);
            if (!lying->item.held)
                deal_item(deal, &lying->item, spot_of_entity(&lying->entity))->item.count = 0;
        }
        deal_submit(realm, deal);
    }
}

void ground_put(struct realm *realm, struct instance *instance, struct item item,
                struct position at)
{
    if (instance_own(instance, item.id)) {
        realm_log(realm, LOG_ERROR, "item %" PRIu64 " is stored twice; showing one", item.id);
        item_free(&item);
        return;
    }
    struct ground_item *lying = pool_take(&realm->sites.ground_items);
    lying->item = item;
    lying->entity = (struct entity){.id = item.id,
                                    .kind = ENTITY_ITEM,
                                    .at = at,
                                    .type = item.type->label,
                                    .name = "",
                                    .count = item.count};
    open_sector(instance, position_sector(at));
    instance_add(realm, instance, &lying->entity);
    if (item.decays_wall_ms == 0) return;
    int64_t left_ms = MAX(item.decays_wall_ms, realm->now.wall_ms) - realm->now.wall_ms;
    realm_arm(realm, &lying->decay, (uint64_t)left_ms, mark_decayed);
}

void ground_add_row(struct realm *realm, struct instance *instance, const struct record *row,
                    enum hook hook)
{
    struct position at = row->kind == RECORD_NPC ? row->npc.at : row->item.at;
    if (!instance_owns(instance, position_sector(at))) return;
    ground_open(realm, instance, position_sector(at))->rows++;
    struct item item;
    if (row->kind == RECORD_NPC)
        npc_load(realm, instance, row, hook);
    else if (item_load(realm, &item, row))
        ground_put(realm, instance, item, at);
}

struct item ground_take(struct realm *realm, struct instance *instance, struct ground_item *lying)
{
    struct item item = lying->item;
    timer_cancel(&lying->decay);
    instance_remove(realm, instance, &lying->entity);
    pool_give(&realm->sites.ground_items, lying);
    return item;
}

static void unload(struct realm *realm, struct sector *sector)
{
    LIST_EACH_SAFE (link, &sector->entities[ENTITY_ITEM]) {
        struct item item = ground_take(realm, sector->instance,
                                       CONTAINER_OF(link, struct ground_item, entity.in_sector));
        item_free(&item);
    }
    list_remove(&sector->in_queue);
    timer_cancel(&sector->timer);
}

void ground_free(struct realm *realm, struct instance *instance)
{
    struct sector *sector;
    TABLE_EACH (sector, &instance->grid.sectors) unload(realm, sector);
    timer_cancel(&instance->ground_retry);
    free(instance->ground_after);
}

void ground_disown_reads(const struct instance *instance)
{
    const struct sector *sector;
    TABLE_EACH (sector, &instance->grid.sectors) {
        CHECK(sector->holds == 0 || instance->zone); /* An NPC abroad holds its row's. */
        if (sector->read) sector->read->owner = NULL;
    }
    if (instance->ground_read) instance->ground_read->owner = NULL;
}

static void evict(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct sector *sector = CONTAINER_OF(timer, struct sector, timer);
    struct instance *instance = sector->instance;
    bool can_be_read =
        instance->ground_mode == GROUND_LAZY && instance_owns(instance, sector->cell);
    if (!can_be_read && sector_population(sector) + sector->rows > 0) return;
    if (sector->read || !creatures_evict(realm, sector)) {
        consider_evicting(realm, sector);
        return;
    }

    unload(realm, sector);
    view_forget(&instance->view, sector);
    grid_close(&instance->grid, sector);
    realm->stats.sector_evictions++;
}

static void consider_evicting(struct realm *realm, struct sector *sector)
{
    if (sector->watchers > 0 || sector->holds > 0) return;
    reads_withdraw(sector);
    realm_arm(realm, &sector->timer, (uint64_t)realm->settings->evict_s * 1000, evict);
}

void ground_hold(struct sector *sector)
{
    if (sector->watchers == 0) timer_cancel(&sector->timer);
    sector->holds++;
}

void ground_release(struct realm *realm, struct sector *sector)
{
    CHECK(sector->holds > 0);
    sector->holds--;
    consider_evicting(realm, sector);
}

void ground_await(struct realm *realm, struct sector *sector, struct sector_waiter *waiter)
{
    CHECK(sector->state != SECTOR_READY && sector->holds > 0);
    list_append(&sector->waiters, &waiter->link);
    reads_want(realm, sector, true);
    reads_pump(realm);
}

void ground_watch(struct realm *realm, struct instance *instance, const struct cell *from,
                  const struct cell *to, struct rect within)
{
    struct rect before = {0}, after = {0}, warm = {0};
    if (from) before = rect_clip(rect_around(*from, instance->load_radius), within);
    if (to) {
        after = rect_clip(rect_around(*to, instance->load_radius), within);
        warm = rect_around(*to, (int32_t)realm->settings->warmup_radius);
    }

    RECT_EACH (cell, after) {
        bool is_new = !rect_contains(before, cell), is_near = rect_contains(warm, cell);
        if (!is_new && !is_near) continue;
        struct sector *sector = open_sector(instance, cell);
        if (is_new && sector->watchers++ == 0) timer_cancel(&sector->timer);
        reads_want(realm, sector, is_near);
    }
    RECT_EACH (cell, before) {
        if (rect_contains(after, cell)) continue;
        struct sector *sector = grid_sector(&instance->grid, cell);
        sector->watchers--;
        consider_evicting(realm, sector);
    }
    reads_pump(realm);
}
