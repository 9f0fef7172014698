/* The hash table, against an array. */
#include "core/base/table.h"

#include <stdbool.h>

#include "core/base/check.h"
#include "core/base/random.h"
#include "tests/support/test.h"

enum { KEYS = 600 };

static struct model {
    uint64_t key;
    bool present;
} model[KEYS];

static void assert_matches_model(const struct table *table)
{
    uint32_t present = 0, visited = 0;
    for (struct model *each = model; each < model + KEYS; each++) {
        assert_ptr_equal(table_get(table, each->key), each->present ? each : NULL);
        present += each->present;
    }
    const struct model *value;
    TABLE_EACH (value, table) {
        assert_true(value->present);
        visited++;
    }
    assert_int_equal(visited, present);
    assert_int_equal(table->count, present);
}

static void churn(struct table *table, struct random *random, uint32_t percent_full)
{
    for (int i = 0; i < 4 * KEYS; i++) {
        struct model *each = &model[random_below(random, KEYS)];
        bool wanted = random_below(random, 100) < percent_full;
        if (!wanted) assert_ptr_equal(table_remove(table, each->key), each->present ? each : NULL);
        if (wanted && !each->present) table_put(table, each->key, each);
        each->present = wanted;
        if (i % 50 == 0) assert_matches_model(table);
    }
}

TEST(a_table_agrees_with_a_model_as_it_fills_and_empties)
{
    static const uint32_t percents_full[] = {1, 42, 100, 50, 0, 0, 10};
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random random = {seed};
        struct table table = {0};
        for (uint64_t i = 0; i < KEYS; i++)
            model[i] = (struct model){.key = seed % 2 ? random_next(&random) : i << 5 * seed};
        for (size_t i = 0; i < COUNT_OF(percents_full); i++)
            churn(&table, &random, percents_full[i]);
        table_free(&table);
    }
}

TEST(an_emptied_table_gives_its_memory_back)
{
    struct table table = {0};
    for (uint64_t key = 0; key < 10000; key++) table_put(&table, key, model);
    for (uint64_t key = 0; key < 10000; key++) table_remove(&table, key);
    assert_in_range(table.capacity, 0, 16);
    table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_agrees_with_a_model_as_it_fills_and_empties),
        cmocka_unit_test(an_emptied_table_gives_its_memory_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
