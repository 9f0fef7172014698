/* One run. It has a process to itself, so a failure simply ends the process, and each module keeps
 * its state in its own file. All that it does follows from the seed and the options. */
#pragma once

#include <inttypes.h>

#include "tests/rig/cluster.h"
#include "tests/sim/options.h"
#include "tests/sim/tally.h"
#include "tests/sim/worlds.h"

enum { SECOND_MS = 1000, MINUTE_MS = 60 * SECOND_MS, REASON_BYTES_MAX = 767 };
enum { SIM_SERVERS_MAX = 4, SIM_SHARDS_MAX = 5 };

/* Has the linker send the server's calls of a function to tap_NAME(), which passes them on to
 * real_NAME(). So the simulator sees inside a server that has no hook or switch for it. Only calls
 * from other files are sent, and CMakeLists.txt must list the name. */
#define TAP(name)                                                                                  \
    extern __typeof__(name) tap_##name __asm__("__wrap_" #name),                                   \
        real_##name __asm__("__real_" #name)

/* Kept up to date in memory that the parent process shares, so it outlives an abort. */
struct outcome {
    uint64_t ms; /* Simulated so far, without the jumps. */
    uint64_t digest;
    uint64_t tallies[TALLY_COUNT + 1];
    char reason[REASON_BYTES_MAX + 1];       /* Why it failed, if it could say. */
    char script_error[REASON_BYTES_MAX + 1]; /* The first, in a user's world. */
};

struct sim {
    const struct options *options;
    const struct playground *playground;
    const struct world *world;
    struct outcome *outcome;
    struct random random;

    /* The first is where clients log in. It may be down, but it has the settings and the wall clock
     * that all share. */
    union {
        struct rig *rig, *servers[SIM_SERVERS_MAX];
    };
    uint32_t server_count;
    struct cluster *cluster;       /* NULL for a server that is alone. */
    bool stirred[SIM_SERVERS_MAX]; /* Mail or an answer from the store has come in this slice. */
};

extern struct sim sim;

/* Returns only if the run passed. */
void sim_run(const struct options *options, const struct playground *playground, uint64_t seed,
             struct outcome *outcome);

/* One slice of the servers, the clients and the checks. */
void sim_step(void);

__attribute__((format(printf, 1, 2))) _Noreturn void sim_fail(const char *format, ...);
__attribute__((format(printf, 1, 2))) void sim_trace(const char *format, ...);

#define REQUIRE(condition, ...) ((condition) ? (void)0 : sim_fail(__VA_ARGS__))
#define TRACE(...) (sim.options->trace ? sim_trace(__VA_ARGS__) : (void)0)
#define TALLY(name) (sim.outcome->tallies[TALLY_##name]++)

void sim_digest(const void *bytes, size_t size);

static inline uint64_t sim_now_ms(void)
{
    return sim.outcome->ms;
}

/* Whether the clients still play, and faults strike. */
static inline bool sim_in_play(void)
{
    return sim_now_ms() < sim.options->seconds * SECOND_MS;
}

static inline int64_t sim_wall_ms(void)
{
    return sim.rig->network.now.wall_ms;
}

/* The server whose code has called a tap. */
static inline struct rig *sim_running(void)
{
    return sim.cluster ? sim.cluster->running : sim.rig;
}

static inline struct realm *sim_realm(const struct rig *server, uint32_t shard)
{
    return shard_realm(server->shards[shard].shard);
}

/* Whether that start of a server may still commit. */
static inline bool sim_leased(uint32_t incarnation)
{
    return sim.cluster ? cluster_leased(sim.cluster, incarnation)
                       : incarnation == sim.rig->incarnation;
}

/* Up, and with its lease. What any other has in memory is stale, and does no harm. */
static inline bool sim_is_live(const struct rig *server)
{
    return server->shards && sim_leased(server->incarnation);
}

/* Declares `server`, and sets it to each, be it up or down. */
#define SERVER_EACH(server)                                                                        \
    for (struct rig * (server) = sim.rig; (server); (server) = sim_next_server(server))

static inline struct rig *sim_next_server(const struct rig *server)
{
    return server->number + 1 < sim.server_count ? sim.servers[server->number + 1] : NULL;
}

/* From 0 to `bound` - 1. Compilers order a call's arguments differently, so draw at most once in an
 * expression. */
static inline uint32_t draw(size_t bound)
{
    return random_below(&sim.random, (uint32_t)bound);
}

static inline bool one_in(uint32_t count)
{
    return draw(count) == 0;
}

/* From 1 to `most`, with each order of magnitude about as likely. */
static inline uint32_t draw_scale(uint32_t most)
{
    uint32_t bound = most >> draw(32U - (uint32_t)__builtin_clz(most));
    return bound - draw(bound / 2 + bound % 2);
}

/* The slice at which a spell of trouble ends. */
static inline uint64_t draw_end_ms(uint32_t ms_max)
{
    return sim_now_ms() + (uint64_t)draw_scale(ms_max / SLICE_MS) * SLICE_MS;
}
