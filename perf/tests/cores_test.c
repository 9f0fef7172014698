#include <math.h>

#include "perf/bench/shards.h"
#include "perf/bench/zoning.h"
#include "tests/support/test.h"

static void assert_cut(struct cut cut, uint16_t columns, uint16_t rows)
{
    assert_int_equal(cut.columns, columns);
    assert_int_equal(cut.rows, rows);
}

TEST(each_core_gets_one_zone_with_short_borders)
{
    assert_cut(zoning_for(1, 32), 1, 1);
    assert_cut(zoning_for(2, 32), 2, 1);
    assert_cut(zoning_for(3, 32), 3, 1);
    assert_cut(zoning_for(4, 32), 2, 2);
    assert_cut(zoning_for(8, 32), 4, 2);
}

TEST(more_zones_are_cut_where_one_each_would_be_uneven)
{
    assert_cut(zoning_for(2, 5), 3, 2);
    assert_cut(zoning_for(SHARDS_MAX, 32), 16, 16);
}

TEST(the_busiest_share_is_of_the_time_in_between)
{
    static const struct shard_times before = {{900, 0, 10}}, after = {{910, 60, 40}};
    assert_true(fabs(shards_busiest_share(&before, &after) - 0.6) < 1e-9);
    assert_true(isnan(shards_busiest_share(&after, &after)));
    assert_true(isnan(shards_busiest_share(&after, &(struct shard_times){0})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_core_gets_one_zone_with_short_borders),
        cmocka_unit_test(more_zones_are_cut_where_one_each_would_be_uneven),
        cmocka_unit_test(the_busiest_share_is_of_the_time_in_between),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
