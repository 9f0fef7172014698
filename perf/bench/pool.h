/* A pool in the place of the server under test: PostgreSQL, NATS, a login server and game servers.
 * What returns false has said why. */
#pragma once

#include <jansson.h>
#include <sched.h>

#include "perf/bench/options.h"

struct pool;

struct pool_cpu {
    uint64_t worldring_us, postgres_us, nats_us;
};

/* Starts the services, on the CPUs that this process has now. NULL on failure. */
struct pool *pool_open(void);

/* Returns once every server listens, and each game server has one map. The game servers divide
 * `cpus` if there are enough, and otherwise share them. `arguments` end with NULL. */
bool pool_start(struct pool *pool, const struct options *options, const char *const *arguments,
                const char *ticket_key, const cpu_set_t *cpus);

/* The login server's. */
const char *pool_address(struct pool *pool);

/* Takes in what they have printed, without waiting. False if one has died. */
bool pool_poll(struct pool *pool);

/* Once all have answered, pool_take_report() gives the sum of their statistics, in the form of one
 * server's and with the store's counters among the rest. Until then it gives NULL. */
void pool_ask_report(struct pool *pool);
json_t *pool_take_report(struct pool *pool);

struct pool_cpu pool_read_cpu(struct pool *pool);

/* Of the Worldring processes. */
uint64_t pool_rss_bytes(struct pool *pool);

/* Stops the servers, and crashes and restarts PostgreSQL. Returns its URL, or NULL. */
const char *pool_recover(struct pool *pool);

/* NULL is allowed. True if every server exited with 0. */
bool pool_close(struct pool *pool);
