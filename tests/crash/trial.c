#include "tests/crash/trial.h"

#include "perf/bench/say.h"

bool trial_pump(struct trial *trial, uint64_t began_us, const char *what)
{
    if (!subject_poll(&trial->subject)) return FAIL("the server ended before %s", what);
    return troupe_wait(trial->troupe, began_us, what);
}

bool trial_play(struct trial *trial, uint32_t moves)
{
    const struct ledger *ledger = &trial->troupe->ledger;
    uint64_t goal = ledger->confirmed + moves;
    trial->troupe->mode = TROUPE_PLAYING;
    TRIAL_AWAIT(trial, ledger->confirmed >= goal, "moves were confirmed");
    return true;
}

bool trial_aim(struct trial *trial)
{
    TRIAL_AWAIT(trial, (trial->in_flight = ledger_in_flight(&trial->troupe->ledger)) > 0,
                "moves were in flight");
    return true;
}

bool trial_expect_health(struct trial *trial, const char *health)
{
    struct subject *subject = &trial->subject;
    subject_ask(subject);
    TRIAL_AWAIT(trial, subject->health[0], "it gave its statistics");
    return strcmp(subject->health, health) == 0 ||
           FAIL("the server's health is %s, not %s", subject->health, health);
}

bool trial_expect_end(struct trial *trial, int status)
{
    uint64_t began_us = wr_now_us();
    while (subject_poll(&trial->subject) || troupe_connected(trial->troupe) > 0)
        if (!troupe_wait(trial->troupe, began_us, "the server had ended")) return false;
    int actual = subject_reap(&trial->subject);
    if (actual == status) return true;
    return actual < 0 ? FAIL("the server died: %s", strsignal(-actual))
                      : FAIL("the server exited with %d", actual);
}

static bool survey(struct trial *trial)
{
    TRIAL_AWAIT(trial, troupe_surveyed(trial->troupe), "the bots had seen the ledger's items");
    return true;
}

bool trial_restart(struct trial *trial)
{
    struct subject *subject = &trial->subject;
    struct point start_record = {SITE_LOG, STEP_BEFORE_WRITE};
    uint64_t writes = disk_passes(&subject->disk, start_record);
    if (!subject_start(subject)) return false;
    TRIAL_AWAIT(trial, subject->address[0], "it listened");
    if (disk_passes(&subject->disk, start_record) == writes)
        return FAIL("the shim saw none of the server's writes, so it can bring no fault");
    if (!troupe_connect(trial->troupe, subject->address) || !survey(trial)) return false;
    ledger_audit(&trial->troupe->ledger, &trial->troupe->seen, "clients see");
    return troupe_balanced(trial->troupe);
}

bool trial_audit_rows(struct trial *trial)
{
    census found = {0};
    bool read = subject_read_rows(&trial->subject, &found);
    if (read) ledger_audit(&trial->troupe->ledger, &found, "the store has");
    free(found.items);
    return read && troupe_balanced(trial->troupe);
}
