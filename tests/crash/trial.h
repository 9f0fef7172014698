/* The bots and the server together: what rounds and faults act on. Whatever returns false here has
 * said why. */
#pragma once

#include "tests/crash/bots/troupe.h"
#include "tests/crash/subject.h"

struct trial {
    struct troupe *troupe;
    struct subject subject;
    struct random random;
    uint32_t in_flight;       /* Moves, when this round's fault struck. */
    struct passages passages; /* By all its starts. */
};

/* Lets the bots and the server run for a moment. False if the wait that began then for `what` has
 * failed: the server has ended, a bot has trouble, or it has taken too long. */
bool trial_pump(struct trial *trial, uint64_t began_us, const char *what);

/* Waits for the condition, or returns false from the caller. */
#define TRIAL_AWAIT(trial, condition, what)                                                        \
    for (uint64_t began_us = wr_now_us(); !(condition);)                                           \
        if (!trial_pump(trial, began_us, what)) return false

/* Plays until that many more moves are confirmed. */
bool trial_play(struct trial *trial, uint32_t moves);

/* Plays until moves are in flight, and counts them. The fault must follow at once. */
bool trial_aim(struct trial *trial);

/* Asks for the server's statistics, whose health must be this. */
bool trial_expect_health(struct trial *trial, const char *health);

/* Plays until the server has ended, as subject_reap() gives `status`, and each bot has read all
 * that it was sent. */
bool trial_expect_end(struct trial *trial, int status);

/* Starts the server, and audits what its clients are shown. */
bool trial_restart(struct trial *trial);

/* While it is down. */
bool trial_audit_rows(struct trial *trial);
