#include "storage/rocks.h"

#include "storage/migration.h"
#include "storage/rocks/state.h"
#include "storage/rocks/view.h"

static struct rocks *rocks_of(struct store *store)
{
    return CONTAINER_OF(store, struct rocks, store);
}

static struct store_port *rocks_port(struct store *store, uint32_t shard)
{
    return ports_of_shard(&rocks_of(store)->ports, shard);
}

static void rocks_call(struct store *store, struct store_request *request)
{
    ports_call(&rocks_of(store)->ports, request);
}

static bool rocks_peek(struct store *store, struct key key, struct buffer *value)
{
    struct draft draft;
    draft_init(&draft, rocks_of(store)->db, NULL);
    bool found = rows_peek(&draft.rows, &key, value);
    draft_free(&draft);
    return found;
}

static void rocks_close(struct store *store)
{
    struct rocks *rocks = rocks_of(store);
    ports_close(&rocks->ports);
    if (rocks->db) rocksdb_close(rocks->db);
    folder_close(&rocks->folder);
    free(rocks);
}

static struct rocks *rocks_new(const struct rocks_options *options, struct folder folder)
{
    struct rocks *rocks = NEW(struct rocks);
    rocks->store = (struct store){rocks_port, rocks_call, rocks_peek, rocks_close};
    rocks->options = *options;
    rocks->options.folder = NULL;
    rocks->folder = folder;
    ports_init(&rocks->ports, options->shards, options->wake, options->context);
    return rocks;
}

static bool start(struct rocks *rocks, const struct rocks_options *options, struct refusal why)
{
    sigset_t callers = signals_leave_to_caller();
    rocks->db = database_open(options, rocks->folder.is_new, why);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return rocks->db && folder_establish(&rocks->folder, options->folder, why) &&
           ports_start(&rocks->ports, rocks_run_writer, rocks_run_reader, rocks, why);
}

struct store *rocks_open_in(const struct rocks_options *options, struct folder folder,
                            struct refusal why)
{
    struct rocks *rocks = rocks_new(options, folder);
    if (start(rocks, options, why)) return &rocks->store;
    rocks_close(&rocks->store);
    return NULL;
}

/* Opening to write rewrites files even when it fails, so whatever refuses a store does so first. */
static bool look_before_writing(const char *path, struct refusal why)
{
    sigset_t callers = signals_leave_to_caller();
    struct store *view = view_open(path, LOG_EXPECTED, why);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (!view) return false;
    struct record server;
    bool fit = server_accept(server_read(view, STORE_FORMAT, &server), why);
    view->close(view);
    return fit;
}

struct store *rocks_open(const struct rocks_options *options, char *error, size_t error_size)
{
    struct refusal why = {error, error_size};
    struct folder folder;
    /* Opening replays the log into a table, which takes room too. */
    uint64_t free_bytes_min = rocks_reserve_bytes(options) / FINAL_RESERVE_DIVISOR;
    if (!folder_open(&folder, options->folder, free_bytes_min, why)) return NULL;
    if (folder.is_new || look_before_writing(options->folder, why))
        return rocks_open_in(options, folder, why);
    folder_close(&folder);
    return NULL;
}

struct disk_health rocks_health(struct store *store)
{
    const struct rocks *rocks = rocks_of(store);
    uint64_t reserve_bytes = rocks_reserve_bytes(&rocks->options);
    struct disk_health health = {DISK_OK, folder_free_bytes(&rocks->folder)};
    if (health.free_bytes < reserve_bytes) health.state = DISK_LOW;
    if (health.free_bytes < reserve_bytes / FINAL_RESERVE_DIVISOR) health.state = DISK_FULL;
    return health;
}

uint64_t rocks_memory_bytes(struct store *store)
{
    static const char *const parts[] = {"rocksdb.size-all-mem-tables", "rocksdb.block-cache-usage",
                                        "rocksdb.estimate-table-readers-mem"};
    uint64_t total = 0, bytes;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (rocksdb_property_int(rocks_of(store)->db, parts[i], &bytes) == 0) total += bytes;
    return total;
}
