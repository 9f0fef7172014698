/* Visits and promises, with threads that stand for shards. */
#include "app/visits.h"

#include <pthread.h>
#include <unistd.h>

#include "tests/support/test.h"

enum { SHARDS = 3, PATIENCE_MS = 30 * 1000, CALLERS = 4, ROUNDS = 200 };

static struct visits *visits;
static struct stand_in {
    pthread_t thread;
    atomic_bool stalled;
} shards[SHARDS];
static atomic_bool over;

static void wake(void *context, uint32_t shard)
{
    (void)context, (void)shard;
}

static void *receive(void *argument)
{
    struct stand_in *shard = argument;
    for (; !over; usleep(50))
        if (!shard->stalled) visits_receive(visits, NULL, (uint32_t)(shard - shards));
    return NULL;
}

/* The last shard never runs if `*state` is set. */
static int set_up(void **state)
{
    visits = visits_new(SHARDS, wake, NULL);
    over = false;
    for (size_t i = 0; i < SHARDS; i++) {
        shards[i].stalled = *state && i == SHARDS - 1;
        CHECK(pthread_create(&shards[i].thread, NULL, receive, &shards[i]) == 0);
    }
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    over = true;
    for (size_t i = 0; i < SHARDS; i++) pthread_join(shards[i].thread, NULL);
    visits_free(visits);
    return 0;
}

static void count(void *counts, struct shard *shard, uint32_t index)
{
    (void)shard;
    ((uint32_t *)counts)[index]++;
}

static void *call_often(void *counts)
{
    for (int i = 0; i < ROUNDS; i++)
        CHECK(visits_pay(visits, i % 2 ? VISIT_EVERY_SHARD : 1, count, counts, PATIENCE_MS));
    return NULL;
}

TEST(callers_at_once_each_visit_just_the_shards_that_they_name)
{
    pthread_t callers[CALLERS];
    uint32_t counts[CALLERS][SHARDS] = {0};
    for (size_t i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, call_often, counts[i]), 0);
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
        assert_memory_equal(counts[i], ((uint32_t[]){ROUNDS / 2, ROUNDS, ROUNDS / 2}),
                            sizeof counts[i]);
    }
}

TEST(a_visit_that_a_stalled_shard_missed_is_withdrawn)
{
    uint32_t missed[SHARDS] = {0}, next[SHARDS] = {0};
    assert_false(visits_pay(visits, VISIT_EVERY_SHARD, count, missed, 20));
    shards[SHARDS - 1].stalled = false;
    assert_true(visits_pay(visits, 0, count, next, PATIENCE_MS));
    assert_true(visits_pay(visits, SHARDS - 1, count, next, PATIENCE_MS));
    assert_int_equal(missed[SHARDS - 1], 0);
    assert_memory_equal(next, ((uint32_t[]){1, 0, 1}), sizeof next);
}

TEST(nobody_waits_once_the_shards_have_ended)
{
    struct promise *promise = promise_new(visits, 1);
    visits_end(visits);
    assert_false(visits_pay(visits, SHARDS - 1, count, NULL, UINT32_MAX));
    assert_null(promise_await(promise, UINT32_MAX));
}

static void keep(void *promise, struct shard *shard, uint32_t index)
{
    (void)shard;
    *(uint32_t *)promise_data(promise) = index;
    promise_keep(promise);
}

TEST(a_promise_holds_its_place_until_both_sides_are_done)
{
    struct promise *promises[PROMISES_MAX];
    for (size_t i = 0; i < PROMISES_MAX; i++) promises[i] = promise_new(visits, sizeof(uint32_t));
    assert_null(promise_await(promises[0], 1));
    assert_null(promise_new(visits, 1));
    assert_true(visits_pay(visits, 1, keep, promises[0], PATIENCE_MS));

    struct promise *again = promise_new(visits, sizeof(uint32_t));
    assert_non_null(again);
    assert_true(visits_pay(visits, 2, keep, again, PATIENCE_MS));
    uint32_t *answer = promise_await(again, PATIENCE_MS);
    assert_int_equal(*answer, 2);
    free(answer);
}

#define VISITS_TEST(name, stalls)                                                                  \
    cmocka_unit_test_prestate_setup_teardown(name, set_up, tear_down, (stalls) ? shards : NULL)

int main(void)
{
    const struct CMUnitTest tests[] = {
        VISITS_TEST(callers_at_once_each_visit_just_the_shards_that_they_name, false),
        VISITS_TEST(a_visit_that_a_stalled_shard_missed_is_withdrawn, true),
        VISITS_TEST(nobody_waits_once_the_shards_have_ended, true),
        VISITS_TEST(a_promise_holds_its_place_until_both_sides_are_done, false),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
