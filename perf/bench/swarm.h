/* All the bots of a run, on one thread. */
#pragma once

#include "core/base/table.h"
#include "perf/bench/bot.h"
#include "perf/bench/options.h"
#include "perf/bench/tally.h"

struct swarm {
    const struct options *options;
    const char *ticket_key;
    uint32_t tag; /* Keeps its names apart from those of other runs. */
    struct random random;
    struct wire *wire;
    uint64_t wake_us;

    /* Residents come first: latency is theirs. The rest storm in or stampede. */
    uint32_t count, residents;
    uint32_t townsfolk; /* The very first, with --town. All observe, but ask for no checks. */
    uint32_t early;     /* Those that log in before the window. */
    struct bot *bots;
    uint64_t *due_us;        /* Each bot's next chore, side by side for a cheap scan. */
    struct table by_id;      /* Of its character. */
    uint32_t observers;      /* Apart from the townsfolk. */
    uint64_t check_every_us; /* For each observer. */

    /* How many bots have, or are. */
    uint32_t connected, entered, shut_out, travelling, travelled, churning, closed;
    uint32_t spreading; /* Those that have yet to reach the map of a pool where they begin. */
    uint32_t moves_pending;

    uint8_t tick_hz, send_hz;   /* As the server says. */
    struct window window;       /* Empty until swarm_measure(). */
    struct window moves_window; /* The same, but never emptied: every move is awaited. */
    struct window rush;         /* Open until the last has arrived. */
    bool drained;
    bool halted;         /* By the muster. */
    uint64_t stirred_us; /* Since then, when an observer last had news of a bot. */
    struct tally tally;
};

static inline bool swarm_soaks(const struct swarm *swarm)
{
    return swarm->options->workload->plot == PLOT_SOAK;
}

/* Received since the start, view checks aside. */
struct traffic {
    uint64_t bytes, frames;
};

/* What single clients received in the window, view checks aside. */
struct spending {
    uint64_t most_bytes_per_s;
    uint32_t over_budget;
    uint32_t thinned; /* In a slower tier at its end. */
};

/* `options` and `ticket_key` must outlive it. NULL on failure. */
struct swarm *swarm_open(const struct options *options, const char *address,
                         const char *ticket_key);

/* NULL is allowed. */
void swarm_close(struct swarm *swarm);

/* Sleeps until the next wake, reads, logs more bots in, and does what is due. */
void swarm_step(struct swarm *swarm);

/* Sets the window, which must not have begun, and paces view checks to fit enough into it. */
void swarm_measure(struct swarm *swarm, struct window window);

/* Ends the wait for the window's inputs to be seen and acknowledged, and empties the window. */
void swarm_stop_timing(struct swarm *swarm);

void swarm_log_out(struct swarm *swarm);

struct traffic swarm_traffic(const struct swarm *swarm);

/* At the window's start, and at its end. */
void swarm_begin_spending(struct swarm *swarm);
struct spending swarm_spending(const struct swarm *swarm, uint64_t elapsed_us);
