/* Completions, made from readiness. As with a ring, the work is done in the wait: it tries the
 * sends, sleeps, and then serves each ready socket once.
 *
 * Sockets are level-triggered, so what one wake leaves is there for the next. A socket is in the
 * epoll set only while an operation waits for it, so it can change shard without a word. */
#include "net/epoll.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "core/base/list.h"
#include "core/base/memory.h"
#include "core/base/table.h"
#include "net/listener.h"

enum {
    EVENTS_PER_WAKE = 4096,
    ACCEPTS_PER_WAKE = 256,
    INPUT_BYTES_PER_WAKE = EVENTS_PER_WAKE * BACKEND_CHUNK_BYTES,
    INPUT_BYTES_PER_SOCKET = 32 * 1024, /* In one wake. */
};

/* A descriptor's place in the epoll set. Its events carry this address. */
struct interest {
    int fd;
    uint32_t events; /* 0 while it is not in the set. */
};

/* The operations under way on one connection. It is freed with the last of them. */
struct watch {
    struct interest interest;
    struct conn *conn;
    bool receiving;
    const uint8_t *output; /* NULL unless a send is under way. */
    uint32_t output_size;
    struct list in_untried; /* Until the send's first try. After that it waits for room. */
};

struct epoll {
    struct backend backend;
    int set;
    struct interest bell, listener;
    uint32_t accepts; /* Under way, besides a multishot one. */
    bool accepting_all;
    struct table watches; /* By the connection's address. */
    struct list untried;

    /* Bounded by the limits above and by the operations under way, of which each ends once. */
    ARRAY(struct completion) completions;
    uint32_t taken, shown; /* Those from `shown` on came after the wake. */
    uint32_t input_size;
    uint8_t input[INPUT_BYTES_PER_WAKE];
    struct epoll_event events[EVENTS_PER_WAKE];
};

static struct epoll *epoll_of(struct io *io)
{
    return CONTAINER_OF(io, struct epoll, backend.io);
}

static void complete(struct epoll *epoll, struct completion completion)
{
    *ARRAY_PUSH(&epoll->completions) = completion;
}

/* Returns 0 or a negated errno. Leaving the set cannot fail. */
static int want(struct epoll *epoll, struct interest *interest, uint32_t events)
{
    if (events == interest->events) return 0;
    int change = !events ? EPOLL_CTL_DEL : interest->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    struct epoll_event event = {.events = events, .data.ptr = interest};
    if (epoll_ctl(epoll->set, change, interest->fd, &event) != 0) {
        CHECK(change != EPOLL_CTL_DEL);
        return -errno;
    }
    interest->events = events;
    return 0;
}

/* Ends one accept, the multishot one last. */
static void end_accept(struct epoll *epoll, int32_t result, uint64_t address)
{
    if (epoll->accepts > 0)
        epoll->accepts--;
    else
        epoll->accepting_all = false;
    complete(epoll, (struct completion){.op = IO_ACCEPT, .result = result, .address = address});
    if (epoll->accepts == 0 && !epoll->accepting_all) want(epoll, &epoll->listener, 0);
}

static void end_accepts(struct epoll *epoll, int32_t result)
{
    while (epoll->accepts > 0 || epoll->accepting_all) end_accept(epoll, result, 0);
}

static void epoll_accept(struct io *io, bool multishot)
{
    struct epoll *epoll = epoll_of(io);
    CHECK(!multishot || !epoll->accepting_all);
    epoll->accepting_all |= multishot;
    epoll->accepts += !multishot;
    int result = want(epoll, &epoll->listener, EPOLLIN);
    if (result < 0) end_accepts(epoll, result);
}

static void serve_listener(struct epoll *epoll)
{
    for (int i = 0; i < ACCEPTS_PER_WAKE && epoll->listener.events; i++) {
        struct sockaddr_storage peer = {0};
        socklen_t size = sizeof peer;
        int socket = accept4(epoll->listener.fd, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC);
        if (socket < 0) {
            if (errno != EAGAIN) end_accept(epoll, -errno, 0);
            return;
        }
        uint64_t address = listener_address(&peer);
        if (epoll->accepts > 0)
            end_accept(epoll, socket, address);
        else
            complete(epoll,
                     (struct completion){
                         .op = IO_ACCEPT, .result = socket, .more = true, .address = address});
    }
}

static struct watch *watch_of(struct epoll *epoll, struct conn *conn, int socket)
{
    struct watch *watch = table_get(&epoll->watches, (uintptr_t)conn);
    if (watch) return watch;
    watch = NEW(struct watch);
    *watch = (struct watch){.interest.fd = socket, .conn = conn};
    table_put(&epoll->watches, (uintptr_t)conn, watch);
    return watch;
}

static void end_receive(struct epoll *epoll, struct watch *watch, int32_t result)
{
    if (!watch->receiving) return;
    watch->receiving = false;
    complete(epoll, (struct completion){.op = IO_RECEIVE, .conn = watch->conn, .result = result});
}

static void end_send(struct epoll *epoll, struct watch *watch, int32_t result)
{
    if (!watch->output) return;
    watch->output = NULL;
    list_remove(&watch->in_untried);
    complete(epoll, (struct completion){.op = IO_SEND, .conn = watch->conn, .result = result});
}

/* Brings the epoll set into line with the operations. May free the watch. */
static void settle(struct epoll *epoll, struct watch *watch)
{
    bool needs_room = watch->output && !list_linked(&watch->in_untried);
    int result = want(epoll, &watch->interest,
                      (watch->receiving ? EPOLLIN : 0U) | (needs_room ? EPOLLOUT : 0U));
    if (result < 0) {
        end_receive(epoll, watch, result);
        end_send(epoll, watch, result);
    }
    if (watch->receiving || watch->output) return;
    want(epoll, &watch->interest, 0);
    free(table_remove(&epoll->watches, (uintptr_t)watch->conn));
}

static void try_send(struct epoll *epoll, struct watch *watch)
{
    ssize_t sent =
        send(watch->interest.fd, watch->output, watch->output_size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0 || errno != EAGAIN) end_send(epoll, watch, sent >= 0 ? (int32_t)sent : -errno);
}

static void try_receive(struct epoll *epoll, struct watch *watch, uint32_t bytes_max)
{
    uint8_t *bytes = epoll->input + epoll->input_size;
    ssize_t size = recv(watch->interest.fd, bytes, bytes_max, MSG_DONTWAIT);
    if (size <= 0) {
        if (size == 0 || errno != EAGAIN) end_receive(epoll, watch, size == 0 ? 0 : -errno);
        return;
    }
    epoll->input_size += (uint32_t)size;
    for (ssize_t at = 0; at < size; at += BACKEND_CHUNK_BYTES)
        complete(epoll, (struct completion){.op = IO_RECEIVE,
                                            .conn = watch->conn,
                                            .result = (int32_t)MIN(size - at, BACKEND_CHUNK_BYTES),
                                            .more = true,
                                            .bytes = bytes + at});
}

static void epoll_receive(struct io *io, struct conn *conn, int socket)
{
    struct epoll *epoll = epoll_of(io);
    struct watch *watch = watch_of(epoll, conn, socket);
    watch->receiving = true;
    settle(epoll, watch);
}

static void epoll_send(struct io *io, struct conn *conn, int socket, const uint8_t *bytes,
                       uint32_t size)
{
    struct epoll *epoll = epoll_of(io);
    struct watch *watch = watch_of(epoll, conn, socket);
    watch->output = bytes;
    watch->output_size = size;
    list_append(&epoll->untried, &watch->in_untried);
}

static void epoll_cancel(struct io *io, enum io_op op, struct conn *conn)
{
    struct epoll *epoll = epoll_of(io);
    if (op == IO_ACCEPT) {
        end_accepts(epoll, -ECANCELED);
        return;
    }
    struct watch *watch = table_get(&epoll->watches, (uintptr_t)conn);
    if (!watch) return;
    if (op == IO_RECEIVE) {
        end_receive(epoll, watch, -ECANCELED);
    } else {
        /* A ring too tries a send before it sees the cancellation behind it. */
        if (list_linked(&watch->in_untried)) try_send(epoll, watch);
        end_send(epoll, watch, -ECANCELED);
    }
    settle(epoll, watch);
}

static bool epoll_next(struct io *io, struct completion *completion)
{
    struct epoll *epoll = epoll_of(io);
    if (epoll->taken == epoll->shown) return false;
    *completion = epoll->completions.items[epoll->taken++];
    return true;
}

static void epoll_wake(struct io *io, uint32_t shard)
{
    backend_ring_bell(&epoll_of(io)->backend.options.addresses[shard]);
}

static void forget_taken(struct epoll *epoll)
{
    CHECK(epoll->taken == epoll->shown);
    struct completion *items = epoll->completions.items;
    epoll->completions.count -= epoll->taken;
    if (epoll->taken > 0)
        memmove(items, items + epoll->taken, epoll->completions.count * sizeof *items);
    epoll->taken = epoll->input_size = 0;
}

static void start_sends(struct epoll *epoll)
{
    for (struct list *link; (link = list_pop(&epoll->untried));) {
        struct watch *watch = CONTAINER_OF(link, struct watch, in_untried);
        try_send(epoll, watch);
        settle(epoll, watch);
    }
}

/* Not in epoll_wait(), which counts in milliseconds and cannot let activity gather. */
static void rest(struct epoll *epoll, uint64_t until_ms, bool or_activity)
{
    if (or_activity && epoll->completions.count > 0) return;
    struct timespec left = backend_time_until(&epoll->backend, until_ms);
    ppoll(&(struct pollfd){.fd = epoll->set, .events = POLLIN}, or_activity, &left, NULL);
}

/* A socket gets no more than its share of the input that is left, so floods starve nobody. */
static void serve_socket(struct epoll *epoll, struct watch *watch, uint32_t events,
                         uint32_t sockets_left)
{
    uint32_t share = (INPUT_BYTES_PER_WAKE - epoll->input_size) / sockets_left;
    if (watch->receiving && events & (EPOLLIN | EPOLLERR | EPOLLHUP))
        try_receive(epoll, watch, MIN(share, INPUT_BYTES_PER_SOCKET));
    if (watch->output && events & (EPOLLOUT | EPOLLERR | EPOLLHUP)) try_send(epoll, watch);
    settle(epoll, watch);
}

static void serve_ready(struct epoll *epoll)
{
    int count = epoll_wait(epoll->set, epoll->events, EVENTS_PER_WAKE, 0);
    CHECK(count >= 0 || errno == EINTR);
    for (int i = 0; i < count; i++) {
        struct interest *interest = epoll->events[i].data.ptr;
        if (interest == &epoll->listener)
            serve_listener(epoll);
        else if (interest != &epoll->bell)
            serve_socket(epoll, CONTAINER_OF(interest, struct watch, interest),
                         epoll->events[i].events, (uint32_t)(count - i));
    }
}

static void epoll_await(struct backend *backend, uint64_t until_ms, bool or_activity)
{
    struct epoll *epoll = epoll_of(&backend->io);
    forget_taken(epoll);
    start_sends(epoll);
    rest(epoll, until_ms, or_activity);
    serve_ready(epoll);
    epoll->shown = epoll->completions.count;
}

static void epoll_close(struct backend *backend)
{
    struct epoll *epoll = epoll_of(&backend->io);
    struct watch *watch;
    TABLE_EACH (watch, &epoll->watches) free(watch);
    table_free(&epoll->watches);
    free(epoll->completions.items);
    if (epoll->set >= 0) close(epoll->set);
    free(epoll);
}

struct backend *epoll_open(const struct backend_options *options, char *error, size_t error_size)
{
    struct epoll *epoll = NEW(struct epoll);
    epoll->backend = (struct backend){.io = {.accept = epoll_accept,
                                             .receive = epoll_receive,
                                             .send = epoll_send,
                                             .cancel = epoll_cancel,
                                             .next = epoll_next,
                                             .wake = epoll_wake},
                                      .wait = epoll_await,
                                      .close = epoll_close};
    backend_init(&epoll->backend, options);
    list_init(&epoll->untried);
    epoll->listener.fd = options->listener;
    epoll->bell.fd = options->addresses[options->shard].bell;
    CHECK(fcntl(options->listener, F_SETFL, O_NONBLOCK) == 0);

    /* The bell is edge-triggered, so its count is never read. At 64 bits it never fills. */
    epoll->set = epoll_create1(EPOLL_CLOEXEC);
    int result = epoll->set < 0 ? -errno : want(epoll, &epoll->bell, EPOLLIN | EPOLLET);
    if (result == 0) return &epoll->backend;
    snprintf(error, error_size, "the kernel refuses epoll: %s", strerror(-result));
    epoll_close(&epoll->backend);
    return NULL;
}
