/* The server's statistics, as lines of JSON. docs/operations.md has the fields. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "app/log.h"
#include "app/stopwatch.h"
#include "net/shard.h"
#include "storage/store.h"

struct membership;

/* One shard's figures at one moment. */
struct report {
    struct realm_stats game;
    struct net_stats net;
    struct phases phases;
    struct store_latency store;
    ARRAY(struct sector_stats) sectors;
};

/* On the shard's thread. */
void report_take(struct report *report, const struct shard *shard,
                 const struct stopwatch *stopwatch, bool with_sectors);

/* Where the figures that are no shard's come from. */
struct report_sources {
    struct store *store;
    struct hub *hub;
    struct membership *membership; /* NULL for a server on its own, whose store is RocksDB. */
    const struct log *log;
};

/* The store's, in a word: "ok" if all is well. */
const char *report_health(struct report_sources sources);

json_t *report_json(const struct report *reports, uint32_t shards, struct report_sources sources);
json_t *report_sector(const struct sector_stats *sector, uint32_t shard);

/* Prints a line for each sector, if they were taken, then one for the server. Frees the sectors. */
void report_print(FILE *out, struct report *reports, uint32_t shards,
                  struct report_sources sources);
