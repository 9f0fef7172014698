/* The CPU time of each of a server's event loops, as the kernel has counted it. */
#pragma once

#include <sys/types.h>

#include "core/base/id.h"

/* All zero if it cannot be read. */
struct shard_times {
    uint64_t ns[SHARDS_MAX];
};

void shards_read(pid_t server, struct shard_times *times);

/* The busiest one's share of what all used in between, or NAN if that was nothing. */
double shards_busiest_share(const struct shard_times *before, const struct shard_times *after);
