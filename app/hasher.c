#include "app/hasher.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sodium.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "net/ring.h"

/* Hashing yields to the shards, whose CPUs it shares. */
enum { NICENESS = 10 };

_Static_assert(crypto_pwhash_STRBYTES == PASSWORD_HASH_BYTES_MAX + 1, "a hash fits its record");

struct lane {
    struct hash_port port;
    struct hasher *hasher;
    struct ring *jobs, *answers;
};

struct hasher {
    struct hasher_options options;
    struct lane *lanes; /* One for each shard. */
    sem_t waiting;      /* Counts jobs. */
    ARRAY(pthread_t) threads;

    /* Makes the threads one end of each ring. No shard takes it. */
    pthread_mutex_t lock;
    uint32_t last_lane;
    bool closing;
};

static void submit(struct hash_port *port, struct hash_job *job)
{
    struct lane *lane = CONTAINER_OF(port, struct lane, port);
    CHECK(ring_push(lane->jobs, &job));
    sem_post(&lane->hasher->waiting);
}

static struct hash_job *poll_answer(struct hash_port *port)
{
    struct hash_job *job;
    return ring_pop(CONTAINER_OF(port, struct lane, port)->answers, &job) ? job : NULL;
}

static enum result compute(const struct hasher_options *options, struct hash_job *job)
{
    if (atomic_load(&job->abandoned)) return RESULT_BUSY;
    size_t size = strlen(job->password);
    if (job->compare && job->hash[0]) {
        errno = 0;
        if (crypto_pwhash_str_verify(job->hash, job->password, size) == 0) return RESULT_OK;
        return errno == ENOMEM ? RESULT_BUSY : RESULT_BAD_CREDENTIALS;
    }
    if (crypto_pwhash_str_alg(job->hash, job->password, size, options->passes,
                              (size_t)options->memory_kib * 1024, crypto_pwhash_ALG_ARGON2ID13))
        return RESULT_BUSY;
    return job->compare ? RESULT_BAD_CREDENTIALS : RESULT_OK;
}

/* Takes the shards in turn. NULL when the pool is closing. */
static struct hash_job *take(struct hasher *hasher, uint32_t *shard)
{
    while (sem_wait(&hasher->waiting) != 0) CHECK(errno == EINTR);
    struct hash_job *job = NULL;
    pthread_mutex_lock(&hasher->lock);
    while (!hasher->closing && !job) {
        *shard = hasher->last_lane = (hasher->last_lane + 1) % hasher->options.shards;
        ring_pop(hasher->lanes[*shard].jobs, &job);
    }
    pthread_mutex_unlock(&hasher->lock);
    return job;
}

static void *work(void *argument)
{
    struct hasher *hasher = argument;
    pthread_setname_np(pthread_self(), "hasher");
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);

    uint32_t shard = 0;
    for (struct hash_job *job; (job = take(hasher, &shard));) {
        job->result = compute(&hasher->options, job);
        pthread_mutex_lock(&hasher->lock);
        CHECK(ring_push(hasher->lanes[shard].answers, &job));
        pthread_mutex_unlock(&hasher->lock);
        hasher->options.wake(hasher->options.context, shard);
    }
    return NULL;
}

struct hasher *hasher_open(const struct hasher_options *options)
{
    struct hasher *hasher = NEW(struct hasher);
    hasher->options = *options;
    sem_init(&hasher->waiting, 0, 0);
    pthread_mutex_init(&hasher->lock, NULL);

    uint32_t capacity = 1;
    while (capacity < options->jobs_per_shard) capacity *= 2;
    hasher->lanes = memory_new(options->shards, sizeof *hasher->lanes);
    for (uint32_t shard = 0; shard < options->shards; shard++)
        hasher->lanes[shard] = (struct lane){.port = {submit, poll_answer},
                                             .hasher = hasher,
                                             .jobs = ring_new(capacity, sizeof(void *)),
                                             .answers = ring_new(capacity, sizeof(void *))};

    while (hasher->threads.count < options->threads) {
        pthread_t thread;
        int error = pthread_create(&thread, NULL, work, hasher);
        if (error) {
            hasher_close(hasher);
            errno = error;
            return NULL;
        }
        *ARRAY_PUSH(&hasher->threads) = thread;
    }
    return hasher;
}

struct hash_port *hasher_port(struct hasher *hasher, uint32_t shard)
{
    return &hasher->lanes[shard].port;
}

void hasher_close(struct hasher *hasher)
{
    pthread_mutex_lock(&hasher->lock);
    hasher->closing = true;
    pthread_mutex_unlock(&hasher->lock);
    for (uint32_t i = 0; i < hasher->threads.count; i++) sem_post(&hasher->waiting);
    for (uint32_t i = 0; i < hasher->threads.count; i++)
        pthread_join(hasher->threads.items[i], NULL);

    for (uint32_t shard = 0; shard < hasher->options.shards; shard++) {
        free(hasher->lanes[shard].jobs);
        free(hasher->lanes[shard].answers);
    }
    pthread_mutex_destroy(&hasher->lock);
    sem_destroy(&hasher->waiting);
    free(hasher->threads.items);
    free(hasher->lanes);
    free(hasher);
}
