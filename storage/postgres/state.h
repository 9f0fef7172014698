/* What the store's threads share. */
#pragma once

#include "storage/ports.h"
#include "storage/postgres/sql.h"

/* A thread's connection, which it makes again whenever that is lost. */
struct line {
    struct sql sql;
    struct postgres *postgres;
    const char *purpose;
    atomic_bool troubled; /* The last try failed. */
    uint64_t troubled_since_ms;
};

struct postgres {
    struct store store;
    struct postgres_options options; /* Without its address, which was only lent. */
    struct ports ports;
    struct line writer, reader;

    pthread_mutex_t peek_lock;
    struct sql peeker; /* Connected only during a peek. */

    _Atomic uint64_t commits, groups, regroups, lost_replies, outages, given_up;
};

void line_init(struct line *line, struct postgres *postgres, const struct postgres_address *address,
               const char *purpose);

/* Connects if need be. */
bool line_open(struct line *line);

/* Every try ends with one of these two. The second pauses, unless the try before worked. */
void line_worked(struct line *line);
void line_failed(struct line *line);

/* Whether tries have been failing for longer than the store's patience. */
bool line_hopeless(const struct line *line);

/* Logs what the database said to requests that now fail. */
void line_refused(struct line *line);

/* The bodies of the two threads. Each takes the store, and returns once it is closing. */
void *postgres_run_writer(void *store);
void *postgres_run_reader(void *store);
