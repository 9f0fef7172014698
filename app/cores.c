#include "app/cores.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sodium.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "app/allocator.h"
#include "net/epoll.h"
#include "net/uring.h"

enum { RING_ENVELOPES_FEW_SHARDS = 512, RING_ENVELOPES_MANY_SHARDS = 32, FEW_SHARDS = 16 };
enum { ERROR_BYTES = 256, RELOAD_TIMEOUT_MS = 30 * 1000 };

/* Bits. */
enum order {
    ORDER_POOL = 1,
    ORDER_VISIT = 2,
    ORDER_DRAIN = 4,
    ORDER_STOP = 8,
    ORDER_END = 16,
};

struct core {
    struct cores *cores;
    uint32_t index;
    int listener;
    pthread_t thread;
    sem_t proceed; /* Posted to run the shard, and again to end the thread. */
    bool runs;
    struct shard_options options;
    struct stopwatch stopwatch;
    atomic_uint orders;
    atomic_bool serving;
    _Atomic uint32_t population;
    char error[ERROR_BYTES];
};

struct cores {
    uint32_t count, started;
    struct core *each;
    enum backend_kind backend; /* Never BACKEND_AUTO. */
    char refusal[ERROR_BYTES];
    struct backend_address *addresses;
    struct visits *visits;
    struct post *post;
    struct timespec origin;
    sem_t done; /* Posted by each thread when it has opened its back end, or ended. */
    pthread_mutex_t pool_lock;
    struct server_pool pool;
};

static void await(sem_t *semaphore, uint32_t times)
{
    while (times > 0) times -= sem_wait(semaphore) == 0;
}

uint32_t cores_available(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

/* To the CPUs that the process was given, in turn. Unpinned still works, so failure is ignored. */
static void pin(uint32_t index)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return;
    uint32_t skip = index % (uint32_t)CPU_COUNT(&cpus);
    size_t cpu = 0;
    while (!CPU_ISSET(cpu, &cpus) || skip-- > 0) cpu++;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void take_pool(struct cores *cores, struct shard *shard)
{
    pthread_mutex_lock(&cores->pool_lock);
    struct server_pool pool = cores->pool;
    pthread_mutex_unlock(&cores->pool_lock);
    shard_set_pool(shard, &pool);
}

/* Returns whether to go on. */
static bool obey(struct core *core, struct shard *shard)
{
    if (atomic_load_explicit(&core->orders, memory_order_relaxed) == 0) return true;
    struct cores *cores = core->cores;
    unsigned orders = atomic_exchange(&core->orders, 0);
    if (orders & ORDER_POOL) take_pool(cores, shard);
    if (orders & ORDER_DRAIN) shard_drain(shard);
    if (orders & ORDER_STOP) shard_stop(shard);
    if (orders & ORDER_VISIT) visits_receive(cores->visits, shard, core->index);
    return !(orders & ORDER_END);
}

static struct shard *serve(struct core *core, struct backend *backend)
{
    core->options.io = &backend->io;
    struct shard *shard = shard_new(&core->options);
    core->serving = true;
    while (obey(core, shard)) {
        struct shard_wait wait = shard_run(shard);
        atomic_store_explicit(&core->population, realm_population(shard_realm(shard)),
                              memory_order_relaxed);
        shard_charge_kernel(shard, backend_wait(backend, wait.until_ms, wait.or_activity));
    }
    core->serving = false;
    return shard;
}

static void *run(void *argument)
{
    struct core *core = argument;
    struct cores *cores = core->cores;
    char name[16];
    snprintf(name, sizeof name, "shard-%u", core->index);
    pthread_setname_np(pthread_self(), name);
    pin(core->index);
    allocator_own_arena();

    struct backend_options options = {.shard = core->index,
                                      .shards = cores->count,
                                      .listener = core->listener,
                                      .addresses = cores->addresses,
                                      .origin = cores->origin};
    struct backend *backend = (cores->backend == BACKEND_URING ? uring_open : epoll_open)(
        &options, core->error, sizeof core->error);
    sem_post(&cores->done);
    await(&core->proceed, 1);

    if (core->runs) {
        struct shard *shard = serve(core, backend);
        sem_post(&cores->done);
        /* Other shards may wake this one until they too have stopped. */
        await(&core->proceed, 1);
        shard_free(shard);
    }
    if (backend) backend->close(backend);
    return NULL;
}

/* Returns 0 or an errno. */
static int start_thread(struct cores *cores, int listener)
{
    struct core *core = &cores->each[cores->started];
    *core = (struct core){.cores = cores, .index = cores->started, .listener = listener};
    int bell = cores->addresses[core->index].bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0) return errno;
    sem_init(&core->proceed, 0, 0);
    int error = pthread_create(&core->thread, NULL, run, core);
    if (error)
        close(bell);
    else
        cores->started++;
    return error;
}

static void announce_visit(void *context, uint32_t shard)
{
    struct cores *cores = context;
    atomic_fetch_or(&cores->each[shard].orders, ORDER_VISIT);
    cores_wake(cores, shard);
}

static struct cores *open_with(uint32_t count, enum backend_kind backend, const int *listeners,
                               char *error, size_t error_size)
{
    struct cores *cores = NEW(struct cores);
    cores->count = count;
    cores->backend = backend;
    cores->each = memory_new(count, sizeof *cores->each);
    cores->addresses = memory_new(count, sizeof *cores->addresses);
    cores->visits = visits_new(count, announce_visit, cores);
    cores->post = post_new(count, count <= FEW_SHARDS ? RING_ENVELOPES_FEW_SHARDS
                                                      : RING_ENVELOPES_MANY_SHARDS);
    clock_gettime(CLOCK_MONOTONIC, &cores->origin);
    sem_init(&cores->done, 0, 0);
    pthread_mutex_init(&cores->pool_lock, NULL);

    int cause = 0;
    while (!cause && cores->started < count) cause = start_thread(cores, listeners[cores->started]);
    await(&cores->done, cores->started);

    error[0] = '\0';
    if (cause) snprintf(error, error_size, "cannot start %u shards: %s", count, strerror(cause));
    for (uint32_t i = 0; i < cores->started && !error[0]; i++)
        snprintf(error, error_size, "%s", cores->each[i].error);
    if (!error[0]) return cores;
    cores_close(cores);
    return NULL;
}

/* A ring can wake only another ring, so if one shard is refused, all start again. */
struct cores *cores_open(uint32_t count, enum backend_kind backend, const int *listeners,
                         char *error, size_t error_size)
{
    if (backend != BACKEND_AUTO) return open_with(count, backend, listeners, error, error_size);
    char refusal[ERROR_BYTES];
    struct cores *cores = open_with(count, BACKEND_URING, listeners, refusal, sizeof refusal);
    if (cores) return cores;
    cores = open_with(count, BACKEND_EPOLL, listeners, error, error_size);
    if (cores) TEXT_COPY(cores->refusal, refusal);
    return cores;
}

const char *cores_refusal(const struct cores *cores)
{
    return cores->refusal[0] ? cores->refusal : NULL;
}

void cores_start(struct cores *cores, const struct shard_options *common, struct store *store,
                 struct hasher *hasher)
{
    for (struct core *core = cores->each; core < cores->each + cores->count; core++) {
        struct shard_options *options = &core->options;
        *options = *common;
        options->realm.shard = core->index;
        options->realm.shards = cores->count;
        stopwatch_init(&core->stopwatch, store->port(store, core->index));
        options->store = &core->stopwatch.port;
        options->hasher = hasher_port(hasher, core->index);
        options->post = cores->post;
        randombytes_buf(&options->realm.seed, sizeof options->realm.seed);
        randombytes_buf(options->secret_seed, sizeof options->secret_seed);
        core->runs = true;
        sem_post(&core->proceed);
    }
}

void cores_wake(void *context, uint32_t shard)
{
    const struct cores *cores = context;
    backend_ring_bell(&cores->addresses[shard]);
}

static void give_order(struct cores *cores, enum order order)
{
    for (uint32_t i = 0; i < cores->count; i++) {
        atomic_fetch_or(&cores->each[i].orders, (unsigned)order);
        cores_wake(cores, i);
    }
}

void cores_set_pool(struct cores *cores, const struct server_pool *pool)
{
    pthread_mutex_lock(&cores->pool_lock);
    cores->pool = *pool;
    pthread_mutex_unlock(&cores->pool_lock);
    give_order(cores, ORDER_POOL);
}

bool cores_have_pool(const struct cores *cores)
{
    for (const struct core *core = cores->each; core < cores->each + cores->count; core++)
        if (core->serving && core->orders & ORDER_POOL) return false;
    return true;
}

uint32_t cores_population(const struct cores *cores)
{
    uint32_t population = 0;
    for (uint32_t i = 0; i < cores->count; i++) population += cores->each[i].population;
    return population;
}

struct visits *cores_visits(struct cores *cores)
{
    return cores->visits;
}

struct reporting {
    const struct cores *cores;
    bool with_sectors;
    struct report *reports;
};

static void report(void *context, struct shard *shard, uint32_t index)
{
    const struct reporting *reporting = context;
    report_take(&reporting->reports[index], shard, &reporting->cores->each[index].stopwatch,
                reporting->with_sectors);
}

struct report *cores_report(struct cores *cores, bool with_sectors, uint32_t timeout_ms)
{
    struct report *reports = memory_new(cores->count, sizeof *reports);
    struct reporting reporting = {cores, with_sectors, reports};
    if (visits_pay(cores->visits, VISIT_EVERY_SHARD, report, &reporting, timeout_ms))
        return reports;
    for (uint32_t i = 0; i < cores->count; i++) free(reports[i].sectors.items);
    free(reports);
    return NULL;
}

struct reloading {
    const struct sources *sources;
    _Atomic uint32_t done;
};

static void reload(void *context, struct shard *shard, uint32_t index)
{
    (void)index;
    struct reloading *reloading = context;
    reloading->done += shard_reload(shard, reloading->sources);
}

uint32_t cores_reload(struct cores *cores, const struct sources *sources)
{
    struct reloading reloading = {.sources = sources};
    visits_pay(cores->visits, VISIT_EVERY_SHARD, reload, &reloading, RELOAD_TIMEOUT_MS);
    return reloading.done;
}

void cores_drain(struct cores *cores)
{
    give_order(cores, ORDER_DRAIN);
}

void cores_stop(struct cores *cores)
{
    give_order(cores, ORDER_STOP);
}

bool cores_quiet(struct cores *cores)
{
    return post_quiet(cores->post);
}

void cores_end(struct cores *cores)
{
    give_order(cores, ORDER_END);
    await(&cores->done, cores->count);
    visits_end(cores->visits);
}

void cores_close(struct cores *cores)
{
    for (uint32_t i = 0; i < cores->started; i++) {
        struct core *core = &cores->each[i];
        sem_post(&core->proceed);
        pthread_join(core->thread, NULL);
        sem_destroy(&core->proceed);
        close(cores->addresses[i].bell);
    }
    post_free(cores->post, shard_discard);
    sem_destroy(&cores->done);
    pthread_mutex_destroy(&cores->pool_lock);
    visits_free(cores->visits);
    free(cores->addresses);
    free(cores->each);
    free(cores);
}
