/* The tool's own way into the database. Calls block, and whatever returns false has said why. */
#pragma once

#include "tests/crash/bots/ledger.h"

/* Set `url`, which is only borrowed, and leave the rest zero. It connects when it needs to. */
struct witness {
    const char *url;
    struct pg_conn *connection;
    uint64_t writes, trespasses; /* So far as they have been heard. */
};

/* Needed before the database restarts. It also ends witness_hold_leases(). */
void witness_hang_up(struct witness *witness);

/* Adds witness.sql, once there is a schema and before there is a game server. */
bool witness_install(struct witness *witness);

/* Counts the writes since the last call, and says the first trespasses. False if there was one. */
bool witness_hear(struct witness *witness);

/* Adds every item and purse, under whatever key. */
bool witness_read_rows(struct witness *witness, census *found);

/* How many leases the server of that name has. */
bool witness_count_leases(struct witness *witness, const char *name, uint32_t *count);

/* Keeps every lease from being renewed or revoked, and lets commits pass. */
bool witness_hold_leases(struct witness *witness);
