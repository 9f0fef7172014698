/* Does what docs/tutorial.md says, block by block. */
#include "core/base/text.h"
#include "tests/server/manual.h"
#include "tests/server/server.h"
#include "tests/support/scratch.h"

enum { COMMAND_WORDS_MAX = 8 };

static void merge_json(const char *path, const char *text)
{
    json_t *whole = json_load_file(path, 0, NULL), *part = json_loads(text, 0, NULL);
    assert_true(whole && part);
    assert_int_equal(json_object_update_recursive(whole, part), 0);
    assert_int_equal(json_dump_file(whole, path, JSON_INDENT(2)), 0);
    json_decref(whole);
    json_decref(part);
}

/* The server gets a port of its own, and stays up. */
static void serve(const char *const *options)
{
    assert_string_equal(options[0], "--world");
    assert_string_equal(options[2], "--data");
    assert_null(options[4]);
    TEXT_COPY(server.world, options[1]);
    TEXT_COPY(server.data, options[3]);
    server_start(1, NULL);
}

static void run_command(char *line)
{
    const char *words[COMMAND_WORDS_MAX + 1] = {0};
    for (size_t i = 0; line && i < COMMAND_WORDS_MAX; i++) words[i] = strsep(&line, " ");
    assert_string_equal(words[0], "worldring");
    if (words[1] && strcmp(words[1], "serve") == 0) {
        serve(words + 2);
    } else {
        run_expecting(0, words + 1);
        assert_string_equal(stream_text(&server.other.err), "");
    }
}

static void run_commands(char *text)
{
    for (char *line; (line = strsep(&text, "\n")) && *line;) run_command(line);
}

TEST(the_tutorial_adds_a_quest_that_can_be_played)
{
    assert_int_equal(chdir(server.folder), 0);
    FILE *page = fopen(SOURCE_DIR "/docs/tutorial.md", "re");
    assert_non_null(page);
    for (struct code_block block; manual_next_block(page, &block);) {
        if (strcmp(block.language, "sh") == 0)
            run_commands(block.text);
        else if (strcmp(block.language, "console") == 0)
            manual_play(&block);
        else if (strcmp(block.language, "json") == 0)
            merge_json(block.path, block.text);
        else
            scratch_text(block.path, block.text);
    }
    fclose(page);
    assert_int_equal(server_figure("kills"), 1);
    assert_int_equal(server_figure("script_errors"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(the_tutorial_adds_a_quest_that_can_be_played),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
