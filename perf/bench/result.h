/* What a run measured, and what that amounts to. */
#pragma once

#include "perf/bench/server.h"
#include "perf/bench/soak.h"
#include "perf/bench/swarm.h"

enum { VIEWS_MIN = 1000 };

/* Read at each end of the window. */
struct meters {
    uint64_t elapsed_us, server_cpu_us, bots_cpu_us, bytes, frames;
    uint64_t postgres_cpu_us, nats_cpu_us;
};

struct result {
    bool users_world; /* It may have walls, which the bots do not avoid. */
    uint32_t hunters; /* 0 outside a hunt. */
    uint8_t tick_hz, send_hz;
    struct meters used;
    struct spending spending;
    struct tally tally;
    uint64_t rush_us; /* How long a storm or a stampede took. 0 if it never ended. */
    uint64_t lost, duplicated;
    bool sockets_known;
    uint64_t socket_bytes;
    struct {
        uint32_t players;
        const char *limit; /* NULL if none was met. */
    } ramp;

    bool own_server; /* Without it the rest is unknown. */
    bool floor, cpus_apart;
    struct server_counters server;
    uint64_t instances, creatures_awake, rss_bytes;
    double busiest_core_share; /* NAN if it is unknown. */
    struct heap heap_start, heap_end;
    char *phases; /* JSON, or NULL. */
    struct soak soak;
};

/* NULL is allowed. */
void result_free(struct result *result);

/* What `latency_*` reports: on the floor, where nobody is seen, the time until acknowledged. */
const struct histogram *result_latency(const struct result *result);

enum held { HELD_NO, HELD_YES, HELD_UNKNOWN };

/* Unknown when all that the bots can see is well, but the server's steps could not be read. */
enum held result_held(const struct result *result);

/* Shares are from 0 to 1, or NAN when there was nothing to count. */
double result_steps_on_time(const struct result *result);
double result_inputs_acknowledged(const struct result *result);
double result_walking(const struct result *result);
double result_bots_cpu(const struct result *result);

/* Whether the server is known to have missed its own schedule. */
bool result_server_was_late(const struct result *result);

/* Whether the bots fell behind their schedule or ran out of CPU. */
bool result_bots_limited(const struct result *result);

/* Whether it is free of the errors that no load excuses. Says each. */
bool result_is_sound(const struct result *result);

/* Whether it is sound, with no bot turned away and enough views checked. Says what is not. */
bool result_is_correct(const struct result *result);

/* Says each reason for failing. With `untimed`, being slow is not one. */
bool result_passes(const struct result *result, bool untimed);
