/* The timer wheel. */
#include "core/base/timer.h"

#include "core/base/random.h"
#include "tests/support/test.h"

enum { LAP_MS = WHEEL_SLOTS * SLICE_MS, ALARMS = 64 };

struct alarm {
    struct timer timer;
    unsigned rings;
};

static struct wheel wheel;

static void ring(void *context, struct timer *timer)
{
    assert_ptr_equal(context, &wheel);
    assert_false(timer_armed(timer));
    CONTAINER_OF(timer, struct alarm, timer)->rings++;
}

static void advance(uint64_t now_ms)
{
    while (wheel_fire(&wheel, now_ms, &wheel)) continue;
}

static uint64_t slice_at_or_after(uint64_t ms)
{
    return (ms + SLICE_MS - 1) / SLICE_MS * SLICE_MS;
}

TEST(a_timer_fires_once_in_the_first_slice_that_starts_when_it_is_due)
{
    struct alarm alarm = {.timer.fire = ring};
    wheel_init(&wheel, 1000);
    wheel_arm(&wheel, &alarm.timer, 1011);
    assert_int_equal(wheel_next_ms(&wheel), 1015);
    advance(1014);
    assert_int_equal(alarm.rings, 0);
    advance(1015);
    assert_int_equal(alarm.rings, 1);
    advance(1015 + LAP_MS);
    assert_int_equal(alarm.rings, 1);
}

TEST(a_timer_waits_out_every_lap_before_its_own)
{
    const uint64_t due_ms = 3 * LAP_MS + 100;
    struct alarm alarm = {.timer.fire = ring};
    wheel_init(&wheel, 0);
    wheel_arm(&wheel, &alarm.timer, due_ms);
    for (uint64_t now_ms = 0; now_ms < due_ms; now_ms++) advance(now_ms);
    assert_int_equal(alarm.rings, 0);
    advance(due_ms);
    assert_int_equal(alarm.rings, 1);
}

TEST(a_gap_of_a_lap_does_not_bring_a_timer_forward)
{
    struct alarm alarm = {.timer.fire = ring};
    wheel_init(&wheel, 0);
    wheel_arm(&wheel, &alarm.timer, LAP_MS + 1);
    advance(LAP_MS + 2);
    assert_int_equal(alarm.rings, 0);
    advance(LAP_MS + SLICE_MS);
    assert_int_equal(alarm.rings, 1);
}

TEST(a_timer_that_is_due_can_still_be_cancelled)
{
    struct alarm first = {.timer.fire = ring}, second = {.timer.fire = ring};
    wheel_init(&wheel, 0);
    wheel_arm(&wheel, &first.timer, 10);
    wheel_arm(&wheel, &second.timer, 10);
    assert_true(wheel_fire(&wheel, 10, &wheel));
    timer_cancel(&second.timer);
    assert_false(wheel_fire(&wheel, 10, &wheel));
    assert_int_equal(first.rings, 1);
    assert_int_equal(second.rings, 0);
}

/* Within a slice, a lap, a few laps, or days. */
static uint64_t draw_span_ms(struct random *random)
{
    static const uint32_t scales[] = {SLICE_MS, 100, LAP_MS, 4 * LAP_MS, 1U << 30};
    return random_below(random, scales[random_below(random, COUNT_OF(scales))]);
}

static void advance_and_check(struct alarm *alarms, uint64_t now_ms)
{
    bool due[ALARMS];
    for (size_t i = 0; i < ALARMS; i++) {
        uint64_t fires_ms = slice_at_or_after(alarms[i].timer.due_ms);
        bool armed = timer_armed(&alarms[i].timer);
        if (armed) assert_true(wheel_next_ms(&wheel) <= MAX(fires_ms, wheel.slice * SLICE_MS));
        due[i] = armed && fires_ms <= now_ms;
        alarms[i].rings = 0;
    }
    advance(now_ms);
    for (size_t i = 0; i < ALARMS; i++) assert_int_equal(alarms[i].rings, due[i]);
    assert_in_range(wheel_next_ms(&wheel), now_ms + 1, now_ms + LAP_MS);
}

TEST(exactly_the_due_timers_fire_after_any_gap)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct random random = {seed};
        struct alarm alarms[ALARMS];
        for (size_t i = 0; i < ALARMS; i++) alarms[i] = (struct alarm){.timer.fire = ring};
        uint64_t now_ms = 100 + draw_span_ms(&random);
        wheel_init(&wheel, now_ms);
        for (int round = 0; round < 1000; round++) {
            for (int i = 0; i < 8; i++) {
                struct timer *timer = &alarms[random_below(&random, ALARMS)].timer;
                wheel_arm(&wheel, timer, now_ms - 10 + draw_span_ms(&random));
            }
            timer_cancel(&alarms[random_below(&random, ALARMS)].timer);
            now_ms += draw_span_ms(&random);
            advance_and_check(alarms, now_ms);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_fires_once_in_the_first_slice_that_starts_when_it_is_due),
        cmocka_unit_test(a_timer_waits_out_every_lap_before_its_own),
        cmocka_unit_test(a_gap_of_a_lap_does_not_bring_a_timer_forward),
        cmocka_unit_test(a_timer_that_is_due_can_still_be_cancelled),
        cmocka_unit_test(exactly_the_due_timers_fire_after_any_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
