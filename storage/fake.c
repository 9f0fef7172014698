#include "storage/fake.h"

#include "core/base/id.h"
#include "storage/fake/agenda.h"
#include "storage/fake/memory_rows.h"
#include "storage/store_queue.h"

struct fake_port {
    struct store_port port;
    struct fake *fake;
    uint32_t shard;
    uint64_t commits_due_ms; /* Nothing submitted from now on may be answered sooner. */
    struct agenda unflushed;
    struct store_queue answered;
};

struct shared_rows {
    struct memory_rows memory;
    uint32_t users;
};

struct fake {
    struct store store;
    struct shared_rows *shared;
    bool fenced;
    struct agenda flushed;
    uint64_t now_ms, sequence;
    struct fake_faults faults;
    fake_observer *observer, *answer_observer;
    void *observer_context, *answer_context;
    uint32_t shards;
    ARRAY(struct fake_port *) ports; /* Never shrinks, since a port lasts as long as the store. */
};

static struct fake *fake_of(struct store *store)
{
    return CONTAINER_OF(store, struct fake, store);
}

static struct fake_port *port_of(struct store_port *port)
{
    return CONTAINER_OF(port, struct fake_port, port);
}

static enum store_status fault_for(const struct fake *fake, const struct store_request *request)
{
    return request->call == STORE_COMMIT ? fake->faults.commit_status : fake->faults.read_status;
}

static void answer(struct fake *fake, struct store_request *request, enum store_status fault)
{
    if (fake->fenced && request->call == STORE_COMMIT) fault = STORE_FAILED;
    if (fault == STORE_OK)
        rows_answer(&fake->shared->memory.rows, request);
    else
        rows_refuse(request, fault);
}

static void port_submit(struct store_port *base, struct store_request *request)
{
    struct fake_port *port = port_of(base);
    struct fake *fake = port->fake;
    if (fake->observer) fake->observer(fake->observer_context, port->shard, request);

    bool commit = request->call == STORE_COMMIT;
    uint32_t delay_ms = commit ? fake->faults.commit_delay_ms : fake->faults.read_delay_ms;
    struct appointment appointment = {
        .due_ms = MAX(fake->now_ms + delay_ms, port->commits_due_ms),
        .sequence = fake->sequence++,
        .request = request,
        .shard = port->shard,
        .fault = fault_for(fake, request),
    };
    if (commit) port->commits_due_ms = appointment.due_ms;
    agenda_add(&port->unflushed, appointment);
}

static void port_flush(struct store_port *base)
{
    struct fake_port *port = port_of(base);
    for (struct appointment each; agenda_take(&port->unflushed, UINT64_MAX, &each);)
        agenda_add(&port->fake->flushed, each);
}

static struct store_request *port_poll(struct store_port *base)
{
    return store_queue_pop(&port_of(base)->answered);
}

static void open_ports(struct fake *fake, uint32_t shards)
{
    CHECK(shards >= 1 && shards <= SHARDS_MAX);
    fake->shards = shards;
    for (uint32_t shard = fake->ports.count; shard < shards; shard++) {
        struct fake_port *port = NEW(struct fake_port);
        port->port = (struct store_port){port_submit, port_flush, port_poll};
        port->fake = fake;
        port->shard = shard;
        *ARRAY_PUSH(&fake->ports) = port;
    }
}

static void drop_requests(struct fake *fake)
{
    agenda_free(&fake->flushed);
    for (uint32_t shard = 0; shard < fake->ports.count; shard++) {
        struct fake_port *port = fake->ports.items[shard];
        agenda_free(&port->unflushed);
        store_queue_free(&port->answered);
        port->commits_due_ms = 0;
    }
}

static struct store_port *fake_port(struct store *store, uint32_t shard)
{
    struct fake *fake = fake_of(store);
    CHECK(shard < fake->shards);
    return &fake->ports.items[shard]->port;
}

static void fake_call(struct store *store, struct store_request *request)
{
    struct fake *fake = fake_of(store);
    answer(fake, request, fault_for(fake, request));
}

static bool fake_peek(struct store *store, struct key key, struct buffer *value)
{
    return rows_peek(&fake_of(store)->shared->memory.rows, &key, value);
}

static void fake_close(struct store *store)
{
    struct fake *fake = fake_of(store);
    drop_requests(fake);
    for (uint32_t shard = 0; shard < fake->ports.count; shard++) free(fake->ports.items[shard]);
    free(fake->ports.items);
    if (--fake->shared->users == 0) {
        memory_rows_free(&fake->shared->memory);
        free(fake->shared);
    }
    free(fake);
}

static struct store *open_on(struct shared_rows *shared, uint32_t shards)
{
    struct fake *fake = NEW(struct fake);
    fake->store = (struct store){fake_port, fake_call, fake_peek, fake_close};
    fake->shared = shared;
    shared->users++;
    open_ports(fake, shards);
    return &fake->store;
}

struct store *fake_open(uint32_t shards)
{
    struct shared_rows *shared = NEW(struct shared_rows);
    memory_rows_init(&shared->memory);
    return open_on(shared, shards);
}

struct store *fake_share(struct store *store)
{
    return open_on(fake_of(store)->shared, 1);
}

void fake_fence(struct store *store)
{
    fake_of(store)->fenced = true;
}

struct fake_faults *fake_faults(struct store *store)
{
    return &fake_of(store)->faults;
}

void fake_observe(struct store *store, fake_observer *observer, void *context)
{
    struct fake *fake = fake_of(store);
    fake->observer = observer;
    fake->observer_context = context;
}

void fake_observe_answers(struct store *store, fake_observer *observer, void *context)
{
    struct fake *fake = fake_of(store);
    fake->answer_observer = observer;
    fake->answer_context = context;
}

void fake_advance(struct store *store, uint64_t now_ms)
{
    struct fake *fake = fake_of(store);
    fake->now_ms = now_ms;
    for (struct appointment due; agenda_take(&fake->flushed, now_ms, &due);) {
        answer(fake, due.request, due.fault);
        if (fake->answer_observer)
            fake->answer_observer(fake->answer_context, due.shard, due.request);
        store_queue_push(&fake->ports.items[due.shard]->answered, due.request);
    }
}

void fake_crash(struct store *store, uint32_t shards)
{
    struct fake *fake = fake_of(store);
    drop_requests(fake);
    open_ports(fake, shards);
    fake->now_ms = 0;
    fake->fenced = false;
}

bool fake_damage(struct store *store, struct key key)
{
    return memory_rows_damage(&fake_of(store)->shared->memory, &key);
}

uint32_t fake_count(struct store *store, struct key prefix)
{
    return memory_rows_count(&fake_of(store)->shared->memory, &prefix);
}
