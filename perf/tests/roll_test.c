#include "perf/bench/roll.h"

#include "tests/support/test.h"

enum { VIEWER, NEAR, AT_THE_RIM, TOO_FAR, ELSEWHERE, ABSENT, BOTS };

static const struct stand stands[BOTS] = {
    [VIEWER] = {1, {0, 0, 0}},
    [NEAR] = {1, {-1, 5, 0}},
    [AT_THE_RIM] = {1, {2 * SECTOR_UNITS - 1, -SECTOR_UNITS, 0}},
    [TOO_FAR] = {1, {2 * SECTOR_UNITS, 0, 0}},
    [ELSEWHERE] = {2, {0, 0, 0}},
};

static struct sighting sighting_of(uint32_t bot)
{
    return (struct sighting){.bot = bot, .at = stands[bot].at};
}

/* The viewer sees itself, the bot at the rim, and these. */
static void expect(const struct sighting *more, size_t count, struct roll wanted)
{
    struct testimony testimony = {.bot = VIEWER, .radius_sectors = 1};
    *ARRAY_PUSH(&testimony.sightings) = sighting_of(VIEWER);
    *ARRAY_PUSH(&testimony.sightings) = sighting_of(AT_THE_RIM);
    for (size_t i = 0; i < count; i++) *ARRAY_PUSH(&testimony.sightings) = more[i];
    struct roll roll = roll_call(&testimony, stands, BOTS);
    free(testimony.sightings.items);
    assert_int_equal(roll.expected, 3);
    assert_int_equal(roll.missing, wanted.missing);
    assert_int_equal(roll.misplaced, wanted.misplaced);
    assert_int_equal(roll.ghosts, wanted.ghosts);
}

TEST(a_true_view_may_also_hold_a_bot_that_takes_no_part)
{
    expect((struct sighting[]){sighting_of(NEAR), sighting_of(ABSENT)}, 2, (struct roll){0});
}

TEST(ghosts_do_not_make_up_for_a_missing_bot)
{
    expect((struct sighting[]){sighting_of(TOO_FAR), sighting_of(ELSEWHERE)}, 2,
           (struct roll){.missing = 1, .ghosts = 2});
}

TEST(a_bot_that_is_one_unit_off_or_still_walks_is_misplaced)
{
    struct sighting off = sighting_of(NEAR), walking = off;
    off.at.y++;
    walking.walking = true;
    expect(&off, 1, (struct roll){.misplaced = 1});
    expect(&walking, 1, (struct roll){.misplaced = 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_true_view_may_also_hold_a_bot_that_takes_no_part),
        cmocka_unit_test(ghosts_do_not_make_up_for_a_missing_bot),
        cmocka_unit_test(a_bot_that_is_one_unit_off_or_still_walks_is_misplaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
