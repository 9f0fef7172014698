/* The game's clock and its light. */
#include "core/world/daylight.h"

#include "tests/support/test.h"

enum { MINUTE_MS = 5000, DAY_MS = DAY_MINUTES * MINUTE_MS, HOUR = 60 };

static const int64_t start_ms = 873072000000;

TEST(the_clock_counts_whole_minutes_from_its_start_and_wraps_each_day)
{
    assert_int_equal(daylight_minute(start_ms + MINUTE_MS - 1, start_ms, MINUTE_MS), 0);
    assert_int_equal(daylight_minute(start_ms + MINUTE_MS, start_ms, MINUTE_MS), 1);
    assert_int_equal(daylight_minute(start_ms + DAY_MS - 1, start_ms, MINUTE_MS), DAY_MINUTES - 1);
    assert_int_equal(daylight_minute(start_ms + INT64_C(99999) * DAY_MS, start_ms, MINUTE_MS), 0);
}

TEST(the_clock_runs_alike_before_its_start)
{
    assert_int_equal(daylight_minute(start_ms - 1, start_ms, MINUTE_MS), DAY_MINUTES - 1);
    assert_int_equal(daylight_minute(start_ms - 3 * DAY_MS + MINUTE_MS, start_ms, MINUTE_MS), 1);
}

TEST(a_minute_may_be_of_any_length)
{
    assert_int_equal(daylight_minute(DAY_MINUTES + 7, 0, 1), 7);
    assert_int_equal(daylight_minute(INT64_C(1439) * UINT32_MAX, 0, UINT32_MAX), 1439);
}

TEST(the_light_changes_only_at_dawn_and_dusk_in_twelve_even_steps)
{
    int light = LIGHT_NIGHT, step = (LIGHT_DAY - LIGHT_NIGHT) / 12;
    for (int minute = 0; minute <= DAY_MINUTES; minute++) {
        if (minute % 10 == 0 && minute > 4 * HOUR && minute <= 6 * HOUR) light += step;
        if (minute % 10 == 0 && minute > 22 * HOUR) light -= step;
        assert_int_equal(daylight_level((uint16_t)(minute % DAY_MINUTES)), light);
    }
    assert_int_equal(daylight_level(12 * HOUR), LIGHT_DAY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_counts_whole_minutes_from_its_start_and_wraps_each_day),
        cmocka_unit_test(the_clock_runs_alike_before_its_start),
        cmocka_unit_test(a_minute_may_be_of_any_length),
        cmocka_unit_test(the_light_changes_only_at_dawn_and_dusk_in_twelve_even_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
