#include "net/phases.h"
#include "tests/support/test.h"

static void spend_tick(struct phases *phases, uint64_t tick, uint64_t step_us, bool stepped)
{
    uint64_t start_ns = tick * 1000000000000;
    for (int wake = 0; wake < 2; wake++, start_ns += 500000000000) {
        phases_wake(phases, tick, start_ns);
        phases_enter(phases, PHASE_STEP, start_ns + 1000);
        phases_enter(phases, stepped ? PHASE_FRAMES : PHASE_OUTPUT,
                     start_ns + 1000 + step_us * 500);
    }
}

TEST(a_tick_sums_its_wakes_and_leaves_out_the_sleep_between_them)
{
    struct phases phases = {0};
    spend_tick(&phases, 1, 300, true);
    spend_tick(&phases, 2, 9000, false);
    spend_tick(&phases, 3, 0, false);
    assert_int_equal(phases.histograms[PHASE_TOTAL].ticks, 1);
    assert_int_equal(phases.histograms[PHASE_INPUT].sum_us, 2);
    assert_int_equal(phases.histograms[PHASE_STEP].sum_us, 300);
    assert_int_equal(phases.histograms[PHASE_TOTAL].sum_us, 302);
}

TEST(a_percentile_is_never_below_the_truth_nor_a_quarter_above_it)
{
    for (uint64_t us = 0; us < 30000000; us += us / 7 + 1) {
        struct phases phases = {0};
        for (uint64_t tick = 1; tick <= 101; tick++)
            spend_tick(&phases, tick, tick == 50 ? 100000000 : us, true);
        struct phase_histogram both = phases.histograms[PHASE_STEP];
        phase_merge(&both, &phases.histograms[PHASE_STEP]);
        assert_int_equal(both.ticks, 200);
        assert_in_range(phase_percentile_us(&both, 99), us, us + us / 4);
        assert_int_equal(phase_percentile_us(&both, 100), 100000000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tick_sums_its_wakes_and_leaves_out_the_sleep_between_them),
        cmocka_unit_test(a_percentile_is_never_below_the_truth_nor_a_quarter_above_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
