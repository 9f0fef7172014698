/* What anyone may ask: health, readiness and metrics. An answer that took a visit to the shards is
 * kept for a moment, so that no number of callers can load them. From any thread but a shard's. */
#pragma once

#include <pthread.h>

#include "app/admin/http.h"

enum { PROBE_KEPT_MS = 250, PROBE_TIMEOUT_MS = 2000 };

struct kept_answer {
    pthread_mutex_t lock;
    uint64_t until_ms;
    char *text; /* NULL if the shards did not answer. */
};

struct probes {
    struct server *server;
    struct kept_answer health, metrics;
};

void probes_init(struct probes *probes, struct server *server);
void probes_free(struct probes *probes);

struct http_response probes_health(struct probes *probes);
struct http_response probes_readiness(struct probes *probes);
struct http_response probes_metrics(struct probes *probes);

/* One word for why the server should get no players, or NULL. It does not ask the shards. */
const char *probes_unready(struct server *server);
