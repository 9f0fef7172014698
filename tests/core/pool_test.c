/* Pools of objects. */
#include "core/base/pool.h"

#include <string.h>

#include "tests/support/test.h"

enum { OBJECTS = 1000 };

struct object {
    uint64_t words[5];
};

static struct object *objects[OBJECTS];

static void take_all(struct pool *pool)
{
    for (uint64_t i = 0; i < OBJECTS; i++) {
        objects[i] = pool_take(pool);
        assert_memory_equal(objects[i], &(struct object){0}, sizeof(struct object));
        *objects[i] = (struct object){{i, 1, 1, 1, i}};
    }
}

static void give_all(struct pool *pool)
{
    for (uint64_t i = 0; i < OBJECTS; i++) {
        struct object written = {{i, 1, 1, 1, i}};
        assert_memory_equal(objects[i], &written, sizeof written);
        pool_give(pool, objects[i]);
    }
}

TEST(objects_come_zeroed_never_overlap_and_are_used_again)
{
    struct pool pool = POOL_OF(struct object);
    take_all(&pool);
    assert_int_equal(pool.used, OBJECTS);
    uint32_t chunks = pool.chunks.count;
    give_all(&pool);

    take_all(&pool);
    assert_int_equal(pool.chunks.count, chunks);
    give_all(&pool);
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_come_zeroed_never_overlap_and_are_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
