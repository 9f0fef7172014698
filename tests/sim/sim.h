/* One run. It has a process to itself, so a failure simply ends the process, and each module keeps
 * its state in its own file. All that it does follows from the seed and the options. */
#pragma once

#include <inttypes.h>

#include "tests/rig/rig.h"
#include "tests/sim/options.h"
#include "tests/sim/tally.h"
#include "tests/sim/worlds.h"

enum { SECOND_MS = 1000, MINUTE_MS = 60 * SECOND_MS, SIM_SHARDS_MAX = 5, REASON_BYTES_MAX = 767 };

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
    struct rig *rig;
    struct random random;
    bool stirred; /* Mail or an answer from the store has arrived in this slice. */
};

extern struct sim sim;

/* Returns only if the run passed. */
void sim_run(const struct options *options, const struct playground *playground, uint64_t seed,
             struct outcome *outcome);

/* One slice of the server, the clients and the checks. */
void sim_step(void);

/* The rig's own, with the checks told. A server that has stopped is ended by a crash too. */
void sim_start_server(void);
void sim_end_server(void);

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

static inline struct realm *sim_realm(uint32_t shard)
{
    return shard_realm(sim.rig->shards[shard].shard);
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
