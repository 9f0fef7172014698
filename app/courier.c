#include "app/courier.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "core/base/memory.h"

enum { SLEEP_MS_MAX = 60000 };

struct courier {
    struct link *link;
    struct hub *_Atomic hub; /* NULL until it is started. */
    int bell;
    pthread_t thread;
    bool has_thread;
    atomic_bool closing;
    void (*wake)(void *context, uint32_t shard);
    void *context;
};

static void ring(void *context)
{
    const struct courier *courier = context;
    CHECK(eventfd_write(courier->bell, 1) == 0);
}

static void wake_shard(void *context, uint32_t shard)
{
    const struct courier *courier = context;
    courier->wake(courier->context, shard);
}

static int64_t clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *run(void *argument)
{
    struct courier *courier = argument;
    pthread_setname_np(pthread_self(), "bus");
    for (;;) {
        bool is_last = courier->closing;
        struct hub *hub = courier->hub;
        struct moment now = {(uint64_t)clock_ms(CLOCK_MONOTONIC), clock_ms(CLOCK_REALTIME)};
        uint64_t due_ms = hub ? hub_run(hub, now) : UINT64_MAX;
        if (is_last) return NULL;

        struct pollfd bell = {.fd = courier->bell, .events = POLLIN};
        eventfd_t rings;
        if (poll(&bell, 1, (int)MIN(due_ms - now.ms, SLEEP_MS_MAX)) > 0)
            eventfd_read(courier->bell, &rings);
    }
}

static bool open_link(struct courier *courier, struct nats_options options, char *error,
                      size_t error_size)
{
    options.context = courier;
    options.wake = ring;
    courier->link = nats_link_open(&options, error, error_size);
    return courier->link != NULL;
}

struct courier *courier_open(const struct nats_options *nats, char *error, size_t error_size)
{
    struct courier *courier = NEW(struct courier);
    courier->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int cause = courier->bell < 0 ? errno : pthread_create(&courier->thread, NULL, run, courier);
    courier->has_thread = cause == 0;
    if (cause) snprintf(error, error_size, "cannot start the bus: %s", strerror(cause));
    if (!cause && (!nats || open_link(courier, *nats, error, error_size))) return courier;
    courier_close(courier);
    return NULL;
}

struct hub *courier_start(struct courier *courier, uint32_t shards, uint32_t incarnation,
                          void (*wake)(void *context, uint32_t shard), void *context)
{
    courier->wake = wake;
    courier->context = context;
    courier->hub = hub_new(&(struct hub_options){.shards = shards,
                                                 .incarnation = incarnation,
                                                 .link = courier->link,
                                                 .context = courier,
                                                 .wake_shard = wake_shard,
                                                 .wake_hub = ring});
    ring(courier);
    return courier->hub;
}

void courier_close(struct courier *courier)
{
    if (courier->has_thread) {
        courier->closing = true;
        ring(courier);
        pthread_join(courier->thread, NULL);
    }
    if (courier->link) courier->link->close(courier->link);
    if (courier->hub) hub_free(courier->hub);
    if (courier->bell >= 0) close(courier->bell);
    free(courier);
}
