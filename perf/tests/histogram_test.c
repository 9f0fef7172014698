#include "perf/bench/histogram.h"

#include "core/base/memory.h"
#include "tests/support/test.h"

TEST(small_values_are_ranked_exactly)
{
    struct histogram *histogram = NEW(struct histogram);
    for (uint64_t value = 100; value > 0; value--) histogram_add(histogram, value);
    assert_int_equal(histogram_percentile(histogram, 1), 1);
    assert_int_equal(histogram_percentile(histogram, 500), 50);
    assert_int_equal(histogram_percentile(histogram, 990), 99);
    assert_int_equal(histogram_percentile(histogram, 991), 100);
    free(histogram);
}

TEST(a_percentile_is_never_low_and_at_most_a_256th_high)
{
    for (uint64_t value = 0; value <= UINT32_MAX; value += value / 61 + 1) {
        struct histogram *histogram = NEW(struct histogram);
        histogram_add(histogram, value);
        assert_int_equal(histogram_percentile(histogram, 1000), value);
        histogram_add(histogram, UINT32_MAX);
        assert_in_range(histogram_percentile(histogram, 500), value, value + value / 256);
        free(histogram);
    }
}

TEST(a_value_beyond_the_range_counts_as_its_end)
{
    struct histogram *histogram = NEW(struct histogram);
    histogram_add(histogram, UINT64_MAX);
    assert_int_equal(histogram_percentile(histogram, 500), UINT32_MAX);
    free(histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_values_are_ranked_exactly),
        cmocka_unit_test(a_percentile_is_never_low_and_at_most_a_256th_high),
        cmocka_unit_test(a_value_beyond_the_range_counts_as_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
