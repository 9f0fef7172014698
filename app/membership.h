/* A server's place in a pool. A thread of its own renews the lease, watches the other servers, and
 * tells the shards of them, once a beat. Called from the main thread. */
#pragma once

#include "app/cores.h"
#include "app/log.h"
#include "net/bus/hub.h"
#include "storage/registry.h"

/* clang-format off */
#define MEMBERSHIP_COUNTERS(X)                                                                     \
    X(renewals) X(renewals_failed) X(renewals_withheld) X(queries) X(answers) X(joined) X(left)    \
    X(timeouts)
/* clang-format on */

struct membership_view {
    char name[SERVER_NAME_BYTES_MAX + 1];
    uint32_t incarnation;
    bool is_login;
    enum member_status status;
    bool cut_off;            /* The last renewal did not reach the database. */
    struct server_pool pool; /* As last given to the shards. */
#define X(name) uint64_t name;
    MEMBERSHIP_COUNTERS(X)
#undef X
};

struct membership;

struct membership_options {
    struct registry_options registry;
    uint32_t beat_ms, query_timeout_ms;
    struct cores *cores;
    struct log *log;
    void (*fenced)(void *context, const char *cause); /* Gets NULL, and must not return. */
};

/* Joins as a server that is starting, and reads the pool. NULL, with one line in `error`. */
struct membership *membership_join(const struct membership_options *options, char *error,
                                   size_t error_size);

/* The shards have been started. The hub must last until membership_leave(). */
void membership_open(struct membership *membership, struct hub *hub);

/* Has the others send no more players. Returns how many milliseconds they may take to heed it. */
uint32_t membership_drain(struct membership *membership);

void membership_view(struct membership *membership, struct membership_view *view);

/* Gives up the lease, so the store must be closed first. */
void membership_leave(struct membership *membership);
