#include "tests/rig/network.h"

#include <errno.h>
#include <xxhash.h>

enum { WINDOW_BYTES = 1 << 20, RECEIVE_BYTES = 256 };

static struct endpoint *endpoint_of(struct io *io)
{
    return CONTAINER_OF(io, struct endpoint, io);
}

static struct wire *wire_of(struct io *io, int socket)
{
    struct network *network = endpoint_of(io)->network;
    for (uint32_t i = 0; i < network->wires.count; i++) {
        struct wire *wire = network->wires.items[i];
        if (wire->socket == socket && !wire->closed) return wire;
    }
    check_failed("an open socket", __FILE__, __LINE__);
}

static void fake_accept(struct io *io, bool multishot)
{
    struct endpoint *endpoint = endpoint_of(io);
    CHECK(endpoint->accepts == 0 || (!multishot && !endpoint->multishot));
    endpoint->accepts++;
    endpoint->multishot = multishot;
}

/* One of each kind at a time, and both from the same shard. */
static void begin(struct operation *operation, const struct operation *other, struct io *io,
                  struct conn *conn)
{
    CHECK(!operation->endpoint && (!other->endpoint || other->endpoint == endpoint_of(io)));
    *operation = (struct operation){.endpoint = endpoint_of(io), .conn = conn};
}

static void fake_receive(struct io *io, struct conn *conn, int socket)
{
    struct wire *wire = wire_of(io, socket);
    begin(&wire->receive, &wire->send, io, conn);
}

static void fake_send(struct io *io, struct conn *conn, int socket, const uint8_t *bytes,
                      uint32_t size)
{
    struct wire *wire = wire_of(io, socket);
    CHECK(size > 0 && !wire->ended);
    begin(&wire->send, &wire->receive, io, conn);
    wire->send_bytes = bytes;
    wire->send_size = size;
}

static void fake_cancel(struct io *io, enum io_op op, struct conn *conn)
{
    struct endpoint *endpoint = endpoint_of(io);
    if (op == IO_ACCEPT) endpoint->accepts_cancelled = endpoint->accepts > 0;
    for (uint32_t i = 0; conn && i < endpoint->network->wires.count; i++) {
        struct wire *wire = endpoint->network->wires.items[i];
        struct operation *operation = op == IO_SEND ? &wire->send : &wire->receive;
        if (operation->endpoint == endpoint && operation->conn == conn) operation->cancelled = true;
    }
}

static void fake_finish(struct io *io, int socket)
{
    struct wire *wire = wire_of(io, socket);
    CHECK(!wire->send.endpoint);
    wire->ended = true;
}

static void fake_close(struct io *io, int socket)
{
    struct wire *wire = wire_of(io, socket);
    CHECK(!wire->send.endpoint && !wire->receive.endpoint);
    wire->ended = wire->closed = true;
    endpoint_of(io)->network->sockets_open--;
}

static bool fake_next(struct io *io, struct completion *completion)
{
    struct endpoint *endpoint = endpoint_of(io);
    if (endpoint->taken == endpoint->completions.count) return false;
    *completion = endpoint->completions.items[endpoint->taken++];
    if (completion->op == IO_RECEIVE && completion->result > 0) {
        completion->bytes = endpoint->received.bytes + endpoint->received_taken;
        endpoint->received_taken += (uint32_t)completion->result;
    }
    return true;
}

static void fake_wake(struct io *io, uint32_t shard)
{
    endpoint_of(io)->network->endpoints[shard].woken = true;
}

static struct moment fake_now(struct io *io)
{
    return endpoint_of(io)->network->now;
}

static uint64_t fake_now_ns(struct io *io)
{
    return fake_now(io).ms * 1000000;
}

void network_open(struct network *network, uint32_t shards)
{
    network->shards = shards;
    network->endpoints = memory_new(shards, sizeof *network->endpoints);
    for (uint32_t shard = 0; shard < shards; shard++)
        network->endpoints[shard] = (struct endpoint){
            .io = {fake_accept, fake_receive, fake_send, fake_cancel, fake_finish, fake_close,
                   fake_next, fake_wake, fake_now, fake_now_ns},
            .network = network,
            .shard = shard,
        };
}

/* Frees the wires that both sides are done with. */
static void reap(struct network *network)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < network->wires.count; i++) {
        struct wire *wire = network->wires.items[i];
        if (!wire->closed || !wire->hung_up) {
            network->wires.items[kept++] = wire;
            continue;
        }
        buffer_free(&wire->to_server);
        buffer_free(&wire->to_client);
        free(wire);
    }
    network->wires.count = kept;
}

void network_close(struct network *network)
{
    for (uint32_t i = 0; i < network->wires.count; i++) {
        struct wire *wire = network->wires.items[i];
        wire->accepted = wire->ended = wire->closed = true;
        wire->send = wire->receive = (struct operation){0};
    }
    reap(network);
    for (uint32_t shard = 0; shard < network->shards; shard++) {
        free(network->endpoints[shard].completions.items);
        buffer_free(&network->endpoints[shard].received);
    }
    free(network->endpoints);
    network->endpoints = NULL;
    network->shards = network->sockets_open = 0;
}

struct wire *network_connect(struct network *network, uint32_t shard, uint64_t address)
{
    struct wire *wire = NEW(struct wire);
    *wire = (struct wire){.window = WINDOW_BYTES,
                          .socket = ++network->last_socket,
                          .shard = shard,
                          .address = address};
    *ARRAY_PUSH(&network->wires) = wire;
    return wire;
}

void wire_hang_up(struct wire *wire)
{
    wire->hung_up = true;
}

void wire_refuse(struct wire *wire)
{
    wire->accepted = wire->ended = wire->closed = true;
}

static bool mishap(struct network *network, uint32_t one_in)
{
    bool happens = network->rough && random_below(&network->random, one_in) == 0;
    network->mishaps += happens;
    return happens;
}

static uint32_t portion(struct network *network, uint32_t size)
{
    return mishap(network, 3) ? 1 + random_below(&network->random, size) : size;
}

static void complete(struct operation *operation, enum io_op op, int32_t result, bool more)
{
    *ARRAY_PUSH(&operation->endpoint->completions) =
        (struct completion){.op = op, .conn = operation->conn, .result = result, .more = more};
    if (!more) *operation = (struct operation){0};
}

static void gather_accept(struct endpoint *endpoint, struct wire *wire)
{
    struct network *network = endpoint->network;
    wire->accepted = true;
    network->sockets_open++;
    network->sockets_open_max = MAX(network->sockets_open_max, network->sockets_open);
    endpoint->accepts -= !endpoint->multishot;
    *ARRAY_PUSH(&endpoint->completions) = (struct completion){.op = IO_ACCEPT,
                                                              .result = wire->socket,
                                                              .more = endpoint->multishot,
                                                              .address = wire->address};
}

/* As in the kernel, bytes can still arrive after a receive has been cancelled. */
static void gather_receive(struct endpoint *endpoint, struct wire *wire)
{
    struct network *network = endpoint->network;
    while (wire->to_server.size > 0) {
        if (mishap(network, 20)) {
            complete(&wire->receive, IO_RECEIVE, -ENOBUFS, false);
            return;
        }
        uint32_t size = portion(network, MIN(wire->to_server.size, RECEIVE_BYTES));
        bool more = !mishap(network, 20);
        buffer_append(&endpoint->received, wire->to_server.bytes, size);
        buffer_consume(&wire->to_server, size);
        complete(&wire->receive, IO_RECEIVE, (int32_t)size, more);
        if (!more || mishap(network, 4)) return;
    }
    if (wire->receive.cancelled)
        complete(&wire->receive, IO_RECEIVE, -ECANCELED, false);
    else if (wire->hung_up)
        complete(&wire->receive, IO_RECEIVE, 0, false);
}

static void gather_send(struct endpoint *endpoint, struct wire *wire)
{
    struct network *network = endpoint->network;
    uint32_t room = wire->window - MIN(wire->window, wire->to_client.size);
    if (wire->hung_up) {
        complete(&wire->send, IO_SEND, -EPIPE, false);
    } else if (wire->send.cancelled && (room == 0 || mishap(network, 2))) {
        complete(&wire->send, IO_SEND, -ECANCELED, false);
    } else if (room > 0) {
        uint32_t size = portion(network, MIN(room, wire->send_size));
        uint64_t occasion = network->now.ms << 24 ^ (uint64_t)wire->socket;
        network->digest = XXH3_64bits_withSeed(wire->send_bytes, size, network->digest + occasion);
        buffer_append(&wire->to_client, wire->send_bytes, size);
        complete(&wire->send, IO_SEND, (int32_t)size, false);
    }
}

static bool is_due(const struct endpoint *endpoint, const struct wire *wire)
{
    if (!wire->accepted) return wire->shard == endpoint->shard && endpoint->accepts > 0;
    return wire->send.endpoint == endpoint ||
           (wire->receive.endpoint == endpoint &&
            (wire->to_server.size > 0 || wire->receive.cancelled || wire->hung_up));
}

bool network_gather(struct network *network, uint32_t shard)
{
    struct endpoint *endpoint = &network->endpoints[shard];
    if (endpoint->taken == endpoint->completions.count)
        endpoint->taken = endpoint->completions.count = endpoint->received_taken =
            endpoint->received.size = 0;
    reap(network);

    for (uint32_t i = 0; i < network->wires.count; i++) {
        struct wire *wire = network->wires.items[i];
        if (!is_due(endpoint, wire) || mishap(network, 4)) continue;
        if (!wire->accepted) gather_accept(endpoint, wire);
        if (wire->receive.endpoint == endpoint) gather_receive(endpoint, wire);
        if (wire->send.endpoint == endpoint) gather_send(endpoint, wire);
    }
    for (; endpoint->accepts_cancelled && endpoint->accepts > 0; endpoint->accepts--)
        *ARRAY_PUSH(&endpoint->completions) =
            (struct completion){.op = IO_ACCEPT, .result = -ECANCELED};
    endpoint->accepts_cancelled = false;
    return endpoint->woken || endpoint->completions.count > 0;
}
