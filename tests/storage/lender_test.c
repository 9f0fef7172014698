/* Checkpoints of an open store, and backups made from inside its process. */
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "storage/jobs.h"
#include "storage/rocks/lender.h"
#include "storage/rocks/source.h"
#include "tests/storage/rig.h"

enum { PLENTY_MIB = 1 << 20, RESERVE_MIB = 400, PAUSE_US = 2000, PAUSES_MAX = 15000 };

static atomic_uint free_mib = PLENTY_MIB;
static char error[2 * RIG_LINE_BYTES];
static const struct refusal why = {error, sizeof error};

int fstatvfs(int fildes __attribute__((unused)), struct statvfs *buf)
{
    *buf = (struct statvfs){.f_frsize = 1 << 20, .f_bavail = free_mib};
    return 0;
}

static void await_removal(const char *path)
{
    for (unsigned pauses = 0; access(path, F_OK) == 0; usleep(PAUSE_US))
        assert_true(++pauses < PAUSES_MAX);
}

static bool back_up(struct rig *rig, struct job *job)
{
    char path[RIG_PATH_BYTES];
    snprintf(path, sizeof path, "%s/backup", rig->root);
    struct problems problems = findings_begin();
    *job = (struct job){.store = rig->options, .problems = &problems, .why = why};
    bool done = job_backup(job, rig->folder, path);
    job->problems = NULL;
    assert_int_equal(access(path, F_OK) == 0, done);
    return done;
}

RIG_TEST(a_backup_can_be_made_inside_the_server_however_long_its_path)
{
    rig_close(rig);
    snprintf(rig->folder, sizeof rig->folder, "%s/%0200d", rig->root, 0);
    rig_open(rig);
    rig_add_world(rig);
    struct lender *lender = lender_open(rig->store, rig->folder);
    assert_non_null(lender);
    struct job job;
    if (!back_up(rig, &job)) fail_msg("%s", error);
    assert_int_equal(job.census.records, 10);
    lender_close(lender);
}

RIG_TEST(a_checkpoint_shows_one_moment_and_goes_with_its_borrower)
{
    rig_add_world(rig);
    struct lender *lender = lender_open(rig->store, rig->folder);
    struct source sources[LOANS_MAX + 1];
    for (unsigned i = 0; i < LOANS_MAX; i++) {
        assert_true(source_open(&sources[i], rig->folder, why));
        rig_add(rig, sample_bag_item(100 + i));
    }
    assert_false(source_open(&sources[LOANS_MAX], rig->folder, why));
    assert_contains(error, "too many other commands");

    for (unsigned i = 0; i < LOANS_MAX; i++) {
        struct store *view = source_view(&sources[i], why);
        struct problems problems = findings_begin();
        assert_int_equal(verify_store(view, &problems, NULL).records, 10 + i);
        view->close(view);
        source_close(&sources[i]);
        await_removal(sources[i].files);
    }
    lender_close(lender);
}

RIG_TEST(a_loan_ends_when_the_disk_runs_short_or_the_server_stops)
{
    rig->options.reserve_mib = RESERVE_MIB;
    rig_restart(rig);
    struct lender *lender = lender_open(rig->store, rig->folder);
    struct source source;
    assert_true(source_open(&source, rig->folder, why));
    free_mib = RESERVE_MIB - 1;
    await_removal(source.files);
    assert_false(source_held(&source, why));
    assert_contains(error, "fell below the reserve");
    source_close(&source);
    assert_false(source_open(&source, rig->folder, why));
    assert_contains(error, "nearly full");

    free_mib = PLENTY_MIB;
    assert_true(source_open(&source, rig->folder, why));
    lender_close(lender);
    assert_null(source_view(&source, why));
    assert_contains(error, "it is stopping");
    source_close(&source);
}

RIG_TEST(a_backup_does_not_eat_the_reserve_of_the_stores_own_disk)
{
    rig_add_world(rig);
    rig_close(rig);
    rig->options.reserve_mib = RESERVE_MIB;
    free_mib = RESERVE_MIB;
    struct job job;
    bool done = back_up(rig, &job);
    free_mib = PLENTY_MIB;
    assert_false(done);
    assert_contains(error, "has 400 MiB free, and needs 401");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ROCKS(a_backup_can_be_made_inside_the_server_however_long_its_path),
        ON_ROCKS(a_checkpoint_shows_one_moment_and_goes_with_its_borrower),
        ON_ROCKS(a_loan_ends_when_the_disk_runs_short_or_the_server_stops),
        ON_ROCKS(a_backup_does_not_eat_the_reserve_of_the_stores_own_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
