/* The run's record goes last, so whatever a stop, a crash or a failure leaves undone is found again
 * at the next start. Sweeps count against the shard's limit on instances, which bounds the queue.
 */
#include <inttypes.h>

#include "core/state.h"

enum { SWEEPS_RUNNING_MAX = 16, PAGE_ROWS = 256 };

struct sweep {
    struct list link;
    struct record run;
    struct key after;
    bool more, damaged;
};

static void scan_page(struct realm *realm, struct sweep *sweep);

void sweeps_init(struct realm *realm)
{
    list_init(&realm->directory.sweeps_waiting);
    list_init(&realm->directory.sweeps_running);
}

void sweeps_free(struct realm *realm)
{
    LIST_EACH_SAFE (link, &realm->directory.sweeps_waiting)
        free(CONTAINER_OF(link, struct sweep, link));
    LIST_EACH_SAFE (link, &realm->directory.sweeps_running)
        free(CONTAINER_OF(link, struct sweep, link));
}

static void pump(struct realm *realm)
{
    struct directory *directory = &realm->directory;
    while (!realm->stopping && directory->sweeps_running_count < SWEEPS_RUNNING_MAX) {
        struct list *link = list_pop(&directory->sweeps_waiting);
        if (!link) return;
        list_append(&directory->sweeps_running, link);
        directory->sweeps_running_count++;
        scan_page(realm, CONTAINER_OF(link, struct sweep, link));
    }
}

static void finish(struct realm *realm, struct sweep *sweep, enum store_status status)
{
    /* In a pool, a conflict means that another sweep or a new owner has got to the run. */
    if (status != STORE_OK && !(status == STORE_CONFLICT && realm->pooled))
        realm_log(realm, LOG_WARNING, "the items of instance %" PRIu64 " stay until a restart: %s",
                  sweep->run.run.instance, store_status_name(status));
    list_remove(&sweep->link);
    free(sweep);
    realm->directory.sweeps_running_count--;
    realm->directory.sweep_count--;
    pump(realm);
}

static void page_deleted(struct realm *realm, struct store_request *request)
{
    struct sweep *sweep = request->owner;
    if (request->status == STORE_OK && sweep->more && !realm->stopping)
        scan_page(realm, sweep);
    else
        finish(realm, sweep, sweep->damaged ? STORE_DAMAGED : request->status);
}

static void page_scanned(struct realm *realm, struct store_request *request)
{
    struct sweep *sweep = request->owner;
    if (request->status != STORE_OK) {
        finish(realm, sweep, request->status);
        return;
    }
    sweep->after = request->last;
    sweep->more = request->more;
    sweep->damaged |= request->damaged.count > 0;

    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = true;
    for (uint32_t i = 0; i < request->rows.count; i++)
        store_delete(batch, key_of(&request->rows.items[i]), request->rows.items[i].version);
    if (sweep->more || sweep->damaged)
        store_expect(batch, key_of(&sweep->run), sweep->run.version);
    else
        store_delete(batch, key_of(&sweep->run), sweep->run.version);
    realm_store(realm, batch, page_deleted, sweep);
}

static void scan_page(struct realm *realm, struct sweep *sweep)
{
    struct store_request *scan =
        store_scan(key_places_of(PLACE_RUN, sweep->run.run.instance), PAGE_ROWS);
    scan->after = sweep->after;
    realm_store(realm, scan, page_scanned, sweep);
}

void sweeps_add(struct realm *realm, const struct record *run)
{
    struct sweep *sweep = NEW(struct sweep);
    sweep->run = *run;
    list_append(&realm->directory.sweeps_waiting, &sweep->link);
    realm->directory.sweep_count++;
    pump(realm);
}
