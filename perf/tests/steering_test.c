#include "perf/bench/units.h"
#include "perf/bench/walker.h"
#include "tests/support/test.h"

/* Input n is due at n, with the heading n modulo 256. */
static struct inputs numbered(uint32_t count)
{
    struct inputs inputs = {0};
    for (uint32_t n = 0; n < count; n++) inputs_add(&inputs, (struct input){n, (uint8_t)n});
    return inputs;
}

TEST(a_heading_accounts_for_the_inputs_that_it_superseded)
{
    struct inputs inputs = numbered(10);
    assert_int_equal(inputs_shown_by(&inputs, 4, 4), 5);
    assert_int_equal(inputs_shown_by(&inputs, 4, 7), 8);
}

TEST(a_heading_that_is_shown_again_accounts_for_nothing)
{
    struct inputs inputs = numbered(10);
    assert_int_equal(inputs_shown_by(&inputs, 4, 3), 4);
}

TEST(a_forgotten_input_is_at_least_as_old_as_the_oldest_kept)
{
    struct inputs inputs = numbered(INPUTS_KEPT + 10);
    assert_int_equal(inputs_at(&inputs, 3)->due_us, 10);
    assert_int_equal(inputs_shown_by(&inputs, 0, 3), 0);
    assert_int_equal(inputs_shown_by(&inputs, 0, 12), 13);
}

TEST(acknowledgements_survive_the_wrap_of_sequences)
{
    struct inputs inputs = numbered(65538);
    inputs.settled = 65534;
    assert_int_equal(inputs_acknowledged_by(&inputs, 65535), 65535);
    assert_int_equal(inputs_acknowledged_by(&inputs, 1), 65537);
    assert_int_equal(inputs_acknowledged_by(&inputs, 65530), 65534);
    assert_int_equal(inputs_acknowledged_by(&inputs, 3), 65534);
}

/* Plays the server, which acknowledges each input only when the next is about to be made. */
static void walk_in_a_small_map(uint32_t ticks_per_turn_max)
{
    enum { TICK_HZ = 20, TICK_US = SECOND / TICK_HZ, TICKS = 100000, HALF_TILES = 8 };
    struct wr_map map = {
        .left = -HALF_TILES, .top = -HALF_TILES, .right = HALF_TILES, .bottom = HALF_TILES};
    map.speed = 10 * TILE_UNITS / TICK_HZ;
    struct walker walker = walker_make(&map, TICK_HZ);
    struct inputs inputs = {0};
    struct random random = {1};
    struct position at = {0};

    for (uint32_t tick = 0; tick < TICKS;) {
        uint64_t now_us = (uint64_t)tick * TICK_US;
        struct turn turn = walker_turn(&walker, &inputs, tick, now_us, &random);
        assert_false(inputs_heading_taken(&inputs, turn.heading));
        if (inputs.settled < inputs.count) {
            const struct input *last = inputs_at(&inputs, inputs.settled++);
            walker_confirm(&walker, last->heading, (uint32_t)(last->due_us / TICK_US) + 1);
        }
        inputs_add(&inputs, (struct input){now_us, turn.heading});

        uint32_t ticks = (uint32_t)MIN(turn.good_for_us / TICK_US, ticks_per_turn_max);
        at = motion_reckon(at, motion_velocity(turn.heading, map.speed), (int32_t)ticks);
        assert_true(rect_contains(walker.bounds, (struct cell){at.x, at.y}));
        tick += ticks;
    }
}

TEST(a_walker_never_reaches_the_edge)
{
    walk_in_a_small_map(2);
    walk_in_a_small_map(UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heading_accounts_for_the_inputs_that_it_superseded),
        cmocka_unit_test(a_heading_that_is_shown_again_accounts_for_nothing),
        cmocka_unit_test(a_forgotten_input_is_at_least_as_old_as_the_oldest_kept),
        cmocka_unit_test(acknowledgements_survive_the_wrap_of_sequences),
        cmocka_unit_test(a_walker_never_reaches_the_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
