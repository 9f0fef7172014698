/* What the RocksDB store makes of the folder and the files that it is given. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/storage/rig.h"

enum { NOBODY = 65534, COMMITS = 50 };

struct path {
    char text[2 * RIG_PATH_BYTES];
};

static struct path inside(const struct rig *rig, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", rig->folder, name);
    return path;
}

/* Also gives the last match, if `last` is not NULL. */
static size_t count_files(const struct rig *rig, const char *pattern, struct path *last)
{
    glob_t found;
    if (glob(inside(rig, pattern).text, 0, NULL, &found) != 0) return 0;
    size_t count = found.gl_pathc;
    if (last) TEXT_COPY(last->text, found.gl_pathv[count - 1]);
    globfree(&found);
    return count;
}

/* Closes the store, and points the rig at a path where there is nothing yet. */
static void move_to(struct rig *rig, const char *name)
{
    rig_close(rig);
    snprintf(rig->folder, sizeof rig->folder, "%s/%s", rig->root, name);
}

static void move_to_empty_folder(struct rig *rig)
{
    move_to(rig, "empty");
    assert_int_equal(mkdir(rig->folder, 0755), 0);
}

static void touch(const char *path)
{
    assert_int_equal(close(creat(path, 0600)), 0);
}

/* Closes the store, and opens its newest file of that pattern. */
static int open_behind(struct rig *rig, const char *pattern)
{
    struct path path = {""};
    rig_close(rig);
    assert_true(count_files(rig, pattern, &path) > 0);
    return open(path.text, O_RDWR);
}

static void flip_byte(int fd, off_t at)
{
    uint8_t byte = 0;
    assert_int_equal(pread(fd, &byte, 1, at), 1);
    byte ^= 0xff;
    assert_int_equal(pwrite(fd, &byte, 1, at), 1);
}

static void assert_refused(const struct rig *rig, const char *cause)
{
    char error[RIG_LINE_BYTES];
    assert_null(rocks_open(&rig->options, error, sizeof error));
    assert_contains(error, rig->folder);
    assert_contains(error, cause);
    assert_null(strchr(error, '\n'));
}

RIG_TEST(a_missing_folder_is_made_with_its_parents_and_kept_private)
{
    move_to(rig, "a/b//c/");
    rig_open(rig);
    struct stat status;
    assert_int_equal(stat(rig->folder, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

RIG_TEST(a_folder_in_use_is_refused_and_left_alone)
{
    size_t files = count_files(rig, "*", NULL);
    assert_refused(rig, "is in use by another server");
    assert_int_equal(count_files(rig, "*", NULL), files);
    rig_add(rig, sample_server(1));
}

RIG_TEST(a_file_is_not_a_folder)
{
    move_to(rig, "file");
    touch(rig->folder);
    assert_refused(rig, "is not a folder");
}

RIG_TEST(an_unwritable_folder_is_refused)
{
    rig_close(rig);
    assert_int_equal(chmod(rig->folder, 0555) | chmod(rig->root, 0755), 0);
    uid_t user = geteuid();
    if (user == 0 && seteuid(NOBODY) != 0) skip();
    char error[RIG_LINE_BYTES];
    rig->store = rocks_open(&rig->options, error, sizeof error);
    assert_int_equal(seteuid(user), 0);
    assert_int_equal(chmod(rig->folder, 0700), 0);
    assert_null(rig->store);
    assert_contains(error, "cannot write to the data folder");
}

RIG_TEST(somebody_elses_folder_is_refused_and_left_alone)
{
    move_to_empty_folder(rig);
    touch(inside(rig, "notes.txt").text);
    assert_refused(rig, "is not empty, and is not a Worldring store");
    assert_int_equal(count_files(rig, "*", NULL), 1);
}

RIG_TEST(the_root_of_a_new_volume_counts_as_empty)
{
    move_to_empty_folder(rig);
    assert_int_equal(mkdir(inside(rig, "lost+found").text, 0700), 0);
    rig_open(rig);
}

RIG_TEST(a_first_start_that_was_cut_short_can_be_repeated)
{
    move_to_empty_folder(rig);
    touch(inside(rig, "WORLDRING.new").text);
    touch(inside(rig, "LOCK").text);
    rig_open(rig);
    assert_int_equal(count_files(rig, "WORLDRING", NULL), 1);
}

RIG_TEST(a_store_that_has_lost_its_files_does_not_start_afresh)
{
    move_to_empty_folder(rig);
    touch(inside(rig, "WORLDRING").text);
    assert_refused(rig, "cannot be opened");
}

RIG_TEST(damage_in_the_middle_of_the_log_is_refused_every_time)
{
    for (uint64_t id = 1; id <= COMMITS; id++) rig_add(rig, sample_bag_item(id));
    int fd = open_behind(rig, "*.log");
    flip_byte(fd, lseek(fd, 0, SEEK_END) / 2 - 1);
    close(fd);
    assert_refused(rig, "is damaged");
    assert_refused(rig, "is damaged");
}

RIG_TEST(a_torn_last_write_costs_only_itself)
{
    for (uint64_t id = 1; id <= COMMITS; id++) rig_add(rig, sample_bag_item(id));
    int fd = open_behind(rig, "*.log");
    assert_int_equal(ftruncate(fd, lseek(fd, 0, SEEK_END) - 1), 0);
    close(fd);
    rig_open(rig);
    assert_int_equal(rig_version(rig, sample_bag_item(COMMITS - 1)), 1);
    assert_int_equal(rig_version(rig, sample_bag_item(COMMITS)), VERSION_ABSENT);
}

RIG_TEST(a_damaged_table_is_not_taken_for_an_empty_one)
{
    struct record item = sample_bag_item(1);
    rig_add(rig, item);
    rig_restart(rig);
    int fd = open_behind(rig, "*.sst");
    flip_byte(fd, 10);
    close(fd);
    rig_open(rig);
    assert_int_equal(rig_run(rig, store_get(key_of(&item))), STORE_DAMAGED);
    assert_int_equal(rig_run(rig, commit_of(item)), STORE_DAMAGED);
    assert_int_equal(rig_run(rig, store_scan(key_place(&sample_bag), 1)), STORE_FAILED);
}

RIG_TEST(an_empty_value_is_damage_and_is_logged_with_its_key)
{
    struct key key = key_account(ACCOUNT_GUEST, "ada");
    rig_plant(rig, raw_key(&key), (struct raw){key.bytes, 0});
    assert_int_equal(rig_run(rig, store_get(key)), STORE_DAMAGED);
    assert_contains(rig->logged, "store key 410361646100: the record is damaged");
}

RIG_TEST(a_scan_pages_past_a_key_too_long_to_be_ours)
{
    const uint8_t junk[2 * KEY_BYTES_MAX] = {'R', 1};
    rig_plant(rig, (struct raw){junk, sizeof junk}, (struct raw){junk, sizeof junk});
    rig_add(rig, sample_run(1));
    struct store_request *scan = rig_ask(rig, store_scan(key_runs(), 1));
    assert_int_equal(scan->damaged.count, 1);
    scan->after = scan->last;
    rig_ask(rig, scan);
    assert_int_equal(scan->rows.count, 1);
    assert_int_equal(scan->damaged.count, 0);
    store_request_free(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ROCKS(a_missing_folder_is_made_with_its_parents_and_kept_private),
        ON_ROCKS(a_folder_in_use_is_refused_and_left_alone),
        ON_ROCKS(a_file_is_not_a_folder),
        ON_ROCKS(an_unwritable_folder_is_refused),
        ON_ROCKS(somebody_elses_folder_is_refused_and_left_alone),
        ON_ROCKS(the_root_of_a_new_volume_counts_as_empty),
        ON_ROCKS(a_first_start_that_was_cut_short_can_be_repeated),
        ON_ROCKS(a_store_that_has_lost_its_files_does_not_start_afresh),
        ON_ROCKS(damage_in_the_middle_of_the_log_is_refused_every_time),
        ON_ROCKS(a_torn_last_write_costs_only_itself),
        ON_ROCKS(a_damaged_table_is_not_taken_for_an_empty_one),
        ON_ROCKS(an_empty_value_is_damage_and_is_logged_with_its_key),
        ON_ROCKS(a_scan_pages_past_a_key_too_long_to_be_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
