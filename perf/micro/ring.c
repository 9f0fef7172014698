/* One thread pushes items the size of the shards' mail as fast as another pops them. The figure is
 * the time an item at that rate, and not one item's delay: it has no wake-up in it. */
#include "net/ring.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/check.h"
#include "net/mailbox.h"
#include "perf/micro/micro.h"

enum { CAPACITY = 1024, ITEMS = 16384 };

union item {
    uint64_t number;
    struct envelope envelope;
};

struct pair {
    struct ring *ring;
    atomic_bool done;
    uint64_t popped;
};

/* Both sides yield when they cannot go on, since they may have to share a CPU. */
static void *produce(void *context)
{
    struct pair *pair = context;
    struct ring *ring = pair->ring;
    for (union item item = {0};; item.number++) {
        while (!ring_push(ring, &item)) {
            if (atomic_load(&pair->done)) return NULL;
            sched_yield();
        }
    }
}

static void consume(void *context)
{
    struct pair *pair = context;
    for (uint64_t i = 0; i < ITEMS; i++) {
        union item item;
        while (!ring_pop(pair->ring, &item)) sched_yield();
        CHECK(item.number == pair->popped + i);
    }
    pair->popped += ITEMS;
}

/* Returns the `nth` of the CPUs alone, or all of them if there are not two. */
static cpu_set_t one_of(const cpu_set_t *cpus, int nth)
{
    if (CPU_COUNT(cpus) < 2) return *cpus;
    cpu_set_t one;
    CPU_ZERO(&one);
    for (size_t cpu = 0; nth >= 0; cpu++)
        if (CPU_ISSET(cpu, cpus) && nth-- == 0) CPU_SET(cpu, &one);
    return one;
}

void micro_ring(struct micro *micro)
{
    cpu_set_t cpus;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    cpu_set_t first = one_of(&cpus, 0), last = one_of(&cpus, CPU_COUNT(&cpus) - 1);

    struct pair pair = {.ring = ring_new(CAPACITY, sizeof(union item))};
    pthread_t producer;
    CHECK(pthread_create(&producer, NULL, produce, &pair) == 0);
    pthread_setaffinity_np(producer, sizeof last, &last);
    sched_setaffinity(0, sizeof first, &first);
    micro_measure(micro, (struct trial){.name = "ring", .ops = ITEMS, .pass = consume}, &pair);

    atomic_store(&pair.done, true);
    pthread_join(producer, NULL);
    sched_setaffinity(0, sizeof cpus, &cpus);
    free(pair.ring);
}
