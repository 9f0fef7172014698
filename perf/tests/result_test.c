#include "perf/bench/result.h"

#include "perf/bench/units.h"
#include "tests/support/test.h"

/* One more of anything bad fails it. */
static struct result borderline(void)
{
    return (struct result){
        .own_server = true,
        .server = {.steps = 1000, .steps_late = 10},
        .used = {.elapsed_us = 100, .bots_cpu_us = 95},
        .tally = {.inputs_due = 1000,
                  .inputs_acknowledged = 999,
                  .views_checked = VIEWS_MIN,
                  .view_bots = 100,
                  .view_bots_walking = 95},
    };
}

TEST(a_run_exactly_at_every_limit_passes)
{
    struct result result = borderline();
    assert_int_equal(result_held(&result), HELD_YES);
    assert_true(result_passes(&result, false));
    assert_false(result_bots_limited(&result));
}

TEST(late_steps_skipped_ticks_and_lost_inputs_fail_only_a_timed_run)
{
    struct result slow[] = {borderline(), borderline(), borderline(), borderline()};
    slow[0].server.steps_late++;
    slow[1].server.ticks_skipped++;
    slow[2].server = (struct server_counters){0};
    slow[3].tally.inputs_acknowledged--;
    for (size_t i = 0; i < sizeof slow / sizeof *slow; i++) {
        assert_int_equal(result_held(&slow[i]), HELD_NO);
        assert_false(result_passes(&slow[i], false));
        assert_true(result_passes(&slow[i], true));
    }
}

TEST(errors_and_too_few_views_fail_even_an_untimed_run)
{
    struct result wrong[] = {borderline(), borderline(), borderline(), borderline()};
    wrong[0].tally.disconnects++;
    wrong[1].tally.view_errors++;
    wrong[2].tally.transition_errors++;
    wrong[3].tally.views_checked--;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(result_passes(&wrong[i], true));
    assert_int_equal(result_held(&wrong[0]), HELD_NO);
}

TEST(stale_inputs_are_owed_no_acknowledgement)
{
    struct result result = borderline();
    result.tally.inputs_due += 50;
    result.tally.inputs_stale += 50;
    assert_int_equal(result_held(&result), HELD_YES);
}

TEST(bots_that_stand_about_fail_the_run_except_in_a_users_world)
{
    struct result result = borderline();
    result.tally.view_bots_walking--;
    assert_false(result_passes(&result, false));
    result.users_world = true;
    assert_true(result_passes(&result, false));
}

TEST(a_timed_hunt_needs_its_creatures_awake_and_its_casts_begun)
{
    struct result hunt = borderline();
    hunt.hunters = 10;
    hunt.creatures_awake = 50;
    hunt.tally.casts = 95;
    hunt.tally.casts_refused = 5;
    assert_true(result_passes(&hunt, false));

    struct result idle[] = {hunt, hunt, hunt};
    idle[0].creatures_awake--;
    idle[1].tally.casts_refused++;
    idle[2].tally.casts = idle[2].tally.casts_refused = 0;
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++) {
        assert_false(result_passes(&idle[i], false));
        assert_true(result_passes(&idle[i], true));
    }
}

TEST(a_server_of_unknown_steps_can_fail_to_hold_but_cannot_hold)
{
    struct result result = borderline();
    result.own_server = false;
    assert_int_equal(result_held(&result), HELD_UNKNOWN);
    result.tally.inputs_acknowledged--;
    assert_int_equal(result_held(&result), HELD_NO);
}

TEST(late_or_busy_bots_are_a_limit)
{
    struct result late = borderline(), busy = borderline();
    histogram_add(&late.tally.send_delay_us, 11 * MS);
    busy.used.bots_cpu_us++;
    assert_true(result_bots_limited(&late));
    assert_true(result_bots_limited(&busy));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_exactly_at_every_limit_passes),
        cmocka_unit_test(late_steps_skipped_ticks_and_lost_inputs_fail_only_a_timed_run),
        cmocka_unit_test(errors_and_too_few_views_fail_even_an_untimed_run),
        cmocka_unit_test(stale_inputs_are_owed_no_acknowledgement),
        cmocka_unit_test(bots_that_stand_about_fail_the_run_except_in_a_users_world),
        cmocka_unit_test(a_timed_hunt_needs_its_creatures_awake_and_its_casts_begun),
        cmocka_unit_test(a_server_of_unknown_steps_can_fail_to_hold_but_cannot_hold),
        cmocka_unit_test(late_or_busy_bots_are_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
