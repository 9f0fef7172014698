#include "storage/boot.h"

#include "core/base/id.h"
#include "storage/refuse.h"

/* Leaves `server` at VERSION_ABSENT in a new store. */
static bool read_server(struct store *store, struct record *server, struct refusal why)
{
    struct store_request *get = store_get(key_server());
    store->call(store, get);
    enum store_status status = get->status;
    *server = status == STORE_OK ? get->rows.items[0] : (struct record){.kind = RECORD_SERVER};
    store_request_free(get);

    if (status == STORE_OK || status == STORE_NOT_FOUND) return true;
    if (status != STORE_DAMAGED)
        return refuse(why, "cannot read the server record: %s", store_status_name(status));
    if (store->is_newer(store, key_server()))
        return refuse(why, "the store was written by a newer Worldring: upgrade this one");
    return refuse(why, "the store's server record is damaged: restore the store from a backup");
}

static bool read_runs(struct store *store, struct boot *boot, struct refusal why)
{
    struct store_request *scan = store_scan(key_runs(), STORE_SCAN_ROWS_MAX);
    do {
        scan->after = scan->last;
        store->call(store, scan);
        for (uint32_t i = 0; i < scan->rows.count; i++)
            *ARRAY_PUSH(&boot->runs) = scan->rows.items[i];
    } while (scan->more);
    enum store_status status = scan->status;
    store_request_free(scan);

    if (status == STORE_OK) return true;
    return refuse(why, "cannot read the stored runs: %s", store_status_name(status));
}

static bool commit_incarnation(struct store *store, struct record *record, struct refusal why)
{
    if (record->server.incarnation == INCARNATION_MAX)
        return refuse(why, "the store has been started %d times, and has no new ids left",
                      INCARNATION_MAX);
    uint64_t replaced = record->version++;
    record->server.incarnation++;

    /* Ids have not begun, so this batch has none. */
    struct store_request *commit = store_commit(0);
    commit->uses_reserve = true;
    store_put(commit, record, replaced);
    store->call(store, commit);
    enum store_status status = commit->status;
    store_request_free(commit);

    if (status == STORE_OK) return true;
    return refuse(why, "cannot record this start in the store: %s", store_status_name(status));
}

bool boot_store(struct store *store, struct boot *boot, char *error, size_t error_size)
{
    struct refusal why = {error, error_size};
    struct record record;
    *boot = (struct boot){0};
    if (read_server(store, &record, why) && read_runs(store, boot, why) &&
        commit_incarnation(store, &record, why)) {
        boot->incarnation = record.server.incarnation;
        return true;
    }
    free(boot->runs.items);
    *boot = (struct boot){0};
    return false;
}
