/* What `worldring admin` shows on a terminal. */
#include "app/admin/table.h"

#include <stdlib.h>

#include "tests/support/test.h"

static void assert_shown(const char *json, const char *expected)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    json_t *object = json_loads(json, 0, NULL);
    assert_non_null(object);
    table_print(out, object);
    fclose(out);
    assert_string_equal(text, expected);
    json_decref(object);
    free(text);
}

TEST(fields_come_first_and_columns_line_up_by_their_width_on_screen)
{
    assert_shown("{\"rows\": [{\"name\": \"\\u65e5\\u672c\\u8a9e\", \"at\": [1, 2]},"
                 "            {\"name\": \"Zo\\u00eb\", \"up\": false}],"
                 " \"id\": \"7\", \"others\": [], \"truncated\": true}",
                 "id      7\n"
                 "others  none\n"
                 "\n"
                 "NAME    AT     UP\n"
                 "日本語  [1,2]  -\n"
                 "Zoë     -      no\n"
                 "... and more\n");
}

TEST(text_cannot_steer_the_terminal)
{
    assert_shown("{\"a\\n\": \"\\u001b[2J\\u009b\\u202e\\u2028\"}",
                 "a\\u{a}  \\u{1b}[2J\\u{9b}\\u{202e}\\u{2028}\n");
    char text[32] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    terminal_print(out, "a\x9b\xe2\x80");
    fclose(out);
    assert_string_equal(text, "a\\x9b\\xe2\\x80");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_come_first_and_columns_line_up_by_their_width_on_screen),
        cmocka_unit_test(text_cannot_steer_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
