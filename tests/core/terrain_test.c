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
        uint16_t speed = (uint16_t)(random_next(&random) % 65536 >> i % 8);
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

/* By separating axes, in half units: the line between two units' middles, and the closed square. */
static bool touches(struct position from, struct position to, struct cell cell)
{
    int64_t x = 2 * (int64_t)from.x + 1, y = 2 * (int64_t)from.y + 1;
    int64_t dx = 2 * ((int64_t)to.x - from.x), dy = 2 * ((int64_t)to.y - from.y);
    int64_t side = 2 * TILE_UNITS, left = cell.x * side - x, top = cell.y * side - y;
    if (MAX(dx, 0) < left || MIN(dx, 0) > left + side) return false;
    if (MAX(dy, 0) < top || MIN(dy, 0) > top + side) return false;
    int sides = 0;
    for (int corner = 0; corner < 4; corner++) {
        int64_t cross = (left + corner % 2 * side) * dy - (top + corner / 2 * side) * dx;
        sides += (cross > 0) - (cross < 0);
    }
    return abs(sides) < 4;
}

/* Often on an edge or a centre, so that many lines run along walls and through corners. */
static int32_t draw_coordinate(struct random *random, int32_t near, int32_t tiles)
{
    int32_t within[] = {0, TILE_UNITS - 1, TILE_UNITS / 2, draw(random, 0, TILE_UNITS)};
    int32_t index = draw(random, (near >> TILE_SHIFT) - tiles, 2 * tiles + 1);
    return index * TILE_UNITS + within[random_below(random, COUNT_OF(within))];
}

static struct position draw_near(struct random *random, struct position near, int32_t tiles)
{
    int32_t x = draw_coordinate(random, near.x, tiles);
    return (struct position){x, draw_coordinate(random, near.y, tiles), 0};
}

TEST(a_line_passes_from_either_end_exactly_if_it_touches_no_wall_or_door)
{
    unsigned outcomes[2] = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random random = {seed};
        struct terrain map = {.bounds = bounds}, doors = {.bounds = bounds, .base = &map};
        struct cell walls[40];
        for (size_t i = 0; i < COUNT_OF(walls); i++) {
            walls[i] = position_tile(draw_near(&random, tile(0, 0), 8));
            block(i % 2 ? &map : &doors, walls[i].x, walls[i].y);
        }
        for (int line = 0; line < 2000; line++) {
            struct position a = draw_near(&random, tile(0, 0), 8);
            struct position b = draw_near(&random, a, 1 << line % 7);
            if (terrain_blocked(&doors, position_tile(a))) continue;
            bool open = true;
            for (size_t i = 0; i < COUNT_OF(walls); i++) open &= !touches(a, b, walls[i]);
            assert_int_equal(terrain_passable(&doors, a, b), open);
            if (!terrain_blocked(&doors, position_tile(b)))
                assert_int_equal(terrain_passable(&doors, b, a), open);
            outcomes[open]++;
        }
        terrain_free(&doors);
        terrain_free(&map);
    }
    assert_true(MIN(outcomes[false], outcomes[true]) > 20000);
}

TEST(one_tile_stops_a_line_across_the_largest_map)
{
    enum { FAR = TERRAIN_SIDE_TILES_MAX / 2 - 1 };
    struct terrain terrain = {.bounds = rect_around((struct cell){0, 0}, FAR)};
    block(&terrain, 1, 0);
    assert_false(terrain_passable(&terrain, tile(-FAR, -FAR), tile(FAR, FAR)));
    assert_true(terrain_passable(&terrain, tile(-FAR, 1 - FAR), tile(FAR - 1, FAR)));
    assert_false(
        terrain_passable(&terrain, tile(0, 0), (struct position){INT32_MIN, INT32_MAX, 0}));
    terrain_free(&terrain);
}

TEST(a_walker_on_whom_a_door_shuts_can_step_off_it_but_not_back)
{
    struct terrain terrain = {.bounds = bounds};
    block(&terrain, 0, 0);
    assert_true(terrain_passable(&terrain, tile(0, 0), (struct position){1, 1, 0}));
    assert_true(terrain_passable(&terrain, tile(0, 0), tile(1, 0)));
    assert_false(terrain_passable(&terrain, tile(1, 0), tile(0, 0)));
    terrain_free(&terrain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_walls_and_the_outside_are_blocked),
        cmocka_unit_test(no_step_at_any_speed_leaves_a_closed_ring),
        cmocka_unit_test(a_diagonal_step_cuts_no_corner_but_a_walker_may_brush_a_wall),
        cmocka_unit_test(the_edge_of_the_map_is_a_wall),
        cmocka_unit_test(a_line_passes_from_either_end_exactly_if_it_touches_no_wall_or_door),
        cmocka_unit_test(one_tile_stops_a_line_across_the_largest_map),
        cmocka_unit_test(a_walker_on_whom_a_door_shuts_can_step_off_it_but_not_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
