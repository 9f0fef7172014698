#include "storage/rocks.h"

#include <signal.h>
#include <string.h>

#include "core/base/id.h"
#include "storage/migration.h"
#include "storage/rocks/state.h"
#include "storage/rocks/view.h"

static struct rocks *rocks_of(struct store *store)
{
    return CONTAINER_OF(store, struct rocks, store);
}

static struct rocks_port *port_of(struct store_port *port)
{
    return CONTAINER_OF(port, struct rocks_port, port);
}

static void port_submit(struct store_port *base, struct store_request *request)
{
    struct rocks_port *port = port_of(base);
    if (request->call == STORE_COMMIT) atomic_fetch_add(&port->commits_out, 1);
    bool in_commit_order = atomic_load(&port->commits_out) > 0;
    store_queue_push(in_commit_order ? &port->for_writer : &port->for_reader, request);
}

static void port_flush(struct store_port *base)
{
    struct rocks_port *port = port_of(base);
    if (handoff_give(&port->to_writer, &port->for_writer)) bell_ring(&port->rocks->writer.bell);
    if (handoff_give(&port->to_reader, &port->for_reader)) bell_ring(&port->rocks->reader.bell);
}

static struct store_request *port_poll(struct store_port *base)
{
    struct rocks_port *port = port_of(base);
    if (!port->unpolled.first) handoff_take(&port->to_shard, &port->unpolled);
    return store_queue_pop(&port->unpolled);
}

static void open_ports(struct rocks *rocks)
{
    rocks->port_count = rocks->options.shards + 1;
    rocks->ports = aligned_alloc(CACHE_LINE_BYTES, rocks->port_count * sizeof *rocks->ports);
    CHECK(rocks->ports);
    for (uint32_t shard = 0; shard < rocks->port_count; shard++)
        rocks->ports[shard] = (struct rocks_port){
            .port = {port_submit, port_flush, port_poll},
            .rocks = rocks,
            .shard = shard,
        };
}

static void drop_requests(struct rocks_port *port)
{
    handoff_take(&port->to_writer, &port->ungrouped);
    handoff_take(&port->to_reader, &port->unread);
    handoff_take(&port->to_shard, &port->unpolled);
    store_queue_free(&port->for_writer);
    store_queue_free(&port->for_reader);
    store_queue_free(&port->ungrouped);
    store_queue_free(&port->unread);
    store_queue_free(&port->unpolled);
}

static bool thread_start(struct rocks *rocks, struct rocks_thread *thread, void *(*run)(void *),
                         const char *name, struct refusal why)
{
    int error = pthread_create(&thread->id, NULL, run, rocks);
    if (error) return refuse(why, "cannot start the store's threads: %s", strerror(error));
    pthread_setname_np(thread->id, name);
    thread->started = true;
    return true;
}

static void thread_join(struct rocks_thread *thread)
{
    bell_ring(&thread->bell);
    if (thread->started) pthread_join(thread->id, NULL);
}

static struct store_port *rocks_port(struct store *store, uint32_t shard)
{
    struct rocks *rocks = rocks_of(store);
    CHECK(shard < rocks->options.shards);
    return &rocks->ports[shard].port;
}

static void rocks_call(struct store *store, struct store_request *request)
{
    struct rocks *rocks = rocks_of(store);
    struct store_port *port = &rocks->ports[rocks->options.shards].port;
    pthread_mutex_lock(&rocks->call_lock);
    port_submit(port, request);
    port_flush(port);
    while (!port_poll(port)) bell_wait(&rocks->call_bell);
    pthread_mutex_unlock(&rocks->call_lock);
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
    atomic_store(&rocks->closing, true);
    thread_join(&rocks->writer);
    thread_join(&rocks->reader);
    if (rocks->db) rocksdb_close(rocks->db);
    folder_close(&rocks->folder);

    for (uint32_t i = 0; i < rocks->port_count; i++) drop_requests(&rocks->ports[i]);
    free(rocks->ports);
    bell_free(&rocks->writer.bell);
    bell_free(&rocks->reader.bell);
    bell_free(&rocks->call_bell);
    pthread_mutex_destroy(&rocks->call_lock);
    free(rocks);
}

static struct rocks *rocks_new(const struct rocks_options *options, struct folder folder)
{
    struct rocks *rocks = NEW(struct rocks);
    rocks->store = (struct store){rocks_port, rocks_call, rocks_peek, rocks_close};
    rocks->options = *options;
    rocks->options.folder = NULL;
    rocks->folder = folder;
    open_ports(rocks);
    bell_init(&rocks->writer.bell);
    bell_init(&rocks->reader.bell);
    bell_init(&rocks->call_bell);
    pthread_mutex_init(&rocks->call_lock, NULL);
    return rocks;
}

/* New threads, RocksDB's among them, inherit the mask. Returns the one to put back. */
static sigset_t signals_leave_to_caller(void)
{
    sigset_t stops, callers;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, &callers);
    return callers;
}

static bool start(struct rocks *rocks, const struct rocks_options *options, struct refusal why)
{
    sigset_t callers = signals_leave_to_caller();
    rocks->db = database_open(options, rocks->folder.is_new, why);
    bool started = rocks->db && folder_establish(&rocks->folder, options->folder, why) &&
                   thread_start(rocks, &rocks->writer, rocks_run_writer, "store-writer", why) &&
                   thread_start(rocks, &rocks->reader, rocks_run_reader, "store-reader", why);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

struct store *rocks_open_in(const struct rocks_options *options, struct folder folder,
                            struct refusal why)
{
    CHECK(options->shards >= 1 && options->shards <= SHARDS_MAX);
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
