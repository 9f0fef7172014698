#include "app/membership.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

#include "app/clock.h"
#include "app/lookout.h"

enum {
    BEATS_MIN = 4, /* In a lease, and in the timeout of a query. */
    /* The figures that the hub answers with are refreshed in each part of a beat. The query goes
     * out in the last, so that its answers are in, and still new, for the next. */
    BEAT_PARTS = 8,
    /* One for the others to poll, and one for the tokens that they had issued by then. */
    DRAIN_NOTICE_BEATS = 2,
};

struct membership {
    struct membership_options options; /* Less the registry's strings, which were only lent. */
    uint32_t beat_ms;
    pthread_t thread;
    sem_t news; /* Of these three: */
    struct hub *_Atomic hub;
    _Atomic enum member_status status;
    atomic_bool leaving;

    /* The thread's. */
    struct registry *registry;
    struct lookout lookout;
    uint64_t heeded_ms; /* When every shard was last known to have taken the pool. */
    bool stalled;
    struct membership_view view;

    pthread_mutex_t lock;
    struct membership_view shown;
};

static void heed(struct membership *membership, enum registry_result result)
{
    if (result != REGISTRY_FENCED) return;
    membership->options.fenced(NULL, "its lease has been revoked");
}

/* A server with a core that is stuck must lose its players and maps, as if all of it were. */
static void renew(struct membership *membership)
{
    struct cores *cores = membership->options.cores;
    struct membership_view *view = &membership->view;
    uint64_t now_ms = clock_ms();
    if (cores_have_pool(cores)) membership->heeded_ms = now_ms;
    bool stalled = now_ms - membership->heeded_ms > membership->options.registry.lease_ms / 2;
    if (stalled && !membership->stalled)
        log_format(membership->options.log, LOG_WARNING,
                   "a core is not responding: the lease is not renewed until it does");
    membership->stalled = stalled;
    view->status = membership->status;
    if (stalled) {
        view->renewals_withheld++;
        return;
    }
    enum registry_result result =
        registry_renew(membership->registry, view->status, cores_population(cores));
    heed(membership, result);
    view->cut_off = result != REGISTRY_OK;
    ++*(view->cut_off ? &view->renewals_failed : &view->renewals);
}

static enum registry_result poll_leases(struct membership *membership)
{
    struct server_pool leases;
    enum registry_result result = registry_poll(membership->registry, &leases);
    if (result == REGISTRY_OK) lookout_set_leases(&membership->lookout, &leases);
    return result;
}

static void hear_answers(struct membership *membership, struct hub *hub)
{
    for (struct health answer; hub_next_health(hub, &answer); membership->view.answers++)
        lookout_heard(&membership->lookout, &answer);
    if (!hub_linked(hub)) lookout_forgive(&membership->lookout);
}

static void tell(struct membership *membership, enum log_level level,
                 const struct pool_member *member, const char *news)
{
    log_format(membership->options.log, level, "game server %s, incarnation %u, %s", member->name,
               member->incarnation, news);
}

static void note_changes(struct membership *membership, const struct server_pool *pool)
{
    struct membership_view *view = &membership->view;
    for (const struct pool_member *was = view->pool.members;
         was < view->pool.members + view->pool.count; was++) {
        if (pool_find(pool, was->incarnation)) continue;
        view->left++;
        tell(membership, LOG_INFO, was, "has left the pool");
    }
    for (const struct pool_member *is = pool->members; is < pool->members + pool->count; is++) {
        const struct pool_member *was = pool_find(&view->pool, is->incarnation);
        view->joined += !was;
        view->timeouts += was && was->healthy && !is->healthy;
        if (!was) tell(membership, LOG_INFO, is, "is in the pool");
        if (was && was->healthy && !is->healthy)
            tell(membership, LOG_WARNING, is,
                 "is late with its lease or silent on NATS, and is sent no players");
        if (was && !was->healthy && is->healthy)
            tell(membership, LOG_INFO, is, "is sent players again");
    }
}

static void publish(struct membership *membership)
{
    struct server_pool pool;
    lookout_view(&membership->lookout, clock_ms(), &pool);
    note_changes(membership, &pool);
    membership->view.pool = pool;
    cores_set_pool(membership->options.cores, &pool);

    pthread_mutex_lock(&membership->lock);
    membership->shown = membership->view;
    pthread_mutex_unlock(&membership->lock);
}

static void run_part(struct membership *membership, uint32_t part)
{
    const struct registry_options *registry = &membership->options.registry;
    struct hub *hub = membership->hub;
    if (hub && !registry->is_login)
        hub_set_health(hub, cores_population(membership->options.cores), registry->capacity,
                       (uint8_t)membership->status);
    if (hub && part == BEAT_PARTS - 1) {
        hub_query_health(hub);
        lookout_asked(&membership->lookout, clock_ms());
        membership->view.queries++;
    }
    if (part > 0) return;
    renew(membership);
    heed(membership, poll_leases(membership));
    if (hub) hear_answers(membership, hub);
    publish(membership);
}

/* Returns whether there is news. */
static bool rest(struct membership *membership, uint32_t ms)
{
    uint64_t until_ms = clock_ms() + ms;
    struct timespec until = {(time_t)(until_ms / 1000), (long)(until_ms % 1000 * 1000000)};
    return sem_clockwait(&membership->news, CLOCK_MONOTONIC, &until) == 0;
}

static void *run(void *argument)
{
    struct membership *membership = argument;
    pthread_setname_np(pthread_self(), "pool");
    for (uint32_t part = 0; !membership->leaving;) {
        run_part(membership, part);
        part = rest(membership, membership->beat_ms / BEAT_PARTS) ? 0 : (part + 1) % BEAT_PARTS;
    }
    return NULL;
}

static void release(struct membership *membership)
{
    if (!registry_leave(membership->registry))
        log_format(membership->options.log, LOG_WARNING,
                   "could not give up the lease, which will run out instead");
    sem_destroy(&membership->news);
    pthread_mutex_destroy(&membership->lock);
    free(membership);
}

struct membership *membership_join(const struct membership_options *options, char *error,
                                   size_t error_size)
{
    struct registry *registry = registry_join(&options->registry, error, error_size);
    if (!registry) return NULL;
    struct membership *membership = NEW(struct membership);
    membership->options = *options;
    uint32_t shortest_ms = MIN(options->registry.lease_ms, options->query_timeout_ms);
    membership->beat_ms = MIN(options->beat_ms, shortest_ms / BEATS_MIN);
    membership->registry = registry;
    membership->lookout.timeout_ms = options->query_timeout_ms;
    TEXT_COPY(membership->view.name, options->registry.name);
    membership->view.incarnation = registry_incarnation(registry);
    membership->view.is_login = options->registry.is_login;
    sem_init(&membership->news, 0, 0);
    pthread_mutex_init(&membership->lock, NULL);

    if (poll_leases(membership) == REGISTRY_OK) {
        publish(membership);
        int cause = pthread_create(&membership->thread, NULL, run, membership);
        if (cause == 0) return membership;
        snprintf(error, error_size, "cannot start the pool's thread: %s", strerror(cause));
    } else {
        snprintf(error, error_size, "lost PostgreSQL while joining the pool");
    }
    release(membership);
    return NULL;
}

void membership_open(struct membership *membership, struct hub *hub)
{
    membership->hub = hub;
    membership->status = MEMBER_OPEN;
    sem_post(&membership->news);
}

uint32_t membership_drain(struct membership *membership)
{
    membership->status = MEMBER_DRAINING;
    sem_post(&membership->news);
    return DRAIN_NOTICE_BEATS * membership->beat_ms;
}

void membership_view(struct membership *membership, struct membership_view *view)
{
    pthread_mutex_lock(&membership->lock);
    *view = membership->shown;
    pthread_mutex_unlock(&membership->lock);
}

void membership_leave(struct membership *membership)
{
    membership->leaving = true;
    sem_post(&membership->news);
    pthread_join(membership->thread, NULL);
    release(membership);
}
