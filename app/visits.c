#include "app/visits.h"

#include <semaphore.h>

#include "app/clock.h"

enum { LOOK_NS = 50 * 1000 * 1000, SECOND_NS = 1000 * 1000 * 1000 };

enum promise_state { PROMISE_FREE, PROMISE_AWAITED, PROMISE_KEPT, PROMISE_ABANDONED };

struct promise {
    struct visits *visits;
    _Atomic(enum promise_state) state;
    sem_t kept;
    void *data;
};

struct visits {
    uint32_t shards;
    void (*wake)(void *context, uint32_t shard);
    void *wake_context;
    atomic_bool ended;

    sem_t turn; /* One caller at a time has what follows. */
    visitor *visit;
    void *context;
    atomic_bool *offered; /* By shard. Whoever clears it decides: the shard runs the visit, or the
                             caller withdraws it. */
    sem_t done;

    struct promise promises[PROMISES_MAX];
};

struct visits *visits_new(uint32_t shards, void (*wake)(void *context, uint32_t shard),
                          void *context)
{
    struct visits *visits = NEW(struct visits);
    visits->shards = shards;
    visits->wake = wake;
    visits->wake_context = context;
    visits->offered = memory_new(shards, sizeof *visits->offered);
    sem_init(&visits->turn, 0, 1);
    sem_init(&visits->done, 0, 0);
    for (uint32_t i = 0; i < PROMISES_MAX; i++) {
        visits->promises[i].visits = visits;
        sem_init(&visits->promises[i].kept, 0, 0);
    }
    return visits;
}

void visits_free(struct visits *visits)
{
    for (uint32_t i = 0; i < PROMISES_MAX; i++) {
        free(visits->promises[i].data);
        sem_destroy(&visits->promises[i].kept);
    }
    sem_destroy(&visits->turn);
    sem_destroy(&visits->done);
    free(visits->offered);
    free(visits);
}

void visits_end(struct visits *visits)
{
    visits->ended = true;
}

static void take(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) {
    }
}

static bool take_by(const struct visits *visits, sem_t *semaphore, uint64_t deadline_ms)
{
    while (!visits->ended && clock_ms() < deadline_ms) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + LOOK_NS) / SECOND_NS;
        until.tv_nsec = (until.tv_nsec + LOOK_NS) % SECOND_NS;
        if (sem_timedwait(semaphore, &until) == 0) return true;
    }
    return false;
}

bool visits_pay(struct visits *visits, int32_t shard, visitor *visit, void *context,
                uint32_t timeout_ms)
{
    uint32_t first = shard == VISIT_EVERY_SHARD ? 0 : (uint32_t)shard;
    uint32_t end = shard == VISIT_EVERY_SHARD ? visits->shards : first + 1;
    CHECK(first < visits->shards);
    uint64_t deadline_ms = clock_ms() + timeout_ms;
    if (!take_by(visits, &visits->turn, deadline_ms)) return false;

    visits->visit = visit;
    visits->context = context;
    for (uint32_t i = first; i < end; i++) {
        visits->offered[i] = true;
        visits->wake(visits->wake_context, i);
    }
    uint32_t awaited = end - first, withdrawn = 0;
    while (awaited > 0 && take_by(visits, &visits->done, deadline_ms)) awaited--;
    for (uint32_t i = first; i < end; i++) withdrawn += atomic_exchange(&visits->offered[i], false);
    for (; awaited > withdrawn; awaited--) take(&visits->done);
    sem_post(&visits->turn);
    return withdrawn == 0;
}

void visits_receive(struct visits *visits, struct shard *shard, uint32_t index)
{
    if (!atomic_exchange(&visits->offered[index], false)) return;
    visits->visit(visits->context, shard, index);
    sem_post(&visits->done);
}

struct promise *promise_new(struct visits *visits, size_t size)
{
    for (struct promise *each = visits->promises; each < visits->promises + PROMISES_MAX; each++) {
        enum promise_state unused = PROMISE_FREE;
        if (!atomic_compare_exchange_strong(&each->state, &unused, PROMISE_AWAITED)) continue;
        each->data = memory_new(1, size);
        return each;
    }
    return NULL;
}

void *promise_data(const struct promise *promise)
{
    return promise->data;
}

static void *release(struct promise *promise)
{
    void *data = promise->data;
    promise->data = NULL;
    promise->state = PROMISE_FREE;
    return data;
}

void promise_cancel(struct promise *promise)
{
    free(release(promise));
}

void promise_keep(struct promise *promise)
{
    if (atomic_exchange(&promise->state, PROMISE_KEPT) == PROMISE_ABANDONED)
        promise_cancel(promise);
    else
        sem_post(&promise->kept);
}

void *promise_await(struct promise *promise, uint32_t timeout_ms)
{
    if (!take_by(promise->visits, &promise->kept, clock_ms() + timeout_ms)) {
        if (atomic_exchange(&promise->state, PROMISE_ABANDONED) == PROMISE_AWAITED) return NULL;
        take(&promise->kept);
    }
    return release(promise);
}
