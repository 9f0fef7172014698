#include "net/backend.h"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/check.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S (1000 * NS_PER_MS)

static int64_t ns_of(struct timespec time)
{
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return ns_of(now);
}

static int64_t elapsed_ns(const struct backend *backend)
{
    return clock_ns(CLOCK_MONOTONIC) - ns_of(backend->options.origin);
}

static uint64_t backend_now_ns(struct io *io)
{
    return (uint64_t)elapsed_ns(CONTAINER_OF(io, struct backend, io));
}

static struct moment backend_now(struct io *io)
{
    return (struct moment){backend_now_ns(io) / NS_PER_MS,
                           clock_ns(CLOCK_REALTIME_COARSE) / NS_PER_MS};
}

/* Called directly even beside a ring, which would hand a shutdown to a worker thread. */
static void backend_finish(struct io *io, int socket)
{
    (void)io;
    shutdown(socket, SHUT_WR);
}

static void backend_close_socket(struct io *io, int socket)
{
    (void)io;
    close(socket);
}

void backend_init(struct backend *backend, const struct backend_options *options)
{
    backend->options = *options;
    backend->io.finish = backend_finish;
    backend->io.close = backend_close_socket;
    backend->io.now = backend_now;
    backend->io.now_ns = backend_now_ns;
}

struct timespec backend_time_until(const struct backend *backend, uint64_t until_ms)
{
    int64_t left_ns = (int64_t)until_ms * NS_PER_MS - elapsed_ns(backend);
    left_ns = MAX(left_ns, 0);
    return (struct timespec){left_ns / NS_PER_S, left_ns % NS_PER_S};
}

uint64_t backend_wait(struct backend *backend, uint64_t until_ms, bool or_activity)
{
    int64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    backend->wait(backend, until_ms, or_activity);
    return (uint64_t)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
}

void backend_ring_bell(const struct backend_address *address)
{
    eventfd_write(address->bell, 1);
}
