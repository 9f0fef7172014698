/* What one server makes of the others' answers to its health queries. It reads no clock. */
#pragma once

#include "core/pool.h"
#include "net/bus/packet.h"

struct sighting {
    bool awaited;
    uint64_t asked_ms; /* If so, the first query that it has left unanswered. */
    bool fresh;        /* `answer` has come since the last query. */
    struct health answer;
};

/* Zero, but for `timeout_ms`, is one that knows of nobody. */
struct lookout {
    uint32_t timeout_ms;
    struct server_pool leases;
    struct sighting sightings[POOL_MEMBERS_MAX]; /* One for each of those. */
};

/* The members, as the registry has them. */
void lookout_set_leases(struct lookout *lookout, const struct server_pool *leases);

void lookout_asked(struct lookout *lookout, uint64_t now_ms);

/* An answer from one that is no member, or that makes no sense, is passed over. */
void lookout_heard(struct lookout *lookout, const struct health *answer);

/* This server is off the bus, so the others' silence says nothing of them. */
void lookout_forgive(struct lookout *lookout);

/* The members, with the figures of their latest answers. Those that have left a query unanswered
 * for the timeout are not healthy, whatever the registry says. */
void lookout_view(const struct lookout *lookout, uint64_t now_ms, struct server_pool *pool);
