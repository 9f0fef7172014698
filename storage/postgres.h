/* The store on PostgreSQL, with its own threads, for the servers of a pool. docs/postgres.md says
 * how it works. In a build without libpq, whatever opens a database refuses and says so. */
#pragma once

#include "core/base/log.h"
#include "storage/refuse.h"
#include "storage/store.h"

enum { POSTGRES_TIMEOUT_MS = 10 * 1000, POSTGRES_PATIENCE_MS = 30 * 1000 };

/* Where a database is. The strings are only lent. Each but the first may be NULL or empty, and
 * otherwise overrides what the URL says. */
struct postgres_address {
    const char *url; /* Or libpq's `key=value` form. */
    const char *user, *password;
    const char *ca_file; /* Requires TLS, with a certificate of this authority for that host. */
    const char *certificate_file, *key_file;
    uint32_t timeout_ms; /* Silence after which a connection counts as lost. 0 is the default. */
};

struct postgres_options {
    struct postgres_address address;
    uint32_t incarnation; /* From registry_join(). Every commit needs its lease. */
    uint32_t shards;
    /* Once the database has been away for this long, requests fail rather than wait. Only a commit
     * whose outcome is unknown, and what is queued behind it, waits on. 0 is the default. */
    uint32_t patience_ms;
    struct log_port *log; /* May be NULL. */

    /* Both are called on the store's threads, until `close` returns. */
    void *context;
    void (*wake)(void *context, uint32_t shard); /* That shard has answers to poll. */
    /* The lease is gone, or the database has lost confirmed commits: the process must stop. If this
     * returns, no commit is ever answered again. */
    void (*fail)(void *context, const char *cause);
};

/* NULL, with one plain line in `error`. */
struct store *postgres_open(const struct postgres_options *options, char *error, size_t error_size);

struct postgres_stats {
    bool connected;        /* As far as the last commit and the last read could tell. */
    uint64_t commits;      /* Answered, whatever the answer. */
    uint64_t groups;       /* Transactions that were applied. */
    uint64_t regroups;     /* Transactions judged again, since a record was not as expected. */
    uint64_t lost_replies; /* Times that a transaction's outcome had to be asked for. */
    uint64_t outages;      /* Times that a thread began to wait for the database. */
    uint64_t given_up;     /* Requests failed for want of patience, or of rounds. */
};

/* For any thread. */
struct postgres_stats postgres_stats(struct store *store);
