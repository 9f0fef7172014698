#include "perf/bench/wire.h"

#include <errno.h>
#include <liburing.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"

enum {
    SUBMISSIONS = 1024,
    COMPLETIONS = 16384,
    BUFFERS = 4096,
    BUFFER_BYTES = 4096,
    BUFFER_RING_BYTES = BUFFERS * sizeof(struct io_uring_buf),
    BUFFER_GROUP = 0,
    NARROW_BYTES = 4096,
    READS_AT_ONCE = 192,
};

struct wire {
    struct addrinfo *server;
    ARRAY(struct addrinfo *) sources;
    enum tunnel_kind transport;
    uint32_t connects;
    struct io_uring ring;
    struct io_uring_buf_ring *buffer_ring;
    struct list unsent;
    bool behind; /* More has probably arrived than the last exchange read. */
    uint8_t buffers[BUFFERS][BUFFER_BYTES];
};

static struct addrinfo *resolve(const char *address)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || !colon[1]) {
        say("'%s' is not HOST:PORT", address);
        return NULL;
    }
    int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);

    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, colon + 1, &hints, &found);
    if (error) say("cannot resolve %s: %s", address, gai_strerror(error));
    return error ? NULL : found;
}

static bool add_source(struct wire *wire, const char *address)
{
    struct addrinfo *found, hints = {.ai_family = wire->server->ai_family,
                                     .ai_socktype = SOCK_STREAM,
                                     .ai_flags = AI_NUMERICHOST};
    int error = getaddrinfo(address, NULL, &hints, &found);
    if (error) return FAIL("--source %s: %s", address, gai_strerror(error));
    *ARRAY_PUSH(&wire->sources) = found;
    return true;
}

static void provide_buffer(struct wire *wire, uint16_t id)
{
    io_uring_buf_ring_add(wire->buffer_ring, wire->buffers[id], BUFFER_BYTES, id,
                          io_uring_buf_ring_mask(BUFFERS), 0);
    io_uring_buf_ring_advance(wire->buffer_ring, 1);
}

/* Returns 0 or a negated errno. */
static int open_ring(struct wire *wire)
{
    struct io_uring_params params = {
        .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_CQSIZE |
                 IORING_SETUP_SUBMIT_ALL,
        .cq_entries = COMPLETIONS,
    };
    int result = io_uring_queue_init_params(SUBMISSIONS, &wire->ring, &params);
    if (result < 0) return result;

    for (int id = 0; id < BUFFERS; id++) provide_buffer(wire, (uint16_t)id);
    struct io_uring_buf_reg buffers = {
        .ring_addr = (uintptr_t)wire->buffer_ring, .ring_entries = BUFFERS, .bgid = BUFFER_GROUP};
    result = io_uring_register_buf_ring(&wire->ring, &buffers, 0);
    if (result < 0) io_uring_queue_exit(&wire->ring);
    return result;
}

static void free_wire(struct wire *wire)
{
    munmap(wire->buffer_ring, BUFFER_RING_BYTES);
    freeaddrinfo(wire->server);
    for (uint32_t i = 0; i < wire->sources.count; i++) freeaddrinfo(wire->sources.items[i]);
    free(wire->sources.items);
    free(wire);
}

struct wire *wire_open(const char *address, const char *const *sources, enum tunnel_kind transport)
{
    struct addrinfo *server = resolve(address);
    if (!server) return NULL;
    struct wire *wire = NEW(struct wire);
    wire->server = server;
    wire->transport = transport;
    list_init(&wire->unsent);
    wire->buffer_ring =
        mmap(NULL, BUFFER_RING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(wire->buffer_ring != MAP_FAILED);

    while (*sources && add_source(wire, *sources)) sources++;
    if (!*sources) {
        int result = open_ring(wire);
        if (result == 0) return wire;
        say("the kernel refuses io_uring: %s", strerror(-result));
    }
    free_wire(wire);
    return NULL;
}

/* Deferred receives run only inside this thread's calls, so none can write to a buffer later. */
void wire_close(struct wire *wire)
{
    io_uring_queue_exit(&wire->ring);
    free_wire(wire);
}

static struct io_uring_sqe *next_submission(struct wire *wire)
{
    struct io_uring_sqe *sqe;
    while (!(sqe = io_uring_get_sqe(&wire->ring))) {
        int result = io_uring_submit(&wire->ring);
        CHECK(result >= 0 || result == -EINTR || result == -EAGAIN);
    }
    return sqe;
}

static void arm_receive(struct wire *wire, struct link *link)
{
    struct io_uring_sqe *sqe = next_submission(wire);
    link->receiving = true;
    io_uring_prep_recv_multishot(sqe, link->socket, NULL, 0, 0);
    sqe->flags |= IOSQE_BUFFER_SELECT;
    sqe->buf_group = BUFFER_GROUP;
    io_uring_sqe_set_data(sqe, link);
}

/* The port is left to connect(), which can share one between servers and searches far faster. */
static bool bind_source(struct wire *wire, int socket)
{
    if (wire->sources.count == 0) return true;
    const struct addrinfo *source = wire->sources.items[wire->connects++ % wire->sources.count];
    return setsockopt(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int)) == 0 &&
           bind(socket, source->ai_addr, source->ai_addrlen) == 0;
}

static bool tune(const struct link *link)
{
    int narrow_bytes = NARROW_BYTES;
    return setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
           (!link->narrow ||
            setsockopt(link->socket, SOL_SOCKET, SO_RCVBUF, &narrow_bytes, sizeof(int)) == 0);
}

static void dial(struct wire *wire, struct link *link, const struct addrinfo *server)
{
    CHECK(!link->receiving);
    wire_release(link);
    if (wire->transport != TUNNEL_TCP) link->tunnel = tunnel_new(wire->transport);
    link->deaf = false;
    link->socket = socket(server->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    link->has_socket = link->socket >= 0;
    if (link->has_socket && bind_source(wire, link->socket) && tune(link) &&
        (connect(link->socket, server->ai_addr, server->ai_addrlen) == 0 || errno == EINPROGRESS))
        arm_receive(wire, link);
    else
        wr_client_lost(link->client, strerror(errno));
}

void wire_connect(struct wire *wire, struct link *link)
{
    wr_client_open(link->client);
    dial(wire, link, wire->server);
}

static const uint8_t *output_of(struct link *link, size_t *size)
{
    const uint8_t *bytes = wr_client_output(link->client, size);
    if (!link->tunnel) return bytes;
    tunnel_send(link->tunnel, bytes, *size);
    wr_client_sent(link->client, *size);
    *size = link->tunnel->to_server.size;
    return link->tunnel->to_server.bytes;
}

static void note_sent(struct link *link, size_t size)
{
    if (link->tunnel)
        buffer_consume(&link->tunnel->to_server, size);
    else
        wr_client_sent(link->client, size);
}

static void take_input(struct link *link, const uint8_t *bytes, size_t size, uint64_t now_us)
{
    if (link->tunnel) {
        tunnel_receive(link->tunnel, bytes, size);
        bytes = link->tunnel->stream.bytes;
        size = link->tunnel->stream.size;
        link->tunnel->stream.size = 0;
    }
    if (size > 0) wr_client_receive(link->client, bytes, size, now_us);
}

/* Not through the ring, which would need its own copy of the bytes: the system call is a small
 * part of what a send costs. */
void wire_send(struct wire *wire, struct link *link)
{
    size_t size;
    const uint8_t *bytes = output_of(link, &size);
    ssize_t sent = size ? send(link->socket, bytes, size, MSG_NOSIGNAL) : 0;
    if (sent > 0) note_sent(link, (size_t)sent);
    if (sent < 0 && errno != EAGAIN) wr_client_lost(link->client, strerror(errno));

    if (sent == (ssize_t)size)
        list_remove(&link->in_unsent);
    else if (!list_linked(&link->in_unsent))
        list_append(&wire->unsent, &link->in_unsent);
}

void wire_stop_reading(struct wire *wire, struct link *link)
{
    struct io_uring_sqe *sqe = next_submission(wire);
    io_uring_prep_cancel(sqe, link, 0);
    io_uring_sqe_set_data(sqe, NULL);
    link->deaf = true;
}

void wire_resume_reading(struct wire *wire, struct link *link)
{
    link->deaf = false;
    if (!link->receiving) arm_receive(wire, link);
}

/* Connecting to no address resets a connection at once, though the ring still holds its socket. */
void wire_drop(struct link *link, bool reset)
{
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    if (!reset || connect(link->socket, &nowhere, sizeof nowhere) != 0)
        shutdown(link->socket, SHUT_RDWR);
    wr_client_lost(link->client, "it dropped its connection");
}

/* Once the ring has let go of the old socket. */
static void follow(struct wire *wire, struct link *link)
{
    const struct wr_handoff *handoff = wr_client_handoff(link->client);
    char address[WR_HOST_BYTES_MAX + sizeof "[]:65535"];
    snprintf(address, sizeof address, "[%s]:%u", handoff->host, handoff->port);
    struct addrinfo *server = resolve(address);
    if (!server) {
        wr_client_lost(link->client, "it was handed to an unknown host");
        return;
    }
    wr_client_follow(link->client);
    dial(wire, link, server);
    freeaddrinfo(server);
    wire_send(wire, link);
}

static void complete(struct wire *wire, const struct io_uring_cqe *cqe, uint64_t now_us)
{
    struct link *link = io_uring_cqe_get_data(cqe);
    if (!link) return;
    link->receiving = cqe->flags & IORING_CQE_F_MORE;
    if (cqe->flags & IORING_CQE_F_BUFFER) {
        uint16_t id = (uint16_t)(cqe->flags >> IORING_CQE_BUFFER_SHIFT);
        take_input(link, wire->buffers[id], (size_t)MAX(cqe->res, 0), now_us);
        provide_buffer(wire, id);
        wire_send(wire, link);
    }
    if (wr_client_handoff(link->client)) {
        if (link->receiving)
            shutdown(link->socket, SHUT_RDWR);
        else
            follow(wire, link);
        return;
    }
    if (cqe->res <= 0 && cqe->res != -ENOBUFS && cqe->res != -ECANCELED)
        wr_client_lost(link->client, cqe->res ? strerror(-cqe->res) : "the server hung up");

    if (wr_client_state(link->client) == WR_STATE_CLOSED)
        shutdown(link->socket, SHUT_RDWR);
    else if (!link->receiving && !link->deaf)
        arm_receive(wire, link);
}

static void sleep_until(uint64_t until_us)
{
    uint64_t now_us = wr_now_us();
    if (until_us > now_us) usleep((useconds_t)(until_us - now_us));
}

/* The kernel receives until it has as many as are asked for, so asking for all would keep the bots
 * in here for as long as the server sends, with their inputs overdue. */
static unsigned receive_some(struct wire *wire)
{
    struct __kernel_timespec at_once = {0};
    struct io_uring_cqe *first;
    int result =
        io_uring_submit_and_wait_timeout(&wire->ring, &first, READS_AT_ONCE, &at_once, NULL);
    CHECK(result >= 0 || result == -ETIME || result == -EINTR || result == -EAGAIN ||
          result == -EBUSY);
    return io_uring_cq_ready(&wire->ring);
}

void wire_exchange(struct wire *wire, uint64_t until_us)
{
    if (!wire->behind) sleep_until(until_us);
    unsigned ready = receive_some(wire);
    wire->behind = ready >= READS_AT_ONCE / 2;
    for (uint64_t now_us = wr_now_us(); ready > 0; ready--) {
        struct io_uring_cqe *cqe;
        CHECK(io_uring_peek_cqe(&wire->ring, &cqe) == 0);
        complete(wire, cqe, now_us);
        io_uring_cqe_seen(&wire->ring, cqe);
    }
    LIST_EACH_SAFE (each, &wire->unsent)
        wire_send(wire, CONTAINER_OF(each, struct link, in_unsent));
}

/* The ring lets go of a socket some time after it is closed, so close() alone would not hang up. */
void wire_release(struct link *link)
{
    tunnel_free(link->tunnel);
    link->tunnel = NULL;
    if (!link->has_socket) return;
    shutdown(link->socket, SHUT_RDWR);
    close(link->socket);
    link->has_socket = false;
}
