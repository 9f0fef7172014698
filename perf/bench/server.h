/* The server under test: the `worldring` beside this program, on a temporary world and store. A
 * pool may stand in for it, and its figures are then sums. */
#pragma once

#include "net/listener.h"
#include "perf/bench/child.h"
#include "perf/bench/options.h"
#include "perf/bench/pool.h"
#include "perf/bench/scratch.h"

/* The counters of its statistics that a run reads. */
#define STEP_COUNTERS(X) X(steps) X(steps_late) X(ticks_skipped)
/* The floor has none of these. */
/* clang-format off */
#define GAME_COUNTERS(X)                                                                           \
    X(handovers_in) X(lags) X(mail_out) X(sector_reads) X(sector_reads_shared) X(sector_evictions) \
    X(script_calls) X(script_errors) X(hits) X(kills) X(item_moves) X(resumes)                     \
    X(connections_lost) X(closes_logged_out) X(closes_slow_reader) X(crossings)
/* clang-format on */
#define POOL_COUNTERS(X) X(commits) X(groups) X(regroups)
#define SERVER_COUNTERS(X) STEP_COUNTERS(X) GAME_COUNTERS(X) POOL_COUNTERS(X)

struct server_counters {
#define X(name) uint64_t name;
    SERVER_COUNTERS(X)
#undef X
};

struct heap {
    uint64_t bytes;       /* 0 is unknown. */
    uint64_t store_bytes; /* RocksDB's share of them. */
};

struct server {
    struct scratch scratch;
    struct pool *pool; /* Or else the next two. */
    struct child child;
    clockid_t cpu_clock;
    char address[ADDRESS_TEXT_BYTES]; /* Empty until it listens. */
    uint32_t reports;                 /* How many it has given. */
    struct server_counters counted;   /* Between the last two. */
    struct server_counters total;
    struct heap heap_before, heap; /* In the last two. */
    char *phases;                  /* The last one's, as JSON, or NULL. */
    uint64_t instances;            /* In the last. */
    uint64_t creatures_awake;      /* The fewest in any. */
    bool floor;
};

/* Makes its folder, with the world and what the workload wants stored. Stop it even if this fails.
 */
bool server_prepare(struct server *server, const struct options *options);

/* Poll until there is an address. */
bool server_start(struct server *server, const struct options *options, const char *ticket_key,
                  const cpu_set_t *cpus);

/* Takes in what it has printed, without waiting. False if it has died or makes no sense. */
bool server_poll(struct server *server);

/* A later poll brings the answer. */
void server_ask_report(const struct server *server);

/* The services' shares are 0 without a pool. */
struct pool_cpu server_read_cpu(const struct server *server);
uint64_t server_rss_bytes(const struct server *server);

/* Stops it and keeps its store, for another start. True if it exited with 0. */
bool server_halt(struct server *server);

/* Removes its folder too. True if it exited with 0 or never ran. */
bool server_stop(struct server *server);
