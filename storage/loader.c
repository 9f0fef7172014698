#include "storage/loader.h"

#include "storage/record_kinds.h"

static bool was_added(struct loader *loader, const struct key *key)
{
    if (key_compare(key, &loader->highest) > 0) {
        loader->highest = *key;
        return false;
    }
    for (uint32_t i = 0; loader->commit && i < loader->commit->ops.count; i++)
        if (key_compare(key, &loader->commit->ops.items[i].key) == 0) return true;

    /* If the read fails, the commit's own expectation still stands guard. */
    struct store_request *get = store_get(*key);
    loader->store->call(loader->store, get);
    bool found = get->status == STORE_OK;
    store_request_free(get);
    return found;
}

bool loader_add(struct loader *loader, const struct record *record)
{
    struct key key = key_of(record);
    if (was_added(loader, &key)) return false;
    loader->latest_incarnation = MAX(loader->latest_incarnation, record_incarnation(record));
    if (!loader->commit) loader->commit = store_commit(0);
    store_put(loader->commit, record, VERSION_ABSENT);
    if (loader->commit->ops.count == STORE_BATCH_OPS_MAX) loader_flush(loader);
    return true;
}

enum store_status loader_flush(struct loader *loader)
{
    if (!loader->commit) return loader->status;
    if (loader->status == STORE_OK) {
        loader->store->call(loader->store, loader->commit);
        loader->status = loader->commit->status;
    }
    store_request_free(loader->commit);
    loader->commit = NULL;
    return loader->status;
}
