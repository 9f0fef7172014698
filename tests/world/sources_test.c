/* Which files are a world's scripts. */
#include "core/base/buffer.h"
#include "storage/sources_reader.h"
#include "tests/support/scratch.h"
#include "tests/world/reading.h"

#define LEAST_WORLD "{\"maps\": {\"a\": {\"kind\": \"open\", \"width\": 1, \"height\": 1}}}"

/* `expected` has a line for each script's path or, if they are refused, for each problem. */
static void assert_read(bool accept, const char *expected)
{
    struct buffer lines = {0};
    struct sources sources;
    *buffer_reserve(&lines, 1) = '\0';
    bool read = sources_read("w", &sources, collect_problem, &lines);
    for (uint32_t i = 0; i < sources.files.count; i++)
        collect_problem(&lines, sources.files.items[i].path);
    assert_string_equal(lines.bytes, expected);
    assert_int_equal(read, accept);
    sources_free(&sources);
    buffer_free(&lines);
}

TEST(a_missing_or_empty_folder_is_no_scripts)
{
    assert_read(true, "");
    scratch_text("w/scripts/notes.txt", "");
    assert_read(true, "");
}

TEST(scripts_come_from_every_subfolder_in_order_of_their_whole_paths)
{
    scratch_text("w/scripts/höhle.lua", "");
    scratch_text("w/scripts/a/b.lua", "");
    scratch_text("w/scripts/a.lua", "");
    scratch_text("w/scripts/d.lua/e.lua", "");
    assert_read(true, "scripts/a.lua\nscripts/a/b.lua\nscripts/d.lua/e.lua\nscripts/höhle.lua\n");
}

TEST(hidden_files_and_the_leavings_of_editors_are_skipped)
{
    scratch_text("w/scripts/.git/a.lua", "");
    scratch_text("w/scripts/._a.lua", "\xff");
    scratch_text("w/scripts/a.lua~", "");
    scratch_text("w/scripts/a.lua.bak", "");
    scratch_text("w/types/a.lua", "");
    assert_int_equal(symlink("nowhere", "w/scripts/.#a.lua"), 0);
    assert_read(true, "");
}

TEST(links_are_followed_but_not_in_circles)
{
    scratch_text("common/b.lua", "");
    scratch_text("w/scripts/a.lua", "");
    assert_int_equal(symlink("../../common", "w/scripts/shared"), 0);
    assert_int_equal(symlink("../w/scripts", "common/back"), 0);
    assert_int_equal(symlink("itself", "w/scripts/itself"), 0);
    assert_read(true, "scripts/a.lua\nscripts/shared/b.lua\n");
}

TEST(a_world_has_the_text_of_its_scripts_without_a_byte_order_mark)
{
    scratch_text("w/world.json", LEAST_WORLD);
    scratch_text("w/scripts/a.lua", "\xef\xbb\xbfx = 1\r\n");
    struct world *world = world_read("w/", problem_print, stderr);
    assert_int_equal(world->scripts.files.count, 1);
    const struct source *source = world->scripts.files.items;
    assert_string_equal(source->path, "scripts/a.lua");
    assert_string_equal(source->text, "x = 1\r\n");
    assert_int_equal(source->size, 7);
    world_free(world);
}

TEST(a_faulty_script_refuses_the_world_and_is_listed_beside_its_other_problems)
{
    struct buffer lines = {0};
    scratch_text("w/world.json", LEAST_WORLD);
    scratch_text("w/scripts", "");
    assert_null(world_read("w", collect_problem, &lines));
    scratch_text("w/world.json", "[]");
    assert_null(world_read("w", collect_problem, &lines));
    assert_string_equal(lines.bytes, "w/scripts: not a folder\n"
                                     "w/world.json: must be an object, not an array\n"
                                     "w/scripts: not a folder\n");
    buffer_free(&lines);
}

TEST(every_script_that_is_not_text_is_named)
{
    scratch_text("w/scripts/a.lua", "\n\nx = 'caf\xe9'\n");
    scratch_write("w/scripts/b.lua", "\xff\xfex\0", 4);
    assert_int_equal(mkfifo("w/scripts/c.lua", 0600), 0);
    assert_int_equal(symlink("nowhere", "w/scripts/d.lua"), 0);
    scratch_text("w/scripts/e\n.lua", "");
    scratch_text("w/scripts/fine.lua", "");
    assert_read(false, "w/scripts/a.lua:3: not UTF-8; save the file as UTF-8\n"
                       "w/scripts/b.lua: the file is UTF-16; save it as UTF-8\n"
                       "w/scripts/c.lua: neither a file nor a link to one\n"
                       "w/scripts/d.lua: neither a file nor a link to one\n"
                       "w/scripts/e\\x0a.lua: a name must be UTF-8, with no control characters\n");
}

TEST(folders_nest_eight_deep)
{
    scratch_text("w/scripts/1/2/3/4/5/6/7/8/a.lua", "");
    assert_read(true, "scripts/1/2/3/4/5/6/7/8/a.lua\n");
    scratch_text("w/scripts/1/2/3/4/5/6/7/8/9/a.lua", "");
    assert_read(false, "w/scripts/1/2/3/4/5/6/7/8/9: folders may nest only 8 deep\n");
}

/* Each is a link to the file "text". */
static void link_scripts(uint32_t count)
{
    struct sources sources;
    scratch_text("w/scripts/.keep", "");
    for (uint32_t i = 0; i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "w/scripts/%u.lua", i);
        assert_int_equal(link("text", path), 0);
    }
    assert_true(sources_read("w", &sources, problem_print, stderr));
    assert_int_equal(sources.files.count, count);
    sources_free(&sources);
}

TEST(the_number_of_scripts_is_limited)
{
    scratch_text("text", "");
    link_scripts(SOURCE_FILES_MAX);
    scratch_text("w/scripts/more.lua", "");
    assert_read(false, "w/scripts: holds over 1024 scripts\n");
}

TEST(the_size_of_each_script_and_of_all_is_limited)
{
    char *blanks = memset(memory_new(SOURCE_BYTES_MAX + 1, 1), ' ', SOURCE_BYTES_MAX + 1);
    scratch_write("text", blanks, SOURCE_BYTES_MAX);
    link_scripts(SOURCES_BYTES_MAX / SOURCE_BYTES_MAX);
    scratch_write("w/scripts/more.lua", blanks, SOURCE_BYTES_MAX + 1);
    free(blanks);
    assert_read(false, "w/scripts/more.lua: the file is over 1 MiB\n"
                       "w/scripts: holds over 16 MiB of scripts\n");
}

TEST(links_that_multiply_the_folders_end_in_a_refusal)
{
    scratch_text("w/scripts/.keep", "");
    for (int depth = 1; depth <= 6; depth++) {
        char path[64], target[64];
        snprintf(path, sizeof path, "w/%d/.keep", depth);
        scratch_text(path, "");
        snprintf(target, sizeof target, "../%d", depth + 1);
        for (int i = 0; i < 8; i++) {
            snprintf(path, sizeof path, "w/%d/%d", depth, i);
            assert_int_equal(symlink(target, path), 0);
        }
    }
    assert_int_equal(symlink("../1", "w/scripts/all"), 0);
    assert_read(false, "w/scripts: holds over 65536 files and folders\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_missing_or_empty_folder_is_no_scripts),
        SCRATCH_TEST(scripts_come_from_every_subfolder_in_order_of_their_whole_paths),
        SCRATCH_TEST(hidden_files_and_the_leavings_of_editors_are_skipped),
        SCRATCH_TEST(links_are_followed_but_not_in_circles),
        SCRATCH_TEST(a_world_has_the_text_of_its_scripts_without_a_byte_order_mark),
        SCRATCH_TEST(a_faulty_script_refuses_the_world_and_is_listed_beside_its_other_problems),
        SCRATCH_TEST(every_script_that_is_not_text_is_named),
        SCRATCH_TEST(folders_nest_eight_deep),
        SCRATCH_TEST(the_number_of_scripts_is_limited),
        SCRATCH_TEST(the_size_of_each_script_and_of_all_is_limited),
        SCRATCH_TEST(links_that_multiply_the_folders_end_in_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
