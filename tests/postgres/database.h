/* One PostgreSQL for a test program, emptied for each test, and servers' stores on it. */
#pragma once

#include <libpq-fe.h>
#include <unistd.h>

#include "storage/registry.h"
#include "tests/services/service.h"
#include "tests/storage/rig.h"

enum { LONG_LEASE_MS = 3600 * 1000, LOOK_US = 5 * 1000, LOOKS_MAX = 12000 };

#define EVENTUALLY(condition)                                                                      \
    for (unsigned looks = 0; !(condition); usleep(LOOK_US))                                        \
    _assert_true(++looks < LOOKS_MAX, "waited in vain for " #condition, __FILE__, __LINE__)

extern struct service database;

/* Starts it if it is down. */
void database_start(void);

/* Starts it, ends every connection, and drops all that Worldring keeps there. */
int database_reset(void **state);

#define DATABASE_TEST(name) cmocka_unit_test_setup(name, database_reset)

/* The caller ends it with PQfinish(). */
PGconn *database_connect(void);

/* Runs statements, which must succeed. Returns the number that the last gives, or 0. */
long query_on(PGconn *connection, const char *statements);

/* The same, on a connection of its own. */
__attribute__((format(printf, 1, 2))) long query(const char *format, ...);

/* Of a game server with this name and port, and a lease that outlasts the test. */
struct registry_options game_server(const char *name, uint16_t port);

/* Which must succeed. */
struct registry *join(struct registry_options options);

/* A server's store and lease. Each rig_open() is a new incarnation. */
struct node {
    struct rig rig;
    struct postgres_options options;
    struct registry *registry;
    _Atomic(const char *) failure; /* What `fail` was told. */
};

#define NODE_OF(base) CONTAINER_OF(base, struct node, rig)

/* With the address, if there is a URL in it, and the patience of `options`. */
struct node *node_new(struct postgres_options options);
void node_free(struct node *node);

/* A commit of the sample gold, replacing the version below. */
struct store_request *gold_commit(uint64_t version, int64_t amount);

/* As a new server would read it. */
void assert_gold_stored(uint64_t version, int64_t amount);

/* Shard 0 has no answer, as of now. */
void assert_unanswered(struct node *node);
