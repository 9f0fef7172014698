#include "tests/crash/faults.h"

#include <errno.h>
#include <signal.h>

#include "core/base/check.h"
#include "perf/bench/say.h"

enum { REFUSALS_MIN = 20, MIB = 1 << 20 };

static bool kill_server(struct trial *trial)
{
    subject_signal(&trial->subject, SIGKILL);
    trial->troupe->mode = TROUPE_RESTING;
    return trial_expect_end(trial, -SIGKILL);
}

static bool kill_anywhere(struct trial *trial, const struct fault *fault)
{
    enum { DELAY_US_MAX = 10000 }; /* Over a slice and a sync, so that any stage may be hit. */
    (void)fault;
    uint64_t due_us = wr_now_us() + random_below(&trial->random, DELAY_US_MAX);
    TRIAL_AWAIT(trial, wr_now_us() >= due_us, "it was killed");
    return trial_aim(trial) && kill_server(trial);
}

static bool terminate(struct trial *trial, const struct fault *fault)
{
    (void)fault;
    if (!trial_aim(trial)) return false;
    subject_signal(&trial->subject, SIGTERM);
    return trial_expect_end(trial, EXIT_SUCCESS);
}

static bool await_trap(struct trial *trial)
{
    TRIAL_AWAIT(trial, disk_holds(&trial->subject.disk), "the fault's point was reached");
    return true;
}

/* Holds the server at the point until whatever it has confirmed too soon has reached the bots. The
 * first ping may overtake an answer within one wake of a core, and the second cannot. */
static bool hold_at(struct trial *trial, struct point point)
{
    struct troupe *troupe = trial->troupe;
    troupe->ballast = point.site != SITE_LOG;
    disk_arm(&trial->subject.disk, point, 0);
    bool held = await_trap(trial);
    troupe->ballast = false;
    for (int i = 0; held && i < 2; i++) {
        troupe_ping(troupe);
        TRIAL_AWAIT(trial, troupe_ponged(troupe), "it answered pings");
    }
    return held && trial_aim(trial);
}

static bool kill_at_point(struct trial *trial, const struct fault *fault)
{
    return hold_at(trial, fault->point) && kill_server(trial);
}

static bool has_logged(const struct trial *trial, const char *text)
{
    char log[SUBJECT_LOG_BYTES];
    return strstr(subject_log(&trial->subject, log), text) != NULL;
}

static bool fail_at_point(struct trial *trial, const struct fault *fault)
{
    if (!hold_at(trial, fault->point)) return false;
    if (fault->error == ENOSPC) disk_fill(&trial->subject.disk);
    disk_release(&trial->subject.disk, fault->error);
    if (!trial_expect_end(trial, EXIT_FAILURE)) return false;
    return (has_logged(trial, "the store cannot write") &&
            has_logged(trial, strerror(fault->error))) ||
           FAIL("the server stopped without saying why");
}

/* One commit is held until the shutdown has begun, so that the final saves are still to come. */
static bool kill_in_shutdown(struct trial *trial, const struct fault *fault)
{
    struct disk *disk = &trial->subject.disk;
    if (!hold_at(trial, fault->point)) return false;
    subject_signal(&trial->subject, SIGTERM);
    TRIAL_AWAIT(trial, has_logged(trial, "info: stopping"), "it began to stop");
    disk_arm(disk, fault->point, 0);
    disk_release(disk, 0);
    return await_trap(trial) && kill_server(trial);
}

/* A start writes the log into a table, then a new manifest, the folder, and a first record. */
static bool kill_in_recovery(struct trial *trial, const struct fault *fault)
{
    static const enum site sites[] = {SITE_RECOVERY, SITE_MANIFEST, SITE_FOLDER, SITE_LOG};
    struct point point = {sites[random_below(&trial->random, COUNT_OF(sites))],
                          (enum step)random_below(&trial->random, STEPS)};
    if (point.site == SITE_FOLDER && point.step < STEP_BEFORE_SYNC) point.step = STEP_BEFORE_SYNC;
    if (!kill_anywhere(trial, fault) || !disk_mend(&trial->subject.disk)) return false;
    disk_arm(&trial->subject.disk, point, 0);
    return subject_start(&trial->subject) && await_trap(trial) && kill_server(trial);
}

static bool refuse_with(struct trial *trial, uint64_t free_bytes, const char *health)
{
    const struct troupe *troupe = trial->troupe;
    uint64_t goal = troupe->refused_disk_full + REFUSALS_MIN;
    disk_claim_free(&trial->subject.disk, free_bytes);
    TRIAL_AWAIT(trial, troupe->refused_disk_full >= goal, "moves were refused with disk_full");
    return trial_expect_health(trial, health);
}

static bool run_low(struct trial *trial, const struct fault *fault)
{
    if (!trial_aim(trial) || !refuse_with(trial, SUBJECT_RESERVE_MIB * MIB / 2, "disk_low") ||
        !refuse_with(trial, 0, "disk_full"))
        return false;
    disk_claim_free(&trial->subject.disk, FREE_BYTES_REAL);
    return trial_expect_health(trial, "ok") && trial_play(trial, ROUND_MOVES_MIN) &&
           kill_anywhere(trial, fault);
}

#define KILL_AT(site, step) kill_at_point, AFTERMATH_EACH_IN_TURN, {site, step}, 0
#define FAIL_AT(site, step, error) fail_at_point, AFTERMATH_EACH_IN_TURN, {site, step}, error
#define ANYWHERE(strike, aftermath) strike, aftermath, {SITE_OTHER, STEP_BEFORE_WRITE}, 0

const struct fault faults[FAULTS] = {
    {"power_loss", "All that is not synced is lost, at a random moment",
     ANYWHERE(kill_anywhere, AFTERMATH_POWER_CUT)},
    {"before_log_sync", "Killed after a write to the log, before its sync",
     KILL_AT(SITE_LOG, STEP_BEFORE_SYNC)},
    {"kill", "kill -9 at a random moment", ANYWHERE(kill_anywhere, AFTERMATH_NONE)},
    {"term", "SIGTERM, and a power cut once it has stopped",
     ANYWHERE(terminate, AFTERMATH_POWER_CUT)},
    {"write_error", "EIO halfway through a write to the log",
     FAIL_AT(SITE_LOG, STEP_MID_WRITE, EIO)},
    {"sync_error", "EIO from a sync of the log", FAIL_AT(SITE_LOG, STEP_BEFORE_SYNC, EIO)},
    {"low_disk", "Free space falls below the reserve, to nothing, and returns",
     ANYWHERE(run_low, AFTERMATH_EACH_IN_TURN)},
    {"full_disk", "A sudden ENOSPC, from a write to the log on",
     FAIL_AT(SITE_LOG, STEP_MID_WRITE, ENOSPC)},
    {"recovery", "Killed, and again while it recovers",
     ANYWHERE(kill_in_recovery, AFTERMATH_EACH_IN_TURN)},
    {"flush", "Killed while a write buffer becomes a table", KILL_AT(SITE_FLUSH, STEP_MID_WRITE)},
    {"torn_power_loss",
     "A random part of what is not synced is lost",
     kill_at_point,
     AFTERMATH_TORN,
     {SITE_LOG, STEP_BEFORE_SYNC},
     0},
    {"before_log_write", "Killed before a write to the log", KILL_AT(SITE_LOG, STEP_BEFORE_WRITE)},
    {"mid_log_write", "Killed halfway through it", KILL_AT(SITE_LOG, STEP_MID_WRITE)},
    {"after_log_sync", "Killed after its sync, before the answer",
     KILL_AT(SITE_LOG, STEP_AFTER_SYNC)},
    {"shutdown",
     "Killed among the commits that follow SIGTERM",
     kill_in_shutdown,
     AFTERMATH_EACH_IN_TURN,
     {SITE_LOG, STEP_BEFORE_SYNC},
     0},
    {"manifest", "Killed before a change of the manifest is synced",
     KILL_AT(SITE_MANIFEST, STEP_BEFORE_SYNC)},
    {"compaction", "Killed while tables are merged", KILL_AT(SITE_COMPACTION, STEP_BEFORE_SYNC)},
    {"flush_error", "EIO from the sync of a new table", FAIL_AT(SITE_FLUSH, STEP_BEFORE_SYNC, EIO)},
    {"full_disk_in_flush", "A sudden ENOSPC, from a write to a new table on",
     FAIL_AT(SITE_FLUSH, STEP_MID_WRITE, ENOSPC)},
};

bool fault_inflict(struct trial *trial, const struct fault *fault, uint32_t turn)
{
    struct disk *disk = &trial->subject.disk;
    enum aftermath aftermath = fault->aftermath;
    if (aftermath == AFTERMATH_EACH_IN_TURN) aftermath = turn % AFTERMATH_EACH_IN_TURN;
    return fault->strike(trial, fault) && disk_mend(disk) &&
           (aftermath == AFTERMATH_NONE ||
            disk_cut_power(disk, aftermath == AFTERMATH_TORN ? &trial->random : NULL));
}
