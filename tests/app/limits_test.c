/* docs/limits.md, against the real settings and counters. */
#include <stdio.h>
#include <string.h>

#include "app/config_table.h"
#include "core/stats.h"
#include "net/stats.h"
#include "storage/text_file.h"
#include "tests/support/test.h"

enum {
    COLUMN_SETTING = 1,
    COLUMN_POLICY,
    COLUMN_COUNTER,
    COLUMNS,
    TEXT_BYTES = 256,
    ROWS_MAX = 96
};

#define X(name) "`" #name "`",
#define Y(name, value, text) "`closes_" text "`",
static const char *const counters[] = {REALM_COUNTERS(X) NET_COUNTERS(X) CLOSE_REASONS(Y)};
static const char *const figures[] = {REALM_COUNTERS(X) NET_COUNTERS(X) REALM_GAUGES(X)
                                          NET_GAUGES(X)};

static struct buffer limits, operations, worlds, maps;
static char rows[ROWS_MAX][COLUMNS][TEXT_BYTES];
static size_t row_count;

static bool page_has(const struct buffer *page, const char *text)
{
    return strstr((const char *)page->bytes, text) != NULL;
}

static void read_page(const char *path, struct buffer *page)
{
    CHECK(text_file_read(path, 1 << 20, page) == 0);
    buffer_append(page, "", 1);
}

static int read_pages(void **state)
{
    (void)state;
    read_page(SOURCE_DIR "/docs/limits.md", &limits);
    read_page(SOURCE_DIR "/docs/operations.md", &operations);
    read_page(SOURCE_DIR "/docs/worlds.md", &worlds);
    read_page(SOURCE_DIR "/docs/maps.md", &maps);
    for (const char *line = (const char *)limits.bytes; (line = strstr(line + 1, "\n| "));) {
        CHECK(row_count < ROWS_MAX);
        char(*row)[TEXT_BYTES] = rows[row_count];
        CHECK(sscanf(line, " |%255[^|\n]|%255[^|\n]|%255[^|\n]| %255s", row[0], row[1], row[2],
                     row[3]) == COLUMNS);
        row_count += strcmp(row[COLUMN_COUNTER], "Counter") != 0;
    }
    return row_count == 0;
}

static int free_pages(void **state)
{
    (void)state;
    buffer_free(&limits);
    buffer_free(&operations);
    buffer_free(&worlds);
    buffer_free(&maps);
    return 0;
}

static size_t rows_with(int column, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < row_count; i++) count += strstr(rows[i][column], text) != NULL;
    return count;
}

static void quote(char quoted[TEXT_BYTES], const char *name, size_t size)
{
    snprintf(quoted, TEXT_BYTES, "`%.*s`", (int)size, name);
}

static bool is_setting(const char *name, size_t size)
{
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++)
        if (strlen(each->key) == size && memcmp(each->key, name, size) == 0) return true;
    return false;
}

TEST(every_limit_has_a_policy_and_a_real_counter_of_its_own)
{
    for (size_t i = 0; i < row_count; i++) {
        const char *counter = rows[i][COLUMN_COUNTER];
        size_t matches = 0;
        for (size_t each = 0; each < COUNT_OF(counters); each++)
            matches += strcmp(counters[each], counter) == 0;
        if (matches != 1 || rows_with(COLUMN_COUNTER, counter) != 1)
            fail_msg("%s is no counter, or is shared", counter);
        assert_true(strlen(rows[i][COLUMN_POLICY]) > strlen("  "));
    }
}

TEST(every_setting_that_a_limit_names_is_real)
{
    for (size_t i = 0; i < row_count; i++) {
        const char *cell = rows[i][COLUMN_SETTING];
        for (const char *name = cell; (name = strchr(name, '`'));) {
            size_t size = strcspn(++name, "`");
            char quoted[TEXT_BYTES];
            quote(quoted, name, size);
            bool is_worlds = strstr(name, "in world.json") &&
                             (page_has(&worlds, quoted) || page_has(&maps, quoted));
            if (!is_setting(name, size) && !is_worlds) fail_msg("%s is no setting", quoted);
            name += size + (name[size] != '\0');
        }
    }
}

TEST(every_setting_of_limits_and_of_scripts_has_a_row)
{
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++) {
        if (strcmp(each->section, "limits") != 0 && strcmp(each->section, "scripts") != 0) continue;
        char quoted[TEXT_BYTES];
        quote(quoted, each->key, strlen(each->key));
        if (rows_with(COLUMN_SETTING, quoted) == 0) fail_msg("no limit names %s", quoted);
    }
}

TEST(every_figure_is_a_limits_counter_or_is_explained_with_the_statistics)
{
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (rows_with(COLUMN_COUNTER, figures[i]) == 0 && !page_has(&operations, figures[i]))
            fail_msg("nothing explains %s", figures[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_limit_has_a_policy_and_a_real_counter_of_its_own),
        cmocka_unit_test(every_setting_that_a_limit_names_is_real),
        cmocka_unit_test(every_setting_of_limits_and_of_scripts_has_a_row),
        cmocka_unit_test(every_figure_is_a_limits_counter_or_is_explained_with_the_statistics),
    };
    return cmocka_run_group_tests(tests, read_pages, free_pages);
}
