#include "storage/migration.h"

#include "storage/record_format.h"

/* A page's commit has room for the server record too. */
enum { PAGE_ROWS = (STORE_BATCH_OPS_MAX - 1) / MIGRATION_OPS_PER_ROW_MAX };

const struct migration migrations[STORE_FORMAT + 1] = {
    [1] = {"", NULL}, /* Nothing came before it. */
};

static bool is_newer(struct store *store, struct key key)
{
    struct buffer value = {0};
    struct record record;
    bool newer = store->peek(store, key, &value) &&
                 record_decode(raw_key(&key), (struct raw){value.bytes, value.size}, &record) ==
                     RECORD_NEWER;
    buffer_free(&value);
    return newer;
}

enum server_state server_read(struct store *store, uint16_t format, struct record *server)
{
    struct store_request *get = store_get(key_server());
    store->call(store, get);
    enum store_status status = get->status;
    *server = status == STORE_OK ? get->rows.items[0]
                                 : (struct record){.kind = RECORD_SERVER, .server.format = format};
    store_request_free(get);

    if (status == STORE_OK) return server->server.format > format ? SERVER_NEWER : SERVER_SOUND;
    if (status == STORE_NOT_FOUND) return SERVER_ABSENT;
    if (status != STORE_DAMAGED) return SERVER_UNREAD;
    return is_newer(store, key_server()) ? SERVER_NEWER : SERVER_DAMAGED;
}

bool refuse_newer(struct refusal why, const char *what)
{
    return refuse(why, "%s was written by a newer Worldring: upgrade this one", what);
}

bool server_accept(enum server_state state, struct refusal why)
{
    if (state == SERVER_NEWER) return refuse_newer(why, "the store");
    if (state == SERVER_UNREAD)
        return refuse(why, "cannot read the server record: %s", store_status_name(STORE_FAILED));
    if (state == SERVER_DAMAGED)
        return refuse(why, "the store's server record is damaged: copy the rest to a new folder "
                           "with worldring repair, or restore a backup");
    return true;
}

/* Adds the next page's changes to `commit`, and notes in `server` how far that takes the step. */
static enum store_status rewrite_page(struct store *store, const struct migration *step,
                                      struct server_record *server, struct store_request *commit)
{
    struct key prefix = {.size = (uint8_t)strlen(step->prefix)};
    memcpy(prefix.bytes, step->prefix, prefix.size);
    struct store_request *scan = store_scan(prefix, PAGE_ROWS);
    scan->after.size = (uint8_t)server->migrated_size;
    memcpy(scan->after.bytes, server->migrated, server->migrated_size);
    store->call(store, scan);

    for (uint32_t i = 0; i < scan->rows.count; i++)
        if (scan->rows.items[i].kind != RECORD_SERVER) step->rewrite(&scan->rows.items[i], commit);
    server->migrated_size = scan->more ? scan->last.size : 0;
    memcpy(server->migrated, scan->last.bytes, server->migrated_size);
    enum store_status status = scan->status;
    store_request_free(scan);
    return status;
}

bool migrate(struct store *store, struct record *server, const struct migration *steps,
             uint16_t format, struct refusal why)
{
    while (server->server.format < format || server->server.migrated_size > 0) {
        /* The first page already raises the format, which keeps earlier releases out. */
        struct record next = *server;
        next.version++;
        if (next.server.migrated_size == 0) next.server.format++;

        const struct migration *step = &steps[next.server.format];
        struct store_request *commit = store_commit(0);
        enum store_status status = STORE_OK;
        if (step->rewrite)
            status = rewrite_page(store, step, &next.server, commit);
        else
            next.server.migrated_size = 0;
        if (status == STORE_OK) {
            store_put(commit, &next, server->version);
            store->call(store, commit);
            status = commit->status;
        }
        store_request_free(commit);
        if (status != STORE_OK)
            return refuse(why, "cannot bring the store to format %u: %s; the next start goes on",
                          next.server.format, store_status_name(status));
        *server = next;
    }
    return true;
}
