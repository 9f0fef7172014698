/* The server's statistics, as lines of JSON. docs/operations.md has the fields. */
#pragma once

#include <stdio.h>

#include "app/log.h"
#include "net/shard.h"
#include "storage/store.h"

struct membership;

/* One shard's figures at one moment. */
struct report {
    struct realm_stats game;
    struct net_stats net;
    struct phases phases;
    ARRAY(struct sector_stats) sectors;
};

/* On the shard's thread. */
void report_take(struct report *report, const struct shard *shard, bool with_sectors);

/* Where the figures that are no shard's come from. */
struct report_sources {
    struct store *store;
    struct hub *hub;
    struct membership *membership; /* NULL for a server on its own, whose store is RocksDB. */
    const struct log *log;
};

/* Prints a line for each sector, if they were taken, then one for the server. Frees the sectors. */
void report_print(FILE *out, struct report *reports, uint32_t shards,
                  struct report_sources sources);
