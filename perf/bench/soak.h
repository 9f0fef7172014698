/* What the `soak` workload reads from its server, and its verdict. Zero is empty. */
#pragma once

#include "perf/bench/level.h"
#include "perf/bench/server.h"
#include "perf/bench/tally.h"

struct result;

struct soak {
    struct level descriptors, heap_bytes, store_bytes; /* The heap is without the store's part. */
    uint64_t store_bytes_max;
    uint32_t descriptors_before, descriptors_after; /* With nobody connected. */
    struct server_counters server;                  /* Of the whole run. */
};

/* From the server's last report. */
void soak_sample(struct soak *soak, const struct server *server);

/* The name of something that a soak must do and has yet to, or NULL. The bots and the server must
 * both have counted it. */
const char *soak_lacks(const struct tally *tally, const struct server_counters *server);

/* False if it could not be written. */
bool soak_print(const struct options *options, const struct result *result);

/* Says each reason for failing, besides those of any run. */
bool soak_passes(const struct options *options, const struct result *result);

void soak_free(struct soak *soak);
