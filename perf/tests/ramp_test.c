#include "perf/bench/ramp.h"

#include "perf/bench/units.h"
#include "tests/support/test.h"

static uint32_t search(uint32_t players, uint32_t capacity, uint32_t players_max)
{
    struct bracket bracket = {0};
    for (int runs = 0; players && runs < 7; runs++) {
        *(players <= capacity ? &bracket.held : &bracket.failed) = players;
        players = ramp_next(bracket, players_max);
    }
    return bracket.held;
}

TEST(seven_runs_come_within_a_twentieth_from_a_fourfold_guess)
{
    for (uint32_t capacity = 250; capacity < 4000; capacity += 7)
        assert_in_range(search(1000, capacity, 20000), capacity * 95 / 100, capacity);
}

TEST(the_search_stops_at_the_most_players_allowed)
{
    assert_int_equal(search(1000, 9000, 3000), 3000);
}

TEST(late_bots_are_blamed_only_for_a_failure_while_the_server_kept_time)
{
    struct result result = {.own_server = true, .server = {.steps = 100}};
    histogram_add(&result.tally.latency_us, 90 * MS);
    assert_string_equal(ramp_limit(&result, 80), "server");
    histogram_add(&result.tally.send_delay_us, 30 * MS);
    assert_null(ramp_limit(&result, 100));
    assert_string_equal(ramp_limit(&result, 80), "bots");
    result.server.steps_late = 2;
    assert_string_equal(ramp_limit(&result, 100), "server");
}

TEST(a_step_without_descriptors_does_not_blame_the_server)
{
    struct result result = {0};
    assert_string_equal(ramp_step_limit(STEP_NO_DESCRIPTORS, &result, 100), "descriptors");
    assert_string_equal(ramp_step_limit(STEP_UNFINISHED, &result, 100), "server");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seven_runs_come_within_a_twentieth_from_a_fourfold_guess),
        cmocka_unit_test(the_search_stops_at_the_most_players_allowed),
        cmocka_unit_test(late_bots_are_blamed_only_for_a_failure_while_the_server_kept_time),
        cmocka_unit_test(a_step_without_descriptors_does_not_blame_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
