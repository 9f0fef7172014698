/* Integer reckoning, against floating point. */
#include "core/space/motion.h"

#include <math.h>

#include "core/base/random.h"
#include "tests/support/test.h"

static const double heading_radians = M_PI / 128;

TEST(no_heading_is_faster_than_its_speed_or_far_from_its_direction)
{
    for (unsigned heading = 0; heading <= UINT8_MAX; heading++) {
        double across = cos(heading * heading_radians), down = sin(heading * heading_radians);
        for (int64_t speed = 0; speed <= UINT16_MAX; speed += speed < 4096 ? 1 : 61439 / 131) {
            struct velocity velocity = motion_velocity((uint8_t)heading, (uint16_t)speed);
            int64_t x = velocity.x, y = velocity.y;
            double slack = 1.001 + (double)speed / 16384;
            assert_true(x * x + y * y <= speed * speed);
            assert_true(fabs(velocity.x - (double)speed * across) <= slack);
            assert_true(fabs(velocity.y - (double)speed * down) <= slack);
        }
    }
}

TEST(reckoning_goes_backwards_as_well_and_keeps_the_height)
{
    struct position from = {-1000, -2000, 7};
    struct velocity velocity = motion_velocity(150, 512);
    struct position later = motion_reckon(from, velocity, 3);
    assert_true(position_equal(later, (struct position){-2317, -2789, 7}));
    assert_true(position_equal(motion_reckon(later, velocity, -3), from));
}

static struct position draw_position(struct random *random, int32_t limit)
{
    int32_t x = (int32_t)random_below(random, 2 * (uint32_t)limit) - limit;
    return (struct position){x, (int32_t)random_below(random, 2 * (uint32_t)limit) - limit, 0};
}

TEST(the_heading_to_a_point_is_the_nearest_at_any_distance)
{
    struct random random = {1};
    for (int i = 0; i < 200000; i++) {
        int32_t limit = UNITS_LIMIT >> i % 29;
        struct position from = draw_position(&random, limit), to = draw_position(&random, limit);
        if (position_equal(from, to)) continue;
        double exact = atan2(to.y - from.y, to.x - from.x) / heading_radians;
        assert_true(fabs(remainder(motion_heading(from, to) - exact, 256)) < 0.505);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_heading_is_faster_than_its_speed_or_far_from_its_direction),
        cmocka_unit_test(reckoning_goes_backwards_as_well_and_keeps_the_height),
        cmocka_unit_test(the_heading_to_a_point_is_the_nearest_at_any_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
