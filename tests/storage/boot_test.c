#include "core/base/id.h"
#include "storage/boot.h"
#include "storage/fake.h"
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

RIG_TEST(a_newer_server_record_is_not_called_damage)
{
    struct key key = key_server();
    uint8_t value[2 * RECORD_BYTES_MAX] = {RECORD_FORMAT + 1};
    reseal(key, value, sizeof value);
    rig_plant(rig, raw_key(&key), (struct raw){value, sizeof value});
    assert_refused(rig, "written by a newer Worldring");
    assert_contains(rig->logged, "store key 53: the record is from a newer Worldring");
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
        ON_BOTH(a_damaged_server_record_stops_the_start),
        ON_ROCKS(a_newer_server_record_is_not_called_damage),
        ON_FAKE(a_failing_store_stops_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
