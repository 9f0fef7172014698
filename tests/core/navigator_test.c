/* Routes, judged by walking them and against a brute-force flood of the map. */
#include "core/world/navigator.h"

#include <stdlib.h>

#include "core/base/random.h"
#include "core/space/motion.h"
#include "tests/support/test.h"

enum { HALF = 24, SIDE = 2 * HALF, NODES = 65536, HEIGHT = 77, STRAY_UNITS = TILE_UNITS / 8 };
enum { UNREACHED = INT32_MAX, DIAGONAL_UNITS = 1448, SEARCHES_MAX = 100 };

static const struct rect small = {-HALF, -HALF, HALF, HALF};
static const struct rect largest = {-32768, -32768, 32768, 32768};

static struct navigator *navigator; /* Shared, so that each search follows some other. */
static uint32_t spent;              /* By the last find(). */

static struct position tile(int32_t x, int32_t y)
{
    return tile_centre((struct cell){x, y}, HEIGHT);
}

static int32_t draw(struct random *random, int32_t least, int32_t count)
{
    return least + (int32_t)random_below(random, (uint32_t)count);
}

static void block(struct terrain *terrain, int32_t x, int32_t y, int32_t width, int32_t height)
{
    assert_true(terrain_block(terrain, (struct rect){x, y, x + width, y + height}));
}

/* A ring of walls around one open tile. */
static void enclose(struct terrain *terrain, int32_t x, int32_t y)
{
    struct rect ring = rect_around((struct cell){x, y}, 1);
    RECT_EACH (cell, ring)
        if (cell.x != x || cell.y != y) block(terrain, cell.x, cell.y, 1, 1);
}

/* By turns: a maze, rooms with gaps in their walls, and rubble, thin or thick. */
static struct terrain draw_terrain(struct random *random, uint64_t seed)
{
    struct terrain terrain = {.bounds = small};
    int32_t percent = draw(random, 2, 40);
    RECT_EACH (at, small) {
        if (seed % 3 == 0 && at.x % 2 == 0 && at.y % 2 == 0) {
            int32_t across = draw(random, 0, 2);
            block(&terrain, at.x - across * draw(random, 0, 2), at.y, 1 + across, 2 - across);
        }
        if (seed % 3 == 1 && (at.x % 11 == 0 || at.y % 7 == 0) && draw(random, 0, 8) > 0)
            block(&terrain, at.x, at.y, 1, 1);
        if (seed % 3 == 2 && draw(random, 0, 100) < percent) block(&terrain, at.x, at.y, 1, 1);
    }
    return terrain;
}

/* Often hard against an edge of its tile. */
static int32_t draw_coordinate(struct random *random)
{
    int32_t within[] = {0, TILE_UNITS - 1, 0, 0};
    within[2] = draw(random, 0, TILE_UNITS);
    within[3] = draw(random, 0, TILE_UNITS);
    int32_t index = draw(random, -HALF, SIDE);
    return index * TILE_UNITS + within[random_below(random, COUNT_OF(within))];
}

static struct position draw_open(struct random *random, const struct terrain *terrain)
{
    struct position at = {.z = HEIGHT};
    do {
        at.x = draw_coordinate(random);
        at.y = draw_coordinate(random);
    } while (terrain_blocked(terrain, position_tile(at)));
    return at;
}

static struct route find_with(struct navigator *finder, const struct terrain *terrain,
                              struct position from, struct position to)
{
    struct route route;
    uint32_t budget = UINT32_MAX;
    finder->begin(finder, terrain, from, to);
    assert_true(finder->advance(finder, &budget, &route));
    spent = UINT32_MAX - budget;
    return route;
}

static struct route find(const struct terrain *terrain, struct position from, struct position to)
{
    return find_with(navigator, terrain, from, to);
}

static void assert_ends(const struct route *route, enum route_end end, struct position at)
{
    assert_int_equal(route->end, end);
    assert_true(route->count > 0 && position_equal(route->points[route->count - 1], at));
}

static void walk(const struct terrain *terrain, struct position at, const struct route *route,
                 uint16_t speed)
{
    for (const struct position *to = route->points; to < route->points + route->count; to++) {
        assert_int_equal(to->z, at.z);
        assert_true(position_within(at, *to, ROUTE_LEG_TILES_MAX * TILE_UNITS));
        while (!position_equal(at, *to)) {
            struct position next = *to;
            if (!position_within(at, *to, speed))
                next = motion_reckon(at, motion_velocity(motion_heading(at, *to), speed), 1);
            assert_true(terrain_passable(terrain, at, next));
            at = next;
        }
    }
}

static int32_t length_units(struct position at, const struct route *route)
{
    int32_t length = 0;
    for (uint32_t i = 0; i < route->count; at = route->points[i++]) {
        int32_t leg = 0;
        for (int32_t bit = 1 << 14; bit; bit /= 2)
            if (!position_within(at, route->points[i], leg + bit)) leg += bit;
        length += leg;
    }
    return length;
}

/* The length of the shortest way to every tile, from centre to centre. */
struct flood {
    int32_t units[SIDE][SIDE];
};

static int32_t *flood_at(struct flood *flood, struct cell cell)
{
    return &flood->units[cell.y + HALF][cell.x + HALF];
}

static bool flood_spread(struct flood *flood, const struct terrain *terrain, struct cell from)
{
    bool changed = false;
    struct rect around = rect_clip(rect_around(from, 1), small);
    RECT_EACH (to, around) {
        int32_t units = *flood_at(flood, from) +
                        (to.x != from.x && to.y != from.y ? DIAGONAL_UNITS : TILE_UNITS);
        if (units >= *flood_at(flood, to) || terrain_blocked(terrain, to) ||
            terrain_blocked(terrain, (struct cell){to.x, from.y}) ||
            terrain_blocked(terrain, (struct cell){from.x, to.y}))
            continue;
        *flood_at(flood, to) = units;
        changed = true;
    }
    return changed;
}

static void flood_from(struct flood *flood, const struct terrain *terrain, struct cell start)
{
    RECT_EACH (cell, small) *flood_at(flood, cell) = cell_equal(cell, start) ? 0 : UNREACHED;
    for (bool changed = true; changed;) {
        changed = false;
        RECT_EACH (cell, small)
            if (*flood_at(flood, cell) != UNREACHED) changed |= flood_spread(flood, terrain, cell);
    }
}

static int32_t distance_squared(struct cell a, struct cell b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* Follows routes until one is the last. Moves `*at`, and adds to `*units`. */
static enum route_end travel(const struct terrain *terrain, struct position *at, struct position to,
                             int32_t *units)
{
    struct route route = {.end = ROUTE_CONTINUES};
    for (int i = 0; i < SEARCHES_MAX && route.end == ROUTE_CONTINUES; i++) {
        route = find(terrain, *at, to);
        *units += length_units(*at, &route);
        if (route.count > 0) *at = route.points[route.count - 1];
    }
    return route.end;
}

TEST(a_walker_of_any_speed_never_bumps)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct random random = {seed};
        struct terrain terrain = draw_terrain(&random, seed);
        for (int i = 0; i < 30; i++) {
            struct position from = draw_open(&random, &terrain);
            struct route route = find(&terrain, from, draw_open(&random, &terrain));
            walk(&terrain, from, &route, (uint16_t)draw(&random, 20, 8));
            for (int32_t range = 3053; range > 100; range /= 2)
                walk(&terrain, from, &route, (uint16_t)draw(&random, 20, range));
        }
        terrain_free(&terrain);
    }
}

/* A step that falls just short of the goal lands a little to one side of it. */
TEST(no_speed_overshoots_a_goal_that_touches_a_wall)
{
    struct terrain terrain = {.bounds = {0, 0, 2, 1}};
    for (int32_t y = 0; y < TILE_UNITS; y += 31) {
        struct position goal = {0, y, HEIGHT};
        struct route route = find(&terrain, tile(1, 0), goal);
        assert_ends(&route, ROUTE_ARRIVES, goal);
        for (uint16_t speed = 20; speed < 2000; speed++) walk(&terrain, tile(1, 0), &route, speed);
    }
}

static void assert_clear(const struct terrain *terrain, struct position from, struct position to)
{
    enum { SAMPLES = 128 };
    for (int32_t i = 0; i < SAMPLES * 4; i++) {
        struct position at = {
            from.x + (to.x - from.x) * (i / 4) / SAMPLES + (i & 1 ? STRAY_UNITS : -STRAY_UNITS),
            from.y + (to.y - from.y) * (i / 4) / SAMPLES + (i & 2 ? STRAY_UNITS : -STRAY_UNITS), 0};
        assert_false(terrain_blocked(terrain, position_tile(at)));
    }
}

TEST(every_leg_keeps_an_eighth_of_a_tile_from_walls)
{
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct random random = {seed};
        struct terrain terrain = draw_terrain(&random, seed);
        struct position at = tile_centre(position_tile(draw_open(&random, &terrain)), 0);
        struct position to = tile_centre(position_tile(draw_open(&random, &terrain)), 0);
        struct route route = find(&terrain, at, to);
        for (uint32_t i = 0; i < route.count; at = route.points[i++])
            assert_clear(&terrain, at, route.points[i]);
        terrain_free(&terrain);
    }
}

TEST(a_goal_is_reached_by_a_short_way_if_any_and_else_its_nearest_tile_is)
{
    unsigned ends[ROUTE_NEAREST + 1] = {0};
    for (uint64_t seed = 0; seed < 45; seed++) {
        struct random random = {seed};
        struct terrain terrain = draw_terrain(&random, seed);
        struct position from = draw_open(&random, &terrain);
        struct flood flood;
        flood_from(&flood, &terrain, position_tile(from));
        for (int i = 0; i < 20; i++) {
            struct position at = from, to = draw_open(&random, &terrain);
            struct cell goal = position_tile(to);
            int32_t units = 0, shortest = *flood_at(&flood, goal);
            enum route_end end = travel(&terrain, &at, to, &units);
            ends[end]++;
            assert_int_equal(end, shortest == UNREACHED ? ROUTE_NEAREST : ROUTE_ARRIVES);
            if (end == ROUTE_ARRIVES) {
                assert_true(position_equal(at, to));
                assert_true(units <= shortest + DIAGONAL_UNITS);
                continue;
            }
            int32_t nearest = INT32_MAX;
            RECT_EACH (cell, small)
                if (*flood_at(&flood, cell) != UNREACHED)
                    nearest = MIN(nearest, distance_squared(cell, goal));
            assert_int_equal(distance_squared(position_tile(at), goal), nearest);
        }
        terrain_free(&terrain);
    }
    assert_true(MIN(ends[ROUTE_ARRIVES], ends[ROUTE_NEAREST]) > 50);
}

TEST(a_route_depends_on_neither_the_slicing_nor_earlier_searches)
{
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct random random = {seed};
        struct terrain terrain = draw_terrain(&random, seed);
        struct position from = draw_open(&random, &terrain), to = draw_open(&random, &terrain);
        struct navigator *fresh = navigator_of_tiles(NODES);
        struct route whole = find_with(fresh, &terrain, from, to), sliced;
        fresh->free(fresh);

        uint32_t budget = random_below(&random, 300);
        navigator->begin(navigator, &terrain, to, from);
        navigator->advance(navigator, &budget, &sliced);
        navigator->begin(navigator, &terrain, from, to);
        do budget = random_below(&random, 5);
        while (!navigator->advance(navigator, &budget, &sliced));

        assert_int_equal(sliced.end, whole.end);
        assert_int_equal(sliced.count, whole.count);
        assert_memory_equal(sliced.points, whole.points, whole.count * sizeof *whole.points);
        terrain_free(&terrain);
    }
}

TEST(a_hopeless_search_keeps_to_each_budget_and_to_its_node_limit)
{
    enum { SLICE = 100 };
    struct terrain terrain = {.bounds = largest};
    enclose(&terrain, 20, 0);
    struct route route;
    uint32_t budget = 0, slices = 0;
    navigator->begin(navigator, &terrain, tile(0, 0), tile(20, 0));
    for (; !navigator->advance(navigator, &budget, &route); slices++) {
        assert_int_equal(budget, 0);
        budget = SLICE;
    }
    assert_in_range(slices * SLICE, NODES, NODES + NODES / 10);
    assert_ends(&route, ROUTE_NEAREST, tile(18, 0));
    terrain_free(&terrain);
}

TEST(a_chase_over_open_ground_goes_straight_for_a_few_units)
{
    struct terrain terrain = {.bounds = largest};
    struct route route = find(&terrain, tile(0, 0), (struct position){-12000, 16000, -5});
    assert_ends(&route, ROUTE_ARRIVES, (struct position){-12000, 16000, HEIGHT});
    assert_int_equal(route.count, 3);
    assert_in_range(spent, 1, 8);
}

TEST(a_long_way_comes_in_parts_that_keep_to_the_straight_line)
{
    struct terrain terrain = {.bounds = largest};
    struct position at = tile(-32768, 32767), to = tile(-32768 + 1200, 32767 - 500);
    struct route route = find(&terrain, at, to);
    assert_int_equal(route.end, ROUTE_CONTINUES);
    assert_int_equal(route.count, ROUTE_POINTS_MAX);
    /* A node for each tile of the way, and then the tracing and the smoothing. */
    assert_in_range(spent, 1200 + 300 + 2 * ROUTE_POINTS_MAX, 1700);

    int32_t units = 0;
    assert_int_equal(travel(&terrain, &at, to, &units), ROUTE_ARRIVES);
    assert_in_range(units / TILE_UNITS, 1299, 1306);
}

TEST(a_search_that_meets_its_limit_ends_at_its_best_point)
{
    struct terrain terrain = {.bounds = largest};
    struct navigator *brief = navigator_of_tiles(50);
    struct route route = find_with(brief, &terrain, tile(0, 0), tile(-30000, 0));
    assert_ends(&route, ROUTE_NEAREST, tile(-49, 0));
    brief->free(brief);
}

TEST(a_goal_in_a_wall_or_a_lake_or_off_the_map_costs_little)
{
    struct terrain terrain = {.bounds = {-40, -1000, 1000, 1000}};
    block(&terrain, 10, 0, 1, 1);
    block(&terrain, -10, 20, 21, 21);
    const struct position cases[][2] = {{tile(10, 0), tile(9, 0)},
                                        {tile(0, 30), tile(0, 19)},
                                        {{-UNITS_LIMIT, 0, 0}, tile(-40, 0)}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct route route = find(&terrain, tile(0, 0), cases[i][0]);
        assert_ends(&route, ROUTE_NEAREST, cases[i][1]);
        assert_true(spent < 200);
    }
    terrain_free(&terrain);
}

TEST(a_walker_who_can_get_no_nearer_stays_put)
{
    struct terrain terrain = {.bounds = small};
    enclose(&terrain, 0, 0);
    struct position corner = {0, 0, HEIGHT};
    struct route route = find(&terrain, corner, tile(9, 9));
    assert_int_equal(route.end, ROUTE_NEAREST);
    assert_int_equal(route.count, 0);
    route = find(&terrain, corner, corner);
    assert_ends(&route, ROUTE_ARRIVES, corner);
    assert_int_equal(route.count, 1);
    terrain_free(&terrain);
}

TEST(a_shut_door_bars_the_way_but_lets_go_of_whoever_stands_in_it)
{
    struct terrain map = {.bounds = small}, doors = {.bounds = small, .base = &map};
    block(&map, 0, -HALF, 1, HALF);
    block(&map, 0, 1, 1, HALF);
    assert_int_equal(find(&doors, tile(-5, 5), tile(5, 5)).end, ROUTE_ARRIVES);
    block(&doors, 0, 0, 1, 1);
    struct route route = find(&doors, tile(-5, 5), tile(5, 5));
    assert_ends(&route, ROUTE_NEAREST, tile(-1, 5));

    struct position doorway = {3, 1020, HEIGHT};
    route = find(&doors, doorway, tile(5, 5));
    assert_ends(&route, ROUTE_ARRIVES, tile(5, 5));
    for (uint16_t speed = 20; speed < 3072; speed += 7) walk(&doors, doorway, &route, speed);
    terrain_free(&doors);
    terrain_free(&map);
}

TEST(a_search_ends_though_walls_rise_around_it)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct random random = {seed};
        struct terrain terrain = draw_terrain(&random, seed);
        struct position from = draw_open(&random, &terrain), to = draw_open(&random, &terrain);
        struct route route;
        navigator->begin(navigator, &terrain, from, to);
        for (uint32_t slices = 0, budget = 0; !navigator->advance(navigator, &budget, &route);) {
            struct cell wall = position_tile(draw_open(&random, &terrain));
            block(&terrain, wall.x, wall.y, 1, 1);
            assert_true(++slices < SIDE * SIDE / 4);
            budget = 8;
        }
        if (route.end == ROUTE_ARRIVES) assert_ends(&route, ROUTE_ARRIVES, to);
        terrain_free(&terrain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walker_of_any_speed_never_bumps),
        cmocka_unit_test(no_speed_overshoots_a_goal_that_touches_a_wall),
        cmocka_unit_test(every_leg_keeps_an_eighth_of_a_tile_from_walls),
        cmocka_unit_test(a_goal_is_reached_by_a_short_way_if_any_and_else_its_nearest_tile_is),
        cmocka_unit_test(a_route_depends_on_neither_the_slicing_nor_earlier_searches),
        cmocka_unit_test(a_hopeless_search_keeps_to_each_budget_and_to_its_node_limit),
        cmocka_unit_test(a_chase_over_open_ground_goes_straight_for_a_few_units),
        cmocka_unit_test(a_long_way_comes_in_parts_that_keep_to_the_straight_line),
        cmocka_unit_test(a_search_that_meets_its_limit_ends_at_its_best_point),
        cmocka_unit_test(a_goal_in_a_wall_or_a_lake_or_off_the_map_costs_little),
        cmocka_unit_test(a_walker_who_can_get_no_nearer_stays_put),
        cmocka_unit_test(a_shut_door_bars_the_way_but_lets_go_of_whoever_stands_in_it),
        cmocka_unit_test(a_search_ends_though_walls_rise_around_it),
    };
    navigator = navigator_of_tiles(NODES);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    navigator->free(navigator);
    return failures;
}
