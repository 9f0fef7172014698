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
#include "net/uring.h"

enum { RING_ENVELOPES_FEW_SHARDS = 512, RING_ENVELOPES_MANY_SHARDS = 32, FEW_SHARDS = 16 };

enum order { ORDER_NONE, ORDER_REPORT, ORDER_REPORT_SECTORS, ORDER_RELOAD, ORDER_STOP };

struct core {
    struct cores *cores;
    uint32_t index;
    int listener;
    pthread_t thread;
    sem_t proceed; /* Posted to run the shard, and again to end the thread. */
    bool runs, reloaded;
    struct shard_options options;
    _Atomic enum order order;
    char error[256];
};

struct cores {
    uint32_t count, started;
    struct core *each;
    struct uring_address *addresses;
    struct report *reports;
    const struct sources *sources; /* During a reload. */
    struct post *post;
    struct timespec origin;
    sem_t done; /* Posted by each thread when it has opened its ring, obeyed, or stopped. */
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

static void obey(struct core *core, struct shard *shard)
{
    if (atomic_load_explicit(&core->order, memory_order_relaxed) == ORDER_NONE) return;
    enum order order = atomic_exchange(&core->order, ORDER_NONE);
    if (order == ORDER_STOP) {
        shard_stop(shard);
        return;
    }
    if (order == ORDER_RELOAD)
        core->reloaded = shard_reload(shard, core->cores->sources);
    else
        report_take(&core->cores->reports[core->index], shard, order == ORDER_REPORT_SECTORS);
    sem_post(&core->cores->done);
}

static struct shard *serve(struct core *core, struct io *io)
{
    core->options.io = io;
    struct shard *shard = shard_new(&core->options);
    while (!post_quiet(core->cores->post)) {
        obey(core, shard);
        shard_charge_kernel(shard, uring_wait(io, shard_run(shard)));
    }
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

    struct uring_options options = {.shard = core->index,
                                    .shards = cores->count,
                                    .listener = core->listener,
                                    .addresses = cores->addresses,
                                    .origin = cores->origin};
    struct io *io = uring_open(&options, core->error, sizeof core->error);
    sem_post(&cores->done);
    await(&core->proceed, 1);

    if (core->runs) {
        struct shard *shard = serve(core, io);
        sem_post(&cores->done);
        /* Other shards may wake this ring until they too have stopped. */
        await(&core->proceed, 1);
        shard_free(shard);
    }
    if (io) uring_close(io);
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

struct cores *cores_open(uint32_t count, const int *listeners, char *error, size_t error_size)
{
    struct cores *cores = NEW(struct cores);
    cores->count = count;
    cores->each = memory_new(count, sizeof *cores->each);
    cores->addresses = memory_new(count, sizeof *cores->addresses);
    cores->reports = memory_new(count, sizeof *cores->reports);
    cores->post = post_new(count, count <= FEW_SHARDS ? RING_ENVELOPES_FEW_SHARDS
                                                      : RING_ENVELOPES_MANY_SHARDS);
    clock_gettime(CLOCK_MONOTONIC, &cores->origin);
    sem_init(&cores->done, 0, 0);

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

void cores_start(struct cores *cores, const struct shard_options *common, struct store *store,
                 struct hasher *hasher)
{
    for (struct core *core = cores->each; core < cores->each + cores->count; core++) {
        struct shard_options *options = &core->options;
        *options = *common;
        options->realm.shard = core->index;
        options->realm.shards = cores->count;
        options->store = store->port(store, core->index);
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
    uring_ring_bell(&cores->addresses[shard]);
}

static void give_order(struct cores *cores, enum order order)
{
    for (uint32_t i = 0; i < cores->count; i++) {
        atomic_store(&cores->each[i].order, order);
        cores_wake(cores, i);
    }
}

void cores_report(struct cores *cores, FILE *out, bool with_sectors, struct store *store)
{
    give_order(cores, with_sectors ? ORDER_REPORT_SECTORS : ORDER_REPORT);
    await(&cores->done, cores->count);
    report_print(out, cores->reports, cores->count, store);
}

uint32_t cores_reload(struct cores *cores, const struct sources *sources)
{
    cores->sources = sources;
    give_order(cores, ORDER_RELOAD);
    await(&cores->done, cores->count);
    uint32_t reloaded = 0;
    for (uint32_t i = 0; i < cores->count; i++) reloaded += cores->each[i].reloaded;
    return reloaded;
}

bool cores_stop(struct cores *cores, uint32_t timeout_s)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += timeout_s;
    give_order(cores, ORDER_STOP);
    for (uint32_t stopped = 0; stopped < cores->count;) {
        if (sem_timedwait(&cores->done, &deadline) == 0)
            stopped++;
        else if (errno != EINTR)
            return false;
    }
    return true;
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
    free(cores->reports);
    free(cores->addresses);
    free(cores->each);
    free(cores);
}
