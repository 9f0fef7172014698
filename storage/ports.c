#include "storage/ports.h"

#include <string.h>

#include "core/base/id.h"

static struct shard_port *port_of(struct store_port *port)
{
    return CONTAINER_OF(port, struct shard_port, port);
}

static void port_submit(struct store_port *base, struct store_request *request)
{
    struct shard_port *port = port_of(base);
    if (request->call == STORE_COMMIT) atomic_fetch_add(&port->commits_out, 1);
    bool in_commit_order = atomic_load(&port->commits_out) > 0;
    store_queue_push(in_commit_order ? &port->for_writer : &port->for_reader, request);
}

static void release_reads(struct shard_port *port, struct store_queue *reads)
{
    if (handoff_give(&port->to_reader, reads)) bell_ring(&port->ports->reader.bell);
}

static void port_flush(struct store_port *base)
{
    struct shard_port *port = port_of(base);
    if (handoff_give(&port->to_writer, &port->for_writer)) bell_ring(&port->ports->writer.bell);
    release_reads(port, &port->for_reader);
}

static struct store_request *port_poll(struct store_port *base)
{
    struct shard_port *port = port_of(base);
    if (!port->unpolled.first) handoff_take(&port->to_shard, &port->unpolled);
    return store_queue_pop(&port->unpolled);
}

void port_deliver(struct shard_port *port, struct store_queue *answers)
{
    struct ports *ports = port->ports;
    if (!handoff_give(&port->to_shard, answers)) return;
    if (port->shard < ports->count - 1)
        ports->wake(ports->context, port->shard);
    else
        bell_ring(&ports->call_bell);
}

void ports_init(struct ports *ports, uint32_t shards, void (*wake)(void *context, uint32_t shard),
                void *context)
{
    CHECK(shards >= 1 && shards <= SHARDS_MAX);
    *ports = (struct ports){.count = shards + 1, .wake = wake, .context = context};
    ports->each = aligned_alloc(CACHE_LINE_BYTES, ports->count * sizeof *ports->each);
    CHECK(ports->each);
    for (uint32_t shard = 0; shard < ports->count; shard++)
        ports->each[shard] = (struct shard_port){
            .port = {port_submit, port_flush, port_poll},
            .ports = ports,
            .shard = shard,
        };
    bell_init(&ports->writer.bell);
    bell_init(&ports->reader.bell);
    bell_init(&ports->call_bell);
    pthread_mutex_init(&ports->call_lock, NULL);
}

sigset_t signals_leave_to_caller(void)
{
    sigset_t stops, callers;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, &callers);
    return callers;
}

static bool thread_start(struct store_thread *thread, void *(*run)(void *), void *store,
                         const char *name, struct refusal why)
{
    sigset_t callers = signals_leave_to_caller();
    int error = pthread_create(&thread->id, NULL, run, store);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (error) return refuse(why, "cannot start the store's threads: %s", strerror(error));
    pthread_setname_np(thread->id, name);
    thread->started = true;
    return true;
}

bool ports_start(struct ports *ports, void *(*writer)(void *), void *(*reader)(void *), void *store,
                 struct refusal why)
{
    return thread_start(&ports->writer, writer, store, "store-writer", why) &&
           thread_start(&ports->reader, reader, store, "store-reader", why);
}

static void thread_join(struct store_thread *thread)
{
    bell_ring(&thread->bell);
    if (thread->started) pthread_join(thread->id, NULL);
}

static void drop_requests(struct shard_port *port)
{
    handoff_take(&port->to_writer, &port->ungrouped);
    handoff_take(&port->to_reader, &port->unread);
    handoff_take(&port->to_shard, &port->unpolled);
    store_queue_free(&port->for_writer);
    store_queue_free(&port->for_reader);
    store_queue_free(&port->ungrouped);
    store_queue_free(&port->grouped);
    store_queue_free(&port->unread);
    store_queue_free(&port->unpolled);
}

void ports_close(struct ports *ports)
{
    atomic_store(&ports->closing, true);
    thread_join(&ports->writer);
    thread_join(&ports->reader);
    for (uint32_t i = 0; i < ports->count; i++) drop_requests(&ports->each[i]);
    free(ports->each);
    bell_free(&ports->writer.bell);
    bell_free(&ports->reader.bell);
    bell_free(&ports->call_bell);
    pthread_mutex_destroy(&ports->call_lock);
}

struct store_port *ports_of_shard(struct ports *ports, uint32_t shard)
{
    CHECK(shard < ports->count - 1);
    return &ports->each[shard].port;
}

void ports_call(struct ports *ports, struct store_request *request)
{
    struct store_port *port = &ports->each[ports->count - 1].port;
    pthread_mutex_lock(&ports->call_lock);
    port_submit(port, request);
    port_flush(port);
    while (!port_poll(port)) bell_wait(&ports->call_bell);
    pthread_mutex_unlock(&ports->call_lock);
}

bool ports_gather(struct ports *ports, void (*stage)(void *context, struct store_request *commit),
                  void *context)
{
    uint32_t room = GROUP_OPS_MAX;
    for (uint32_t i = 0; i < ports->count; i++) {
        struct shard_port *port = &ports->each[(ports->first_gathered + i) % ports->count];
        struct store_queue reads = {0};
        handoff_take(&port->to_writer, &port->ungrouped);
        for (struct store_request *request; (request = port->ungrouped.first);) {
            bool commit = request->call == STORE_COMMIT;
            uint32_t ops = commit ? MAX(request->ops.count, 1) : 0;
            if (ops > room) break;
            room -= ops;
            if (commit) stage(context, request);
            store_queue_pop(&port->ungrouped);
            store_queue_push(commit || port->grouped.first ? &port->grouped : &reads, request);
        }
        release_reads(port, &reads);
    }
    if (room == GROUP_OPS_MAX) return false;
    ports->first_gathered = (ports->first_gathered + 1) % ports->count;
    return true;
}

void ports_report(struct ports *ports)
{
    for (struct shard_port *port = ports->each; port < ports->each + ports->count; port++) {
        struct store_queue commits = {0}, reads = {0};
        for (struct store_request *request; (request = store_queue_pop(&port->grouped));) {
            bool commit = request->call == STORE_COMMIT;
            if (commit) atomic_fetch_sub(&port->commits_out, 1);
            store_queue_push(commit ? &commits : &reads, request);
        }
        port_deliver(port, &commits);
        release_reads(port, &reads);
    }
}
