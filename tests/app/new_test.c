#include "app/commands.h"
#include "storage/text_file.h"
#include "storage/world_reader.h"
#include "tests/app/config_capture.h"
#include "tests/support/scratch.h"

#define SAMPLE SOURCE_DIR "/examples/world"
#define ANNOTATIONS SOURCE_DIR "/sdk/lua/worldring.lua"

enum { FILE_BYTES_MAX = 16 << 20 };

static const char *printed;
static int files_unmatched;

static int run(int argc, char **argv)
{
    capture_begin();
    int status = command_new(argc, argv);
    printed = capture_end();
    return status;
}

#define NEW_WORLD(...) run(ARGUMENTS("new", __VA_ARGS__))

static void assert_copied(const char *original, const char *name)
{
    char path[PATH_MAX];
    struct buffer wanted = {0}, got = {0};
    assert_true(text_file_path(path, "games/mine", name));
    assert_int_equal(text_file_read(original, FILE_BYTES_MAX, &wanted), 0);
    assert_int_equal(text_file_read(path, FILE_BYTES_MAX, &got), 0);
    assert_int_equal(got.size, wanted.size);
    assert_memory_equal(got.bytes, wanted.bytes, wanted.size);
    buffer_free(&wanted);
    buffer_free(&got);
    files_unmatched--;
}

static int count_copy(const char *path, const struct stat *status, int type)
{
    (void)path, (void)status;
    files_unmatched += type == FTW_F;
    return 0;
}

static int match_original(const char *path, const struct stat *status, int type)
{
    (void)status;
    if (type == FTW_F) assert_copied(path, path + strlen(SAMPLE "/"));
    return 0;
}

TEST(a_new_world_is_the_sample_byte_for_byte_with_the_annotations_and_nothing_else)
{
    assert_int_equal(NEW_WORLD("games/mine"), 0);
    assert_int_equal(ftw("games/mine", count_copy, 16), 0);
    assert_true(files_unmatched > 0);
    assert_int_equal(ftw(SAMPLE, match_original, 16), 0);
    if (access(ANNOTATIONS, F_OK) == 0) assert_copied(ANNOTATIONS, "types/worldring.lua");
    assert_int_equal(files_unmatched, 0);
}

TEST(an_empty_folder_becomes_a_valid_world_and_the_next_steps_are_given)
{
    assert_int_equal(mkdir("my game", 0700), 0);
    assert_int_equal(NEW_WORLD("my game/"), 0);
    assert_contains(printed, "worldring serve --world 'my game/'\n");
    struct world *world = world_read("my game", problem_print, stderr);
    assert_non_null(world);
    world_free(world);
}

TEST(a_folder_that_holds_anything_is_left_alone)
{
    scratch_text("used/.notes", "mine");
    assert_int_equal(NEW_WORLD("used"), EXIT_BAD_INPUT);
    assert_string_equal(printed, "worldring: used: not empty; name a new or empty folder\n");
    assert_int_not_equal(access("used/world.json", F_OK), 0);
    assert_int_equal(NEW_WORLD("used/.notes"), EXIT_BAD_INPUT);
    assert_string_equal(printed, "worldring: used/.notes: Not a directory\n");
}

TEST(a_folder_that_cannot_be_written_is_a_failure)
{
    assert_int_equal(symlink("nowhere", "link"), 0);
    assert_int_equal(NEW_WORLD("link"), EXIT_BAD_INPUT);
    assert_contains(printed, "No such file or directory");
}

TEST(exactly_one_folder_must_be_named)
{
    assert_int_equal(run(ARGUMENTS("new")), EXIT_USAGE);
    assert_int_equal(NEW_WORLD(""), EXIT_USAGE);
    assert_int_equal(NEW_WORLD("a", "b"), EXIT_USAGE);
    assert_int_equal(NEW_WORLD("--force"), EXIT_USAGE);
    assert_int_equal(NEW_WORLD("a", "--help"), 0);
    assert_int_not_equal(access("a", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_new_world_is_the_sample_byte_for_byte_with_the_annotations_and_nothing_else),
        SCRATCH_TEST(an_empty_folder_becomes_a_valid_world_and_the_next_steps_are_given),
        SCRATCH_TEST(a_folder_that_holds_anything_is_left_alone),
        SCRATCH_TEST(a_folder_that_cannot_be_written_is_a_failure),
        SCRATCH_TEST(exactly_one_folder_must_be_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
