#include "core/instance/reads.h"

#include "core/instance/ground.h"
#include "core/state.h"

enum { RETRY_MS = 1000 };

_Static_assert((int)SECTOR_ITEMS_MAX <= (int)STORE_SCAN_ROWS_MAX, "one scan reads a whole sector");

static void add_rows(struct realm *realm, struct instance *instance,
                     const struct store_request *request)
{
    for (uint32_t i = 0; i < request->rows.count; i++)
        ground_add_row(realm, instance, &request->rows.items[i], HOOK_NPC_LOADED);
}

/* A script may answer a failure by trying again. That waits for the next read, or this would never
 * end. */
static void wake_waiters(struct realm *realm, struct sector *sector, enum result result)
{
    struct list due, *link;
    list_init(&due);
    while ((link = list_pop(&sector->waiters))) list_append(&due, link);
    while ((link = list_pop(&due))) {
        struct sector_waiter *waiter = CONTAINER_OF(link, struct sector_waiter, link);
        waiter->ready(realm, waiter, result);
    }
}

static void report_failure(struct realm *realm, const struct instance *instance,
                           const struct store_request *request)
{
    realm->stats.sector_reads_failed++;
    realm_log(realm, LOG_ERROR, "cannot read the ground of \"%s\": %s", instance->map->label,
              store_status_name(request->status));
}

static void retry_sector(void *context, struct timer *timer)
{
    reads_want(context, CONTAINER_OF(timer, struct sector, timer), false);
    reads_pump(context);
}

static void sector_read(struct realm *realm, struct store_request *request)
{
    struct sector *sector = request->owner;
    realm->sites.reads_in_flight--;
    if (sector) {
        sector->read = NULL;
        if (request->status == STORE_OK) {
            add_rows(realm, sector->instance, request);
            sector->state = SECTOR_READY;
            sector->rows += request->damaged.count;
            if (request->more)
                realm_log(realm, LOG_WARNING,
                          "sector %d,%d of \"%s\" has over %d rows; the rest stay stored, unseen",
                          sector->cell.x, sector->cell.y, sector->instance->map->label,
                          SECTOR_ITEMS_MAX);
        } else {
            report_failure(realm, sector->instance, request);
            sector->state = SECTOR_UNLOADED;
            if (sector->watchers > 0) realm_arm(realm, &sector->timer, RETRY_MS, retry_sector);
        }
        wake_waiters(realm, sector, result_of(request->status));
    }
    reads_pump(realm);
}

void reads_want(struct realm *realm, struct sector *sector, bool is_near)
{
    if (sector->state == SECTOR_READY) return;
    if (sector->state == SECTOR_LOADING) {
        realm->stats.sector_reads_shared++;
        if (!is_near || !list_linked(&sector->in_queue)) return;
        list_remove(&sector->in_queue);
    }
    sector->state = SECTOR_LOADING;
    list_append(is_near ? &realm->sites.near_reads : &realm->sites.far_reads, &sector->in_queue);
}

void reads_withdraw(struct sector *sector)
{
    if (!list_linked(&sector->in_queue)) return;
    list_remove(&sector->in_queue);
    sector->state = SECTOR_UNLOADED;
}

void reads_pump(struct realm *realm)
{
    struct sites *sites = &realm->sites;
    while (sites->reads_in_flight < realm->settings->loads_per_core) {
        struct list *link = list_pop(&sites->near_reads);
        if (!link) link = list_pop(&sites->far_reads);
        if (!link) return;

        struct sector *sector = CONTAINER_OF(link, struct sector, in_queue);
        sector->read =
            store_scan(key_sector(&sector->instance->ground, sector->cell), SECTOR_ITEMS_MAX);
        realm_store(realm, sector->read, sector_read, sector);
        sites->reads_in_flight++;
        realm->stats.sector_reads++;
    }
    realm->stats.sector_read_waits +=
        !list_empty(&sites->near_reads) || !list_empty(&sites->far_reads);
}

static void page_read(struct realm *realm, struct store_request *request);

static void read_page(struct realm *realm, struct instance *instance)
{
    instance->ground_read = store_scan(key_place(&instance->ground), STORE_SCAN_ROWS_MAX);
    instance->ground_read->after = *instance->ground_after;
    realm_store(realm, instance->ground_read, page_read, instance);
    realm->stats.sector_reads++;
}

static void retry_page(void *context, struct timer *timer)
{
    read_page(context, CONTAINER_OF(timer, struct instance, ground_retry));
}

/* A waiter may go on to open sectors, so the table cannot be walked while they are called. */
static void wake_all_waiters(struct realm *realm, struct instance *instance, enum result result)
{
    ARRAY(struct sector *) awaited = {0};
    struct sector *sector;
    TABLE_EACH (sector, &instance->grid.sectors) {
        if (result == RESULT_OK) sector->state = SECTOR_READY;
        if (!list_empty(&sector->waiters)) *ARRAY_PUSH(&awaited) = sector;
    }
    for (uint32_t i = 0; i < awaited.count; i++) wake_waiters(realm, awaited.items[i], result);
    free(awaited.items);
}

/* The instance that reads for all of a shard's zones of one map, and the next that it reads for. */
static struct instance *first_sharer(struct instance *instance)
{
    return instance->zone ? instance->first_floor : instance;
}

static struct instance *next_sharer(const struct instance *instance)
{
    return instance->zone ? instance->next_floor : NULL;
}

static void take_page(struct realm *realm, struct instance *instance,
                      const struct store_request *request)
{
    if (request->status != STORE_OK) {
        wake_all_waiters(realm, instance, result_of(request->status));
        return;
    }
    add_rows(realm, instance, request);
    if (!request->more) instance->ground_mode = GROUND_RESIDENT;
    if (!request->more || realm->stopping)
        wake_all_waiters(realm, instance, request->more ? RESULT_BUSY : RESULT_OK);
}

static void page_read(struct realm *realm, struct store_request *request)
{
    struct instance *instance = request->owner;
    if (!instance) return;
    instance->ground_read = NULL;
    if (request->status != STORE_OK) {
        report_failure(realm, instance, request);
        realm_arm(realm, &instance->ground_retry, RETRY_MS, retry_page);
    }
    for (struct instance *each = instance; each; each = next_sharer(each))
        take_page(realm, each, request);
    if (request->status != STORE_OK || !request->more) return;

    /* A shutdown does not wait for the rest. But a deal may be followed by one that does, and
     * another zone's may come. */
    *instance->ground_after = request->last;
    if (!realm->stopping || !list_empty(&instance->deals) || instance->zone)
        read_page(realm, instance);
}

void reads_start_all(struct realm *realm, struct instance *instance)
{
    instance->ground_mode = GROUND_READING;
    if (first_sharer(instance) != instance) return;
    instance->ground_after = NEW(struct key);
    read_page(realm, instance);
}
