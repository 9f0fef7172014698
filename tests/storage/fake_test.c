#include "storage/fake.h"
#include "tests/storage/rig.h"

/* The status of the one answer that is ready at that time, or -1 for none. */
static int status_at(struct rig *rig, uint32_t shard, uint64_t now_ms)
{
    fake_advance(rig->store, rig->now_ms = now_ms);
    struct store_port *port = rig_port(rig, shard);
    struct store_request *answer = port->poll(port);
    if (!answer) return -1;
    int status = (int)answer->status;
    store_request_free(answer);
    return status;
}

RIG_TEST(a_commit_is_applied_when_its_delay_has_passed)
{
    fake_advance(rig->store, 100);
    fake_faults(rig->store)->commit_delay_ms = 50;
    rig_send(rig, 0, commit_of(sample_server(1)));
    assert_int_equal(status_at(rig, 0, 149), -1);
    assert_int_equal(fake_count(rig->store, key_server()), 0);
    assert_int_equal(status_at(rig, 0, 150), STORE_OK);
    assert_int_equal(fake_count(rig->store, key_server()), 1);
}

RIG_TEST(a_slow_read_does_not_hold_back_a_later_commit)
{
    fake_faults(rig->store)->read_delay_ms = 1000;
    rig_send(rig, 0, store_get(key_server()));
    rig_send(rig, 0, commit_of(sample_run(1)));
    assert_int_equal(status_at(rig, 0, 0), STORE_OK);
    assert_int_equal(status_at(rig, 0, 999), -1);
    assert_int_equal(status_at(rig, 0, 1000), STORE_NOT_FOUND);
}

RIG_TEST(a_slow_commit_holds_back_only_its_own_shard)
{
    fake_faults(rig->store)->commit_delay_ms = 1000;
    rig_send(rig, 0, commit_of(sample_server(1)));
    rig_send(rig, 0, store_get(key_server()));
    rig_send(rig, 1, store_get(key_server()));
    assert_int_equal(status_at(rig, 1, 0), STORE_NOT_FOUND);
    assert_int_equal(status_at(rig, 0, 999), -1);
    assert_int_equal(status_at(rig, 0, 1000), STORE_OK);
    assert_int_equal(status_at(rig, 0, 1000), STORE_OK);
}

RIG_TEST(a_fault_is_fixed_at_submission_and_applies_nothing)
{
    *fake_faults(rig->store) =
        (struct fake_faults){.read_status = STORE_FAILED, .commit_status = STORE_DISK_FULL};
    rig_send(rig, 0, commit_of(sample_server(1)));
    rig_send(rig, 0, store_get(key_server()));
    *fake_faults(rig->store) = (struct fake_faults){0};
    assert_int_equal(rig_outcome(rig, 0), STORE_DISK_FULL);
    assert_int_equal(rig_outcome(rig, 0), STORE_FAILED);
    assert_int_equal(fake_count(rig->store, key_server()), 0);
}

RIG_TEST(a_crash_keeps_only_what_was_applied)
{
    rig_send(rig, 0, commit_of(sample_run(1)));
    fake_faults(rig->store)->commit_delay_ms = 10;
    rig_send(rig, 0, commit_of(sample_run(2)));
    fake_advance(rig->store, 5);
    fake_crash(rig->store, RIG_SHARDS + 1);

    rig_send(rig, 0, store_get(key_server()));
    rig_send(rig, RIG_SHARDS, store_get(key_server()));
    assert_int_equal(status_at(rig, 0, 0), STORE_NOT_FOUND);
    assert_int_equal(status_at(rig, RIG_SHARDS, 0), STORE_NOT_FOUND);
    assert_int_equal(status_at(rig, 0, 100), -1);
    assert_int_equal(fake_count(rig->store, key_runs()), 1);
}

static void count_scans(void *context, uint32_t shard, const struct store_request *request)
{
    uint32_t *scans = context;
    scans[shard] += request->call == STORE_SCAN;
}

RIG_TEST(the_observer_hears_of_each_request)
{
    uint32_t scans[RIG_SHARDS] = {0};
    fake_observe(rig->store, count_scans, scans);
    rig_send(rig, 2, store_scan(key_runs(), 1));
    rig_send(rig, 2, store_get(key_server()));
    assert_int_equal(scans[2], 1);
}

RIG_TEST(rows_come_and_go_by_the_ten_thousand)
{
    enum { ROWS = 30000, STRIDE = 7919 };
    for (uint64_t i = 0; i < ROWS; i++) rig_add(rig, sample_run(1 + i * STRIDE % ROWS));
    for (uint64_t instance = 1; instance <= ROWS; instance += 2) {
        struct record run = sample_run(instance);
        struct store_request *commit = store_commit(instance);
        store_delete(commit, key_of(&run), 1);
        assert_int_equal(rig_run(rig, commit), STORE_OK);
    }
    assert_int_equal(fake_count(rig->store, key_runs()), ROWS / 2);
    assert_false(fake_damage(rig->store, key_server()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_FAKE(a_commit_is_applied_when_its_delay_has_passed),
        ON_FAKE(a_slow_read_does_not_hold_back_a_later_commit),
        ON_FAKE(a_slow_commit_holds_back_only_its_own_shard),
        ON_FAKE(a_fault_is_fixed_at_submission_and_applies_nothing),
        ON_FAKE(a_crash_keeps_only_what_was_applied),
        ON_FAKE(the_observer_hears_of_each_request),
        ON_FAKE(rows_come_and_go_by_the_ten_thousand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
