#include "storage/boot.h"

#include <sodium.h>

#include "core/base/id.h"
#include "storage/migration.h"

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

static bool commit_incarnation(struct store *store, struct record *record, uint32_t incarnation,
                               struct refusal why)
{
    if (incarnation > INCARNATION_MAX)
        return refuse(why, "the store has been started %d times, and has no new ids left",
                      INCARNATION_MAX);
    uint64_t replaced = record->version++;
    record->server.incarnation = incarnation;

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

static bool prepare(struct store *store, struct record *server, struct boot *boot,
                    struct refusal why)
{
    *boot = (struct boot){0};
    return server_accept(server_read(store, STORE_FORMAT, server), why) &&
           migrate(store, server, migrations, STORE_FORMAT, why) && read_runs(store, boot, why);
}

static bool abandon(struct boot *boot)
{
    free(boot->runs.items);
    *boot = (struct boot){0};
    return false;
}

bool boot_store(struct store *store, struct boot *boot, char *error, size_t error_size)
{
    struct refusal why = {error, error_size};
    struct record record;
    if (!prepare(store, &record, boot, why) ||
        !commit_incarnation(store, &record, record.server.incarnation + 1, why))
        return abandon(boot);
    boot->incarnation = record.server.incarnation;
    return true;
}

bool boot_joined(struct store *store, uint32_t incarnation, struct boot *boot, char *error,
                 size_t error_size)
{
    struct record record;
    if (!prepare(store, &record, boot, (struct refusal){error, error_size})) return abandon(boot);
    boot->incarnation = incarnation;
    return true;
}

uint32_t boot_skip(struct store *store, uint32_t known, uint32_t after, struct refusal why)
{
    struct record record;
    if (!server_accept(server_read(store, STORE_FORMAT, &record), why)) return 0;
    known = MAX(known, record.server.incarnation);
    CHECK(sodium_init() >= 0);
    uint32_t last = after ? MAX(known, after) : known + SKIP_MIN + randombytes_uniform(SKIP_SPREAD);
    if (after || last < INCARNATION_MAX)
        return commit_incarnation(store, &record, last, why) ? last : 0;
    refuse(why, "too few incarnations are left to skip some: name the last with --after");
    return 0;
}
