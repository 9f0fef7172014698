#include "perf/bench/audit.h"

#include "perf/bench/loot.h"
#include "perf/bench/say.h"
#include "storage/snapshot.h"

enum { ERROR_BYTES = 512 };

struct audit {
    struct store *store;
    struct table unmet; /* The bot of each item that has yet to be found in its place. */
    uint64_t matched, surplus;
};

static bool is_in_place(const struct bot *bot, const struct item_record *item)
{
    const struct loot_entry *entry = bot->ledger->entries;
    while (entry->id != item->id) entry++;
    return entry->on_ground ? place_is_ground(&item->place) : item->place.owner == bot->character;
}

static void take_row(struct audit *audit, const struct item_record *item)
{
    const struct bot *bot = table_get(&audit->unmet, item->id);
    if (bot && is_in_place(bot, item) && item->count == 1) {
        table_remove(&audit->unmet, item->id);
        audit->matched++;
    } else {
        audit->surplus++;
    }
}

static bool scan(struct audit *audit, struct key prefix)
{
    struct key after = {0};
    for (bool more = true; more;) {
        struct store_request *page = store_scan(prefix, STORE_SCAN_ROWS_MAX);
        page->after = after;
        audit->store->call(audit->store, page);
        for (uint32_t i = 0; i < page->rows.count; i++) take_row(audit, &page->rows.items[i].item);
        enum store_status status = page->status;
        more = page->more;
        after = page->last;
        store_request_free(page);
        if (status != STORE_OK) return FAIL("cannot read the items: %s", store_status_name(status));
    }
    return true;
}

bool audit_ledgers(const struct swarm *swarm, struct store *store, uint64_t *lost,
                   uint64_t *duplicated)
{
    struct audit audit = {.store = store};
    for (struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++)
        for (uint32_t i = 0; i < bot->ledger->count; i++) {
            uint64_t id = bot->ledger->entries[i].id;
            if (!table_get(&audit.unmet, id)) table_put(&audit.unmet, id, bot);
        }
    bool read = scan(&audit, key_places_of(PLACE_MAP, 0));
    for (uint32_t i = 0; read && i < swarm->count; i++)
        read = scan(&audit, key_places_of(PLACE_CHARACTER, swarm->bots[i].character));
    *lost = (uint64_t)swarm->count * LOOT_ITEMS - audit.matched;
    *duplicated = audit.surplus;
    table_free(&audit.unmet);
    return read;
}

bool audit_database(const struct swarm *swarm, const char *url, uint64_t *lost,
                    uint64_t *duplicated)
{
    char error[ERROR_BYTES];
    struct refusal why = {error, sizeof error};
    struct snapshot *snapshot = snapshot_open(&(struct postgres_address){.url = url}, why);
    if (!snapshot) return FAIL("cannot open the store: %s", error);
    bool read = audit_ledgers(swarm, snapshot_store(snapshot), lost, duplicated);
    if (!snapshot_held(snapshot, why)) read = FAIL("cannot read the store: %s", error);
    snapshot_close(snapshot);
    return read;
}
