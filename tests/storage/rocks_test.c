/* The RocksDB store's threads and disk. This program stands in for two of libc's functions, so that
 * it can count, hold and fail syncs, and say how much of the disk is free. */
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/id.h"
#include "storage/boot.h"
#include "tests/storage/rig.h"

/* Once armed, stops the next thread to come by until it is opened. */
static struct {
    sem_t reached, opened;
    atomic_bool at_sync, at_log;
} gate;

static struct {
    atomic_uint syncs, free_mib;
    atomic_bool broken;
} disk = {.free_mib = 1 << 20};

static void gate_pass(atomic_bool *armed)
{
    if (!atomic_exchange(armed, false)) return;
    sem_post(&gate.reached);
    sem_wait(&gate.opened);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int fdatasync(int fd)
{
    disk.syncs++;
    gate_pass(&gate.at_sync);
    if (!disk.broken) return (int)syscall(SYS_fdatasync, fd);
    errno = EIO;
    return -1;
}

int fstatvfs(int fd __attribute__((unused)), struct statvfs *status)
{
    *status = (struct statvfs){.f_frsize = 1 << 20, .f_bavail = disk.free_mib};
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Returns with the writer inside the sync of that commit. */
static void hold_in_sync(struct rig *rig, uint32_t shard, struct record record)
{
    gate.at_sync = true;
    rig_send(rig, shard, commit_of(record));
    sem_wait(&gate.reached);
}

static enum store_status run_on_reserve(struct rig *rig, struct record record)
{
    struct store_request *commit = commit_of(record);
    commit->uses_reserve = true;
    return rig_run(rig, commit);
}

RIG_TEST(a_commit_is_neither_reported_nor_seen_before_its_sync)
{
    hold_in_sync(rig, 1, sample_server(1));
    rig_send(rig, 1, store_get(key_server()));
    enum store_status seen_by_another = rig_run(rig, store_get(key_server()));
    struct store_request *early = rig_port(rig, 1)->poll(rig_port(rig, 1));
    sem_post(&gate.opened);

    assert_int_equal(seen_by_another, STORE_NOT_FOUND);
    assert_null(early);
    assert_int_equal(rig_outcome(rig, 1), STORE_OK);
    assert_int_equal(rig_outcome(rig, 1), STORE_OK);
}

RIG_TEST(a_read_does_not_wait_for_another_shards_sync)
{
    hold_in_sync(rig, 0, sample_server(1));
    rig_send(rig, 0, store_get(key_server()));
    rig_send(rig, 1, commit_of(sample_run(1)));
    gate.at_sync = true;
    sem_post(&gate.opened);
    sem_wait(&gate.reached);

    enum store_status commit = rig_outcome(rig, 0), read = rig_outcome(rig, 0);
    sem_post(&gate.opened);
    assert_int_equal(commit, STORE_OK);
    assert_int_equal(read, STORE_OK);
}

RIG_TEST(commits_that_arrive_during_a_sync_share_one_sync_and_one_wake)
{
    enum { COMMITS = 1000 };
    hold_in_sync(rig, 0, sample_server(1));
    uint32_t syncs = disk.syncs;
    for (uint32_t i = 0; i < COMMITS; i++)
        rig_send(rig, i % RIG_SHARDS, commit_of(sample_bag_item(1 + i)));
    sem_post(&gate.opened);

    assert_int_equal(rig_outcome(rig, 0), STORE_OK);
    for (uint32_t i = 0; i < COMMITS; i++)
        assert_int_equal(rig_outcome(rig, i % RIG_SHARDS), STORE_OK);
    assert_int_equal(disk.syncs - syncs, 1);
    rig_close(rig);
    assert_int_equal(rig->wakes[1], 1);
}

RIG_TEST(a_group_has_a_limit)
{
    enum { COMMITS = 10000 };
    hold_in_sync(rig, 0, sample_server(1));
    uint32_t syncs = disk.syncs;
    for (uint32_t i = 0; i < COMMITS; i++) rig_send(rig, 1, commit_of(sample_bag_item(1 + i)));
    sem_post(&gate.opened);
    for (uint32_t i = 0; i < COMMITS; i++) assert_int_equal(rig_outcome(rig, 1), STORE_OK);
    assert_int_equal(disk.syncs - syncs, 2);
}

static void log_slowly(struct log_port *log __attribute__((unused)),
                       enum log_level level __attribute__((unused)),
                       const char *line __attribute__((unused)))
{
    gate_pass(&gate.at_log);
}

RIG_TEST(a_slow_read_does_not_hold_back_a_later_commit)
{
    struct record name = sample_name();
    rig_add(rig, name);
    rig_damage(rig, key_of(&name));
    rig->log.write = log_slowly;
    gate.at_log = true;
    rig_send(rig, 0, store_get(key_of(&name)));
    sem_wait(&gate.reached);

    enum store_status commit = rig_run(rig, commit_of(sample_run(1)));
    sem_post(&gate.opened);
    assert_int_equal(commit, STORE_OK);
    assert_int_equal(rig_outcome(rig, 0), STORE_DAMAGED);
}

RIG_TEST(as_the_disk_fills_commits_stop_and_then_final_saves)
{
    rig->options.reserve_mib = 400;
    rig_restart(rig);
    disk.free_mib = 400;
    rig_add(rig, sample_run(1));

    disk.free_mib = 399;
    assert_int_equal(rig_run(rig, commit_of(sample_run(2))), STORE_DISK_FULL);
    assert_contains(rig->logged, "below the reserve");
    disk.free_mib = 100;
    assert_int_equal(run_on_reserve(rig, sample_run(3)), STORE_OK);
    disk.free_mib = 99;
    assert_int_equal(run_on_reserve(rig, sample_run(4)), STORE_DISK_FULL);
    assert_int_equal(rig_version(rig, sample_run(1)), 1);

    disk.free_mib = 400;
    rig_add(rig, sample_run(2));
    assert_contains(rig->logged, "above the reserve again");
}

RIG_TEST(a_server_starts_inside_the_reserve_but_not_once_it_is_used_up)
{
    char error[RIG_LINE_BYTES];
    rig_close(rig);
    rig->options.reserve_mib = 400;
    disk.free_mib = 99;
    assert_null(rocks_open(&rig->options, error, sizeof error));
    assert_contains(error, "has 99 MiB free, and needs 100, a quarter of storage.reserve_mib");

    disk.free_mib = 100;
    rig_open(rig);
    struct boot boot;
    assert_true(boot_store(rig->store, &boot, error, sizeof error));
}

/* A writer that has failed never returns, so these stay, reachable, until the program ends. */
static struct store *volatile failed_store;
static const char *volatile failure;

static void stall_writer(void *context __attribute__((unused)), const char *cause)
{
    failure = cause;
    sem_post(&gate.reached);
    for (;;) pause();
}

RIG_TEST(a_failed_sync_calls_fail_and_answers_nothing)
{
    rig->options.fail = stall_writer;
    rig_restart(rig);
    disk.broken = true;
    rig_send(rig, 0, commit_of(sample_server(1)));
    sem_wait(&gate.reached);
    disk.broken = false;

    struct store_port *port = rig_port(rig, 0);
    failed_store = rig->store;
    rig->store = NULL;
    assert_contains(failure, strerror(EIO));
    assert_null(port->poll(port));
}

RIG_TEST(the_most_shards_are_all_answered)
{
    rig->options.shards = SHARDS_MAX;
    rig_restart(rig);
    for (uint32_t shard = 0; shard < SHARDS_MAX; shard++)
        rig_send(rig, shard, commit_of(sample_bag_item(1 + shard)));
    for (uint32_t shard = 0; shard < SHARDS_MAX; shard++)
        assert_int_equal(rig_outcome(rig, shard), STORE_OK);
}

enum { PURSES = 3, PURSE_COUNT = 1000, TRANSFERS = 50 };

struct trader {
    pthread_t thread;
    struct rig *rig;
    uint32_t shard;
};

/* cmocka's assertions are for the main thread, hence CHECK. */
static bool try_transfer(const struct trader *trader, uint32_t from)
{
    rig_send(trader->rig, trader->shard, store_scan(key_place(&sample_bag), PURSES));
    struct store_request *scan = rig_await(trader->rig, trader->shard);
    CHECK(scan->rows.count == PURSES);
    uint32_t total = 0;
    for (uint32_t i = 0; i < PURSES; i++) total += scan->rows.items[i].item.count;
    CHECK(total == PURSES * PURSE_COUNT);

    struct record giver = scan->rows.items[from], taker = scan->rows.items[(from + 1) % PURSES];
    store_request_free(scan);
    giver.item.count--;
    taker.item.count++;
    struct store_request *commit = commit_of(at_version(giver, giver.version + 1));
    taker.version++;
    store_put(commit, &taker, taker.version - 1);
    rig_send(trader->rig, trader->shard, commit);
    return rig_outcome(trader->rig, trader->shard) == STORE_OK;
}

static void *trade(void *context)
{
    const struct trader *trader = context;
    for (uint32_t done = 0; done < TRANSFERS;)
        done += try_transfer(trader, (trader->shard + done) % PURSES);
    return NULL;
}

RIG_TEST(shards_on_their_own_threads_lose_no_update_and_see_no_half)
{
    for (uint64_t id = 1; id <= PURSES; id++) {
        struct record purse = sample_bag_item(id);
        purse.item.count = PURSE_COUNT;
        rig_add(rig, purse);
    }
    struct trader traders[RIG_SHARDS];
    for (uint32_t shard = 0; shard < RIG_SHARDS; shard++) {
        traders[shard] = (struct trader){.rig = rig, .shard = shard};
        assert_int_equal(pthread_create(&traders[shard].thread, NULL, trade, &traders[shard]), 0);
    }
    for (uint32_t shard = 0; shard < RIG_SHARDS; shard++) pthread_join(traders[shard].thread, NULL);

    uint64_t updates = 0;
    for (uint64_t id = 1; id <= PURSES; id++) updates += rig_version(rig, sample_bag_item(id)) - 1;
    assert_int_equal(updates, 2 * RIG_SHARDS * TRANSFERS);
}

RIG_TEST(a_still_finds_an_item_that_moves_behind_its_scan)
{
    struct record lying = sample_ground_item(0x33, (struct cell){1, 1});
    struct record carried = at_version(sample_bag_item(0x33), 2);
    rig_add(rig, sample_bag_item(0x34));
    rig_add(rig, lying);
    struct store *still = rocks_still(rig->store);
    struct store_request *first = store_scan(key_places(), 1), *rest = store_scan(key_places(), 9);
    still->call(still, first);

    struct store_request *move = store_commit(1), *get = store_get(key_of(&carried));
    store_delete(move, key_of(&lying), 1);
    store_put(move, &carried, VERSION_ABSENT);
    assert_int_equal(rig_run(rig, move), STORE_OK);
    rest->after = first->last;
    still->call(still, rest);
    assert_int_equal(rest->rows.count, 1);
    assert_int_equal(rest->rows.items[0].item.id, 0x33);
    still->call(still, get);
    assert_int_equal(get->status, STORE_NOT_FOUND);
    store_request_free(first);
    store_request_free(rest);
    store_request_free(get);
    still->close(still);
}

int main(void)
{
    sem_init(&gate.reached, 0, 0);
    sem_init(&gate.opened, 0, 0);
    const struct CMUnitTest tests[] = {
        ON_ROCKS(a_still_finds_an_item_that_moves_behind_its_scan),
        ON_ROCKS(a_commit_is_neither_reported_nor_seen_before_its_sync),
        ON_ROCKS(a_read_does_not_wait_for_another_shards_sync),
        ON_ROCKS(commits_that_arrive_during_a_sync_share_one_sync_and_one_wake),
        ON_ROCKS(a_group_has_a_limit),
        ON_ROCKS(a_slow_read_does_not_hold_back_a_later_commit),
        ON_ROCKS(as_the_disk_fills_commits_stop_and_then_final_saves),
        ON_ROCKS(a_server_starts_inside_the_reserve_but_not_once_it_is_used_up),
        ON_ROCKS(a_failed_sync_calls_fail_and_answers_nothing),
        ON_ROCKS(the_most_shards_are_all_answered),
        ON_ROCKS(shards_on_their_own_threads_lose_no_update_and_see_no_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
