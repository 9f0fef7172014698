#include "core/base/id.h"
#include "storage/boot.h"
#include "storage/fake.h"
#include "storage/migration.h"
#include "tests/storage/rig.h"

static struct boot must_boot(struct rig *rig)
{
    struct boot boot;
    char error[RIG_LINE_BYTES];
    if (!boot_store(rig->store, &boot, error, sizeof error)) fail_msg("%s", error);
    return boot;
}

static void assert_refused(struct rig *rig, const char *cause)
{
    struct boot boot;
    char error[RIG_LINE_BYTES];
    assert_false(boot_store(rig->store, &boot, error, sizeof error));
    assert_contains(error, cause);
    assert_null(boot.runs.items);
}

RIG_TEST(every_start_has_the_next_incarnation)
{
    for (uint32_t start = 1; start <= 3; start++) {
        assert_int_equal(must_boot(rig).incarnation, start);
        rig_restart(rig);
    }
}

RIG_TEST(every_sound_run_is_found_however_many_pages_they_fill)
{
    enum { RUNS = 2 * STORE_SCAN_ROWS_MAX + 5 };
    for (uint64_t i = 1; i <= RUNS; i++) rig_send(rig, 0, commit_of(sample_run(i)));
    for (uint64_t i = 1; i <= RUNS; i++) assert_int_equal(rig_outcome(rig, 0), STORE_OK);
    struct record first = sample_run(1);
    rig_damage(rig, key_of(&first));

    struct boot boot = must_boot(rig);
    assert_int_equal(boot.runs.count, RUNS - 1);
    for (uint32_t i = 0; i < boot.runs.count; i++)
        assert_int_equal(boot.runs.items[i].run.instance, i + 2);
    free(boot.runs.items);
}

RIG_TEST(the_last_incarnation_starts_and_no_other_after_it)
{
    rig_add(rig, sample_server(INCARNATION_MAX - 1));
    assert_int_equal(must_boot(rig).incarnation, INCARNATION_MAX);
    rig_add(rig, sample_run(1));
    assert_refused(rig, "no new ids left");
}

RIG_TEST(a_damaged_server_record_stops_the_start)
{
    must_boot(rig);
    rig_damage(rig, key_server());
    assert_refused(rig, "server record is damaged");
}

RIG_TEST(a_store_of_a_later_format_is_refused)
{
    struct record server = sample_server(1);
    server.server.format = STORE_FORMAT + 1;
    rig_add(rig, server);
    assert_refused(rig, "written by a newer Worldring");
    assert_int_equal(rig_version(rig, server), 1);
}

static uint32_t skip_after(struct rig *rig, uint32_t known, uint32_t after)
{
    char error[RIG_LINE_BYTES];
    return boot_skip(rig->store, known, after, (struct refusal){error, sizeof error});
}

RIG_TEST(incarnations_are_skipped_forwards_only_and_never_used_up)
{
    assert_int_equal(skip_after(rig, 7, 3), 7);
    assert_int_equal(skip_after(rig, 0, 20), 20);
    assert_int_equal(skip_after(rig, 0, 10), 20);
    assert_int_equal(must_boot(rig).incarnation, 21);
    assert_in_range(skip_after(rig, 0, 0), 21 + SKIP_MIN, 21 + SKIP_MIN + SKIP_SPREAD);
    assert_int_equal(skip_after(rig, INCARNATION_MAX - SKIP_MIN, 0), 0);
}

RIG_TEST(a_failing_store_stops_the_start)
{
    *fake_faults(rig->store) = (struct fake_faults){.read_status = STORE_FAILED};
    assert_refused(rig, "cannot read the server record: the store failed");
    *fake_faults(rig->store) = (struct fake_faults){.commit_status = STORE_DISK_FULL};
    assert_refused(rig, "the disk is nearly full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(every_start_has_the_next_incarnation),
        ON_BOTH(every_sound_run_is_found_however_many_pages_they_fill),
        ON_BOTH(the_last_incarnation_starts_and_no_other_after_it),
        ON_FAKE(a_damaged_server_record_stops_the_start),
        ON_BOTH(a_store_of_a_later_format_is_refused),
        ON_BOTH(incarnations_are_skipped_forwards_only_and_never_used_up),
        ON_FAKE(a_failing_store_stops_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
