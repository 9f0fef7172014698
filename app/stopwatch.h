/* Times the store as one shard sees it: from a request until the wake that takes its answer. A tick
 * that asks nothing of the store reads no clock for it. Touched by that shard's thread. */
#pragma once

#include "core/store/request.h"
#include "net/phases.h"

struct store_latency {
    struct phase_histogram reads, commits;
};

struct stopwatch {
    struct store_port port; /* For the shard, in place of the store's own. */
    struct store_port *store;
    struct store_latency latency;
};

void stopwatch_init(struct stopwatch *stopwatch, struct store_port *store);
