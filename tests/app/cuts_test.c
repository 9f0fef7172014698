#include "app/cuts.h"

#include <string.h>

#include "tests/support/test.h"

static void note(void *context, const char *line)
{
    text_copy(context, 1024, line);
}

static const char *describe(struct rect tiles, struct cut cut)
{
    static char line[1024];
    static struct map map = {.label = "moor"};
    map.terrain.bounds = tiles;
    map.cut = cut;
    line[0] = '\0';
    cuts_describe(&(struct world){.maps = &map, .map_count = 1}, note, line);
    return line;
}

TEST(a_cut_is_told_by_the_first_tile_of_each_column_and_row)
{
    struct rect tiles = {-40, 0, 120, 40};
    assert_string_equal(describe(tiles, (struct cut){3, 2}),
                        "\"moor\" has 6 zones: columns from x -40, 0, 64; rows from y 0, 32");
    assert_string_equal(describe(tiles, (struct cut){0}), "");
}

TEST(a_long_list_of_borders_is_cut_short)
{
    assert_non_null(
        strstr(describe((struct rect){0, 0, 65536, 32}, (struct cut){256, 1}), "; rows from y 0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_is_told_by_the_first_tile_of_each_column_and_row),
        cmocka_unit_test(a_long_list_of_borders_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
