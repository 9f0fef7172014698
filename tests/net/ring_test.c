/* The queue between two threads. */
#include "net/ring.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "tests/support/test.h"

enum { CAPACITY = 64, ITEMS = 20000 };

/* Of an odd size, and too long to be copied in one instruction. */
struct item {
    uint32_t words[19];
};

static struct item item_numbered(uint32_t number)
{
    struct item item;
    for (uint32_t i = 0; i < 19; i++) item.words[i] = number + i;
    return item;
}

TEST(a_ring_holds_exactly_its_capacity_on_every_lap)
{
    struct ring *ring = ring_new(CAPACITY, sizeof(uint32_t));
    uint32_t pushed = 0, popped = 0, item;
    assert_false(ring_pop(ring, &item));
    for (uint32_t batch = 1; batch <= CAPACITY; batch++) {
        while (pushed - popped < CAPACITY) {
            assert_true(ring_push(ring, &pushed));
            pushed++;
        }
        assert_false(ring_push(ring, &pushed));
        for (uint32_t i = 0; i < batch; i++) {
            assert_true(ring_pop(ring, &item));
            assert_int_equal(item, popped++);
        }
    }
    assert_false(ring_pop(ring, &item));
    free(ring);
}

static void *produce(void *ring)
{
    for (uint32_t number = 0; number < ITEMS; number++) {
        struct item item = item_numbered(number);
        while (!ring_push(ring, &item)) sched_yield();
    }
    return NULL;
}

TEST(items_cross_threads_whole_and_in_order)
{
    struct ring *ring = ring_new(CAPACITY, sizeof(struct item));
    pthread_t producer;
    assert_int_equal(pthread_create(&producer, NULL, produce, ring), 0);
    for (uint32_t number = 0; number < ITEMS; number++) {
        struct item item, expected = item_numbered(number);
        while (!ring_pop(ring, &item)) sched_yield();
        assert_memory_equal(&item, &expected, sizeof item);
    }
    pthread_join(producer, NULL);
    free(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_holds_exactly_its_capacity_on_every_lap),
        cmocka_unit_test(items_cross_threads_whole_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
