/* Passing requests between threads, with no lock and no allocation. */
#pragma once

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "storage/store_queue.h"

/* Any thread gives, and one takes. Zero is empty. Taking all at once rules out ABA. */
struct handoff {
    _Atomic(struct store_request *) newest;
};

/* Empties `queue`. Returns whether it held anything. */
static inline bool handoff_give(struct handoff *handoff, struct store_queue *queue)
{
    struct store_request *oldest = queue->first, *newest = NULL;
    if (!oldest) return false;
    for (struct store_request *each; (each = store_queue_pop(queue)); newest = each)
        each->next = newest;
    oldest->next = atomic_load(&handoff->newest);
    while (!atomic_compare_exchange_weak(&handoff->newest, &oldest->next, newest)) continue;
    return true;
}

/* Appends what was given to `queue`, oldest first. */
static inline void handoff_take(struct handoff *handoff, struct store_queue *queue)
{
    if (!atomic_load(&handoff->newest)) return;
    struct store_queue taken = {.last = atomic_exchange(&handoff->newest, NULL)};
    for (struct store_request *each = taken.last, *older; each; each = older) {
        older = each->next;
        each->next = taken.first;
        taken.first = each;
    }
    store_queue_join(queue, taken);
}

/* Ringing never blocks, and makes a system call only if somebody sleeps. */
struct bell {
    sem_t rings;
};

static inline void bell_init(struct bell *bell)
{
    CHECK(sem_init(&bell->rings, 0, 0) == 0);
}

static inline void bell_ring(struct bell *bell)
{
    sem_post(&bell->rings);
}

/* Returns once the bell has rung since the last return, however often. */
static inline void bell_wait(struct bell *bell)
{
    while (sem_wait(&bell->rings) != 0) CHECK(errno == EINTR);
    while (sem_trywait(&bell->rings) == 0) continue;
}

static inline void bell_free(struct bell *bell)
{
    sem_destroy(&bell->rings);
}
