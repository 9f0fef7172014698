/* The shim is seen to intercept. This program runs itself under it, to work on the data folder. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <worldring/client.h>

#include "perf/bench/child.h"
#include "perf/bench/units.h"
#include "tests/crash/disk/disk.h"
#include "tests/support/scratch.h"

#define PATIENCE_US (60 * SECOND)
#define DISK_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define START(...) start((const char *[]){"/proc/self/exe", __VA_ARGS__, NULL})
#define RUN(...) (START(__VA_ARGS__), finish())
#define MAKE_FOLDER "mkdir data", "sync ."

static struct disk disk;
static struct child child;

/* False, with errno set, if it fails. */
static bool obey(const char *order)
{
    char verb[16] = "", path[32] = "", word[32] = "";
    sscanf(order, "%15s %31s %31s", verb, path, word);
    if (strcmp(verb, "mkdir") == 0) return mkdir(path, S_IRWXU) == 0;
    if (strcmp(verb, "rename") == 0) return rename(path, word) == 0;
    if (strcmp(verb, "unlink") == 0) return unlink(path) == 0;
    if (strcmp(verb, "sync") == 0) return fsync(open(path, O_RDONLY)) == 0;
    int flags = O_WRONLY | O_CREAT | (strcmp(verb, "append") == 0 ? O_APPEND : O_TRUNC);
    return write(open(path, flags, S_IRWXU), word, strlen(word)) == (ssize_t)strlen(word);
}

static void start(const char *const *arguments)
{
    const char **environment = child_environment(disk.environment);
    assert_true(child_start(&child, arguments, environment, NULL, STDERR_FILENO));
    free(environment);
}

/* The errno of the order that failed, 0, or minus a signal. */
static int finish(void)
{
    int status;
    assert_true(child_wait(&child, PATIENCE_US, &status));
    assert_true(disk_mend(&disk));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void await_trap(void)
{
    for (uint64_t began_us = wr_now_us(); !disk_holds(&disk); usleep(MS))
        assert_true(wr_now_us() - began_us < PATIENCE_US);
}

static const char *content(const char *path)
{
    static char text[64];
    FILE *file = fopen(path, "re");
    if (!file) return "(missing)";
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static int set_up(void **folder)
{
    return scratch_enter(folder) || !disk_open(&disk, *folder, BINARY_DIR DISK_SHIM);
}

static int tear_down(void **folder)
{
    if (child.pid) child_wait(&child, 0, &(int){0});
    disk_close(&disk);
    return scratch_leave(folder);
}

TEST(a_power_cut_takes_the_bytes_that_no_process_has_synced)
{
    assert_int_equal(RUN(MAKE_FOLDER, "append data/a old", "sync data/a", "sync data"), 0);
    assert_int_equal(RUN("append data/a new", "append beside new"), 0);
    assert_string_equal(content("data/a"), "oldnew");
    assert_true(disk_cut_power(&disk, NULL));
    assert_string_equal(content("data/a"), "old");
    assert_string_equal(content("beside"), "new");
}

TEST(a_power_cut_undoes_new_names_renames_and_deletions_that_were_not_synced)
{
    assert_int_equal(RUN(MAKE_FOLDER, "append data/a A", "sync data/a", "append data/b B",
                         "sync data/b", "append data/c C", "sync data", "append data/d D",
                         "sync data/d", "rename data/d data/a", "unlink data/b", "append data/e E",
                         "sync data/e"),
                     0);
    assert_true(disk_cut_power(&disk, NULL));
    assert_string_equal(content("data/a"), "A");
    assert_string_equal(content("data/b"), "B");
    assert_string_equal(content("data/c"), "");
    assert_string_equal(content("data/e"), "(missing)");
}

TEST(a_power_cut_empties_a_data_folder_whose_own_name_was_not_synced)
{
    assert_int_equal(RUN("mkdir data", "append data/a A", "sync data/a", "sync data"), 0);
    assert_true(disk_cut_power(&disk, NULL));
    assert_string_equal(content("data/a"), "(missing)");
}

TEST(a_file_that_is_written_anew_must_be_synced_anew)
{
    assert_int_equal(
        RUN(MAKE_FOLDER, "append data/a old", "sync data/a", "sync data", "replace data/a new"), 0);
    assert_true(disk_cut_power(&disk, NULL));
    assert_string_equal(content("data/a"), "");
}

TEST(a_torn_cut_keeps_any_start_of_the_unsynced_bytes_and_keeps_it_for_good)
{
    struct random tearing = {1};
    unsigned sizes_seen = 0;
    assert_int_equal(RUN(MAKE_FOLDER), 0);
    for (int i = 0; i < 12; i++) {
        assert_int_equal(RUN("replace data/a old", "sync data/a", "sync data", "append data/a er"),
                         0);
        assert_true(disk_cut_power(&disk, &tearing));
        size_t size = strlen(content("data/a"));
        sizes_seen |= 1U << size;
        assert_true(disk_cut_power(&disk, NULL));
        assert_int_equal(strlen(content("data/a")), size);
    }
    assert_int_equal(sizes_seen, 1 << strlen("old") | 1 << strlen("olde") | 1 << strlen("older"));
}

TEST(a_trap_holds_the_chosen_write_halfway)
{
    disk_arm(&disk, (struct point){SITE_LOG, STEP_MID_WRITE}, 0);
    START(MAKE_FOLDER, "append data/MANIFEST-1 whole", "append data/1.log halves");
    await_trap();
    kill(child.pid, SIGKILL);
    assert_int_equal(finish(), -SIGKILL);
    assert_string_equal(content("data/MANIFEST-1"), "whole");
    assert_string_equal(content("data/1.log"), "hal");
}

TEST(a_sync_that_fails_makes_nothing_durable)
{
    disk_arm(&disk, (struct point){SITE_LOG, STEP_BEFORE_SYNC}, 1);
    START(MAKE_FOLDER, "append data/1.log one", "sync data/1.log", "sync data",
          "append data/1.log two", "sync data/1.log");
    await_trap();
    disk_release(&disk, EIO);
    assert_int_equal(finish(), EIO);
    assert_true(disk_cut_power(&disk, NULL));
    assert_string_equal(content("data/1.log"), "one");
}

TEST(a_full_disk_refuses_writes_to_the_data_folder_until_it_is_mended)
{
    disk_fill(&disk);
    assert_int_equal(RUN(MAKE_FOLDER, "append beside B", "append data/a A"), ENOSPC);
    assert_string_equal(content("beside"), "B");
    assert_int_equal(RUN("append data/a A"), 0);
    assert_string_equal(content("data/a"), "A");
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!obey(argv[i])) return errno;
    if (argc > 1) return EXIT_SUCCESS;

    const struct CMUnitTest tests[] = {
        DISK_TEST(a_power_cut_takes_the_bytes_that_no_process_has_synced),
        DISK_TEST(a_power_cut_undoes_new_names_renames_and_deletions_that_were_not_synced),
        DISK_TEST(a_power_cut_empties_a_data_folder_whose_own_name_was_not_synced),
        DISK_TEST(a_file_that_is_written_anew_must_be_synced_anew),
        DISK_TEST(a_torn_cut_keeps_any_start_of_the_unsynced_bytes_and_keeps_it_for_good),
        DISK_TEST(a_trap_holds_the_chosen_write_halfway),
        DISK_TEST(a_sync_that_fails_makes_nothing_durable),
        DISK_TEST(a_full_disk_refuses_writes_to_the_data_folder_until_it_is_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
