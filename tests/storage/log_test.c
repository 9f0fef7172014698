/* Our own reading of the logs that RocksDB writes. */
#include <fcntl.h>
#include <unistd.h>

#include "storage/refuse.h"
#include "storage/rocks/folder.h"
#include "storage/rocks/log_check.h"
#include "tests/storage/rig.h"

enum { SMALL_COMMITS = 6, BLOCK_BYTES = 32 << 10, HEADER_BYTES = 7 };

static struct {
    int folder, fd;
    char name[RIG_PATH_BYTES];
    off_t size;
} wal;

static bool note_if_log(void *context __attribute__((unused)), const char *name)
{
    if (log_number(name) > 0) TEXT_COPY(wal.name, name);
    return true;
}

/* With `large`, the small commits lie between two that span blocks. */
static void write_log(struct rig *rig, bool large)
{
    for (uint64_t id = 1, i = 0; i < SMALL_COMMITS; i++) {
        struct store_request *commit = store_commit(1);
        do {
            struct record item = sample_bag_item(id++);
            store_put(commit, &item, VERSION_ABSENT);
        } while (large && i % (SMALL_COMMITS - 1) == 0 && commit->ops.count < STORE_BATCH_OPS_MAX);
        assert_int_equal(rig_run(rig, commit), STORE_OK);
    }
    rig_close(rig);
    wal.folder = folder_descriptor(rig->folder);
    folder_each(wal.folder, note_if_log, NULL);
    wal.fd = openat(wal.folder, wal.name, O_RDWR);
    wal.size = lseek(wal.fd, 0, SEEK_END);
}

static void close_log(void)
{
    close(wal.fd);
    close(wal.folder);
}

static struct log_check check(void)
{
    struct log_check result;
    assert_true(log_check(wal.folder, wal.name, &result));
    return result;
}

static void flip(off_t at, unsigned bits)
{
    uint8_t byte = 0;
    assert_int_equal(pread(wal.fd, &byte, 1, at), 1);
    byte ^= (uint8_t)bits;
    assert_int_equal(pwrite(wal.fd, &byte, 1, at), 1);
}

RIG_TEST(every_flipped_bit_is_damage)
{
    write_log(rig, false);
    assert_false(check().damaged);
    assert_int_equal(check().sound_size, wal.size);
    off_t write_size = wal.size / SMALL_COMMITS;
    for (off_t bit = 0; bit < 8 * wal.size; bit++) {
        flip(bit / 8, 1U << bit % 8);
        struct log_check result = check();
        assert_true(result.damaged);
        assert_int_equal(result.sound_size, bit / 8 / write_size * write_size);
        assert_int_equal(result.later_writes, SMALL_COMMITS - 1 - bit / 8 / write_size);
        flip(bit / 8, 1U << bit % 8);
    }
    close_log();
}

RIG_TEST(a_log_that_ends_anywhere_is_not_damaged)
{
    write_log(rig, true);
    assert_true(wal.size > 4 * BLOCK_BYTES);
    assert_int_equal(check().sound_size, wal.size);
    for (off_t size = wal.size; size >= 0; size--) {
        if ((size + HEADER_BYTES) % BLOCK_BYTES > 2 * HEADER_BYTES + 1 && size % 9973 != 0)
            continue;
        assert_int_equal(ftruncate(wal.fd, size), 0);
        assert_false(check().damaged);
    }
    close_log();
}

RIG_TEST(zeros_are_an_unfinished_write_only_at_the_end)
{
    write_log(rig, false);
    assert_int_equal(ftruncate(wal.fd, wal.size + 2 * BLOCK_BYTES), 0);
    assert_false(check().damaged);
    const uint8_t zeros[HEADER_BYTES] = {0};
    assert_int_equal(pwrite(wal.fd, zeros, sizeof zeros, wal.size / SMALL_COMMITS), sizeof zeros);
    assert_true(check().damaged);
    close_log();
}

/* Each length points past the end, and no checksum fits a shorter one. */
RIG_TEST(a_header_that_no_write_could_have_is_damage)
{
    static const uint8_t headers[][HEADER_BYTES] = {
        {1, 2, 3, 4, 0x00, 0x10, 0},    /* No type. */
        {1, 2, 3, 4, 0x00, 0x10, 0x22}, /* An unknown one. */
        {1, 2, 3, 4, 0xff, 0x7f, 1},    /* Longer than its block. */
        {1, 2, 3, 4, 0x00, 0x10, 2},    /* A first part that does not fill its block. */
        {1, 2, 3, 4, 0x00, 0x10, 4},    /* A last part that does not begin one. */
    };
    write_log(rig, false);
    off_t last = wal.size - wal.size / SMALL_COMMITS;
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        assert_int_equal(pwrite(wal.fd, headers[i], HEADER_BYTES, last), HEADER_BYTES);
        assert_true(check().damaged);
        assert_int_equal(check().sound_size, last);
    }
    close_log();
}

RIG_TEST(a_log_overwritten_with_other_bytes_stops_the_start)
{
    write_log(rig, false);
    for (off_t at = 0; at < wal.size; at++) assert_int_equal(pwrite(wal.fd, "x", 1, at), 1);
    char error[RIG_LINE_BYTES];
    rig->store = rocks_open(&rig->options, error, sizeof error);
    assert_null(rig->store);
    assert_contains(error, "is damaged after byte 0");
    close_log();
}

RIG_TEST(a_length_that_points_past_the_end_stops_the_start)
{
    write_log(rig, false);
    flip(wal.size - wal.size / SMALL_COMMITS + 5, 0x10);
    char error[RIG_LINE_BYTES];
    rig->store = rocks_open(&rig->options, error, sizeof error);
    assert_null(rig->store);
    assert_contains(error, "is damaged after byte");

    assert_int_equal(unlinkat(wal.folder, wal.name, 0), 0);
    rig->store = rocks_open(&rig->options, error, sizeof error);
    assert_null(rig->store);
    assert_contains(error, "*.log, is missing");
    close_log();
}

/* Each start makes a table of the log, which must then end where the next log begins. */
RIG_TEST(a_put_and_its_deletion_leave_no_gap_before_the_next_log)
{
    for (uint64_t id = 1; id <= 3; id++) {
        struct record item = sample_bag_item(id);
        struct store_request *put = store_commit(1), *deletion = store_commit(2);
        store_put(put, &item, VERSION_ABSENT);
        store_delete(deletion, key_of(&item), item.version);
        assert_int_equal(rig_run(rig, put), STORE_OK);
        assert_int_equal(rig_run(rig, deletion), STORE_OK);
        rig_close(rig);
        rig_open(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ROCKS(every_flipped_bit_is_damage),
        ON_ROCKS(a_log_that_ends_anywhere_is_not_damaged),
        ON_ROCKS(zeros_are_an_unfinished_write_only_at_the_end),
        ON_ROCKS(a_header_that_no_write_could_have_is_damage),
        ON_ROCKS(a_log_overwritten_with_other_bytes_stops_the_start),
        ON_ROCKS(a_length_that_points_past_the_end_stops_the_start),
        ON_ROCKS(a_put_and_its_deletion_leave_no_gap_before_the_next_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
