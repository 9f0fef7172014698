/* Walls, and walking among them. */
#include "core/world/terrain.h"

#include <stdlib.h>

#include "core/base/random.h"
#include "core/space/motion.h"
#include "tests/support/test.h"

enum { HALF = 100 };

static const struct rect bounds = {-HALF, -HALF, HALF, HALF};

static struct position tile(int32_t x, int32_t y)
{
    return tile_centre((struct cell){x, y}, 0);
}

static void block(struct terrain *terrain, int32_t x, int32_t y)
{
    assert_true(terrain_block(terrain, rect_around((struct cell){x, y}, 0)));
}

static int32_t draw(struct random *random, int32_t least, int32_t count)
{
    return least + (int32_t)random_below(random, (uint32_t)count);
}

TEST(exactly_the_walls_and_the_outside_are_blocked)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random random = {seed};
        struct terrain terrain = {.bounds = bounds};
        struct rect walls[8], around = rect_around((struct cell){0, 0}, HALF + 2);
        for (struct rect *wall = walls; wall < walls + COUNT_OF(walls); wall++) {
            wall->left = draw(&random, -150, 300);
            wall->top = draw(&random, -150, 300);
            wall->right = draw(&random, wall->left, 90);
            wall->bottom = draw(&random, wall->top, 90);
            assert_true(terrain_block(&terrain, *wall));
        }
        RECT_EACH (cell, around) {
            bool blocked = !rect_contains(bounds, cell);
            for (size_t i = 0; i < COUNT_OF(walls); i++) blocked |= rect_contains(walls[i], cell);
            assert_int_equal(terrain_blocked(&terrain, cell), blocked);
        }
        terrain_free(&terrain);
    }
}

/* A diamond of single tiles that touch only at their corners: the thinnest wall there is. */
TEST(no_step_at_any_speed_leaves_a_closed_ring)
{
    enum { RADIUS = 9 };
    struct terrain terrain = {.bounds = bounds};
    for (int32_t x = -RADIUS; x <= RADIUS; x++) {
        block(&terrain, x, RADIUS - abs(x));
        block(&terrain, x, abs(x) - RADIUS);
    }
    struct random random = {1};
    struct position at = {0};
    unsigned taken = 0, steps = 200000;
    for (unsigned i = 0; i < steps; i++) {
        uint8_t heading = (uint8_t)random_next(&random);
        uint16_t speed = (uint16_t)random_next(&random) >> i % 8;
        struct position to = motion_reckon(at, motion_velocity(heading, speed), 1);
        if (!terrain_passable(&terrain, at, to)) continue;
        at = to;
        taken++;
        assert_true(abs(position_tile(at).x) + abs(position_tile(at).y) < RADIUS);
    }
    assert_true(taken > steps / 4);
    terrain_free(&terrain);
}

TEST(a_diagonal_step_cuts_no_corner_but_a_walker_may_brush_a_wall)
{
    struct terrain terrain = {.bounds = bounds};
    block(&terrain, -1, 0);
    struct position beside = {10, 10, 0}, above = {-10, -10, 0};
    assert_false(terrain_passable(&terrain, beside, above));
    assert_false(terrain_passable(&terrain, above, beside));
    assert_true(terrain_passable(&terrain, tile(0, 0), tile(1, -1)));
    assert_true(
        terrain_passable(&terrain, (struct position){0, -5000, 0}, (struct position){0, 5000, 0}));
    terrain_free(&terrain);
}

TEST(the_edge_of_the_map_is_a_wall)
{
    struct terrain terrain = {.bounds = bounds};
    const int32_t edge = HALF * TILE_UNITS;
    assert_true(terrain_passable(&terrain, tile(0, 0), (struct position){-edge, edge - 1, 0}));
    assert_false(terrain_passable(&terrain, tile(0, 0), (struct position){-edge - 1, 0, 0}));
    assert_false(terrain_passable(&terrain, tile(0, 0), (struct position){0, edge, 0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_walls_and_the_outside_are_blocked),
        cmocka_unit_test(no_step_at_any_speed_leaves_a_closed_ring),
        cmocka_unit_test(a_diagonal_step_cuts_no_corner_but_a_walker_may_brush_a_wall),
        cmocka_unit_test(the_edge_of_the_map_is_a_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
