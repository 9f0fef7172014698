#include "app/admin/orders.h"
#include "app/database.h"
#include "app/server.h"
#include "core/session/name.h"
#include "storage/rocks.h"
#include "storage/snapshot.h"

/* Each has a connection to PostgreSQL, or keeps RocksDB from dropping old rows. */
enum { READINGS_MAX = 4 };

static atomic_uint readings;

bool reading_open(struct reading *reading, struct call *call)
{
    const struct config *config = &call->server->config;
    struct postgres_address address = database_address(config);
    char error[512];
    *reading = (struct reading){.call = call};
    if (++readings > READINGS_MAX) {
        call_fail(call, HTTP_UNAVAILABLE, "busy", "%d searches of the store are under way already",
                  READINGS_MAX);
    } else if (!address.url[0]) {
        reading->store = rocks_still(call->server->store);
    } else if ((reading->snapshot =
                    snapshot_open(&address, (struct refusal){error, sizeof error}))) {
        reading->store = snapshot_store(reading->snapshot);
    } else {
        call_fail(call, HTTP_UNAVAILABLE, "store_failed", "%s", error);
    }
    readings -= !reading->store;
    return reading->store != NULL;
}

bool reading_close(struct reading *reading)
{
    char error[512];
    if (!reading->snapshot) {
        reading->store->close(reading->store);
    } else {
        if (!snapshot_held(reading->snapshot, (struct refusal){error, sizeof error}))
            call_fail(reading->call, HTTP_UNAVAILABLE, "store_failed", "%s", error);
        snapshot_close(reading->snapshot);
    }
    readings--;
    return !reading->call->code;
}

/* Returns whether the request has rows to look at. */
static bool ask(struct reading *reading, struct store_request *request)
{
    struct call *call = reading->call;
    if (!call->code && call->server->stage == STAGE_STOPPING)
        call_fail(call, HTTP_UNAVAILABLE, "stopping", "the server is stopping");
    if (call->code) return false;
    reading->store->call(reading->store, request);
    if (request->status != STORE_OK && request->status != STORE_NOT_FOUND)
        call_fail(call, HTTP_FAILED, request->status == STORE_DAMAGED ? "damaged" : "store_failed",
                  "%s: the server's log has more", store_status_name(request->status));
    return request->status == STORE_OK;
}

bool reading_get(struct reading *reading, struct key key, struct record *row)
{
    struct store_request *get = store_get(key);
    bool found = ask(reading, get);
    if (found) *row = get->rows.items[0];
    store_request_free(get);
    return found;
}

void reading_scan(struct reading *reading, struct key prefix,
                  bool (*visit)(void *context, const struct record *row), void *context)
{
    struct key after = {0};
    for (bool more = true; more;) {
        struct store_request *page = store_scan(prefix, STORE_SCAN_ROWS_MAX);
        page->after = after;
        more = ask(reading, page);
        for (uint32_t i = 0; more && i < page->rows.count; i++)
            more = visit(context, &page->rows.items[i]);
        reading->damaged += page->damaged.count;
        more &= page->more;
        after = page->last;
        store_request_free(page);
    }
}

struct search {
    enum record_kind kind;
    uint64_t id;
    struct record *row;
    bool found;
};

static bool compare(void *context, const struct record *row)
{
    struct search *search = context;
    if (row->kind != search->kind) return true;
    uint64_t id = row->kind == RECORD_ITEM      ? row->item.id
                  : row->kind == RECORD_ACCOUNT ? row->account.id
                                                : row->character.id;
    search->found = id == search->id;
    if (search->found) *search->row = *row;
    return !search->found;
}

bool reading_seek(struct reading *reading, enum record_kind kind, uint64_t id, struct record *row)
{
    struct search search = {kind, id, row, false};
    struct key prefix = kind == RECORD_ITEM      ? key_places()
                        : kind == RECORD_ACCOUNT ? key_accounts()
                                                 : key_characters();
    uint32_t damaged = reading->damaged;
    reading_scan(reading, prefix, compare, &search);
    if (search.found) reading->damaged = damaged; /* Those that it passed were others'. */
    return search.found;
}

bool reading_character(struct reading *reading, const char *name, struct record *row)
{
    char folded[FOLDED_BYTES_MAX + 1];
    if (name_fold(NAME_OF_CHARACTER, name, folded) && reading_get(reading, key_name(folded), row) &&
        reading_get(reading, key_character(row->name.account, row->name.character), row))
        return true;
    if (!reading->call->code)
        call_fail(reading->call, HTTP_NOT_FOUND, "not_found", "no character is called \"%s\"",
                  name);
    return false;
}
