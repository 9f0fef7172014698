/* The bots and a pool together: what rounds and mishaps act on. Whatever returns false here has
 * said why. */
#pragma once

#include "tests/crash/bots/roam.h"
#include "tests/crash/cluster/witness.h"
#include "tests/services/fleet.h"

enum { CLUSTER_GAMES = 3, CLUSTER_ARGUMENTS_MAX = 16, CLUSTER_FLAG_BYTES = 64 };

struct cluster {
    struct troupe *troupe;
    struct fleet fleet;
    struct node *login, *games[CLUSTER_GAMES];
    struct witness witness;
    struct random random;
    uint64_t lease_us;

    struct node *victim; /* Its end is the mishap's business. May be NULL. */
    uint32_t in_flight;  /* Moves, when this round's mishap struck. */
    uint32_t lapses;     /* Other servers that lost their lease, and were started again. */
    uint32_t drain_cut_offs;

    const char *arguments[CLUSTER_ARGUMENTS_MAX];
    char world[PATH_MAX + sizeof "/world"], flags[4][CLUSTER_FLAG_BYTES];
    size_t log_starts[FLEET_NODES_MAX]; /* Of each server's latest start. */
};

/* Set `troupe`, `random` and `lease_us` first. It puts a world in `folder`, and starts everything.
 * Close it even if this fails. */
bool cluster_open(struct cluster *cluster, const char *folder, uint32_t cores);

/* Unless `folder` is NULL, the servers' logs are left there. True if all exited with 0. */
bool cluster_close(struct cluster *cluster, const char *folder);

/* Lets the bots and the servers run for a moment. False if the wait that began then for `what` has
 * failed. */
bool cluster_pump(struct cluster *cluster, uint64_t began_us, const char *what);

/* Waits for the condition, or returns false from the caller. */
#define CLUSTER_AWAIT(cluster, condition, what)                                                    \
    for (uint64_t began_us = wr_now_us(); !(condition);)                                           \
        if (!cluster_pump(cluster, began_us, what)) return false

bool cluster_linger(struct cluster *cluster, uint64_t for_us);

/* Waits until every bot is in the world, and then until that many more moves are confirmed. */
bool cluster_play(struct cluster *cluster, uint32_t moves);

/* Plays until the victim has ended, as node_reap() gives `status`. */
bool cluster_expect_end(struct cluster *cluster, int status);

/* Whether its latest start has logged that its lease is gone. */
bool cluster_was_fenced(struct cluster *cluster, struct node *node);

/* Starts the victim again, which is then none. */
bool cluster_revive(struct cluster *cluster);

/* Logs the bots in, and audits what they are shown. */
bool cluster_survey(struct cluster *cluster);

bool cluster_log_out(struct cluster *cluster);

/* It ends every open move, so the bots must have logged out, or never be pumped again. */
bool cluster_audit_rows(struct cluster *cluster);
