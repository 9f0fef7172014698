#include "app/admin/probes.h"

#include <string.h>

#include "app/admin/metrics.h"
#include "app/admin/status.h"
#include "app/clock.h"
#include "app/server.h"

static const char plain[] = "text/plain; charset=utf-8", unresponsive[] = "unresponsive";

void probes_init(struct probes *probes, struct server *server)
{
    *probes = (struct probes){.server = server};
    pthread_mutex_init(&probes->health.lock, NULL);
    pthread_mutex_init(&probes->metrics.lock, NULL);
}

void probes_free(struct probes *probes)
{
    pthread_mutex_destroy(&probes->health.lock);
    pthread_mutex_destroy(&probes->metrics.lock);
    free(probes->health.text);
    free(probes->metrics.text);
}

static struct http_response say(enum http_status status, const char *word)
{
    struct http_response response = {.status = status, .type = plain};
    CHECK(asprintf(&response.text, "%s\n", word) > 0);
    return response;
}

static struct http_response recall(struct kept_answer *kept, char *(*ask)(struct server *server),
                                   struct server *server, const char *type)
{
    pthread_mutex_lock(&kept->lock);
    if (clock_ms() >= kept->until_ms) {
        free(kept->text);
        kept->text = ask(server);
        kept->until_ms = clock_ms() + PROBE_KEPT_MS;
    }
    char *text = kept->text ? strdup(kept->text) : NULL;
    pthread_mutex_unlock(&kept->lock);
    if (!text) return say(HTTP_UNAVAILABLE, unresponsive);
    return (struct http_response){.status = HTTP_OK, .type = type, .text = text};
}

static void greet(void *context, struct shard *shard, uint32_t index)
{
    (void)context, (void)shard, (void)index;
}

static char *ask_health(struct server *server)
{
    struct visits *visits = cores_visits(server->cores);
    bool answered = visits_pay(visits, VISIT_EVERY_SHARD, greet, NULL, PROBE_TIMEOUT_MS);
    return answered || server->stage == STAGE_STOPPING ? strdup("ok\n") : NULL;
}

/* A long recovery of the store is no reason to be restarted. */
struct http_response probes_health(struct probes *probes)
{
    if (probes->server->stage == STAGE_STARTING) return say(HTTP_OK, "starting");
    return recall(&probes->health, ask_health, probes->server, plain);
}

const char *probes_unready(struct server *server)
{
    static const char *const stages[] = {[STAGE_STARTING] = "starting",
                                         [STAGE_DRAINING] = "draining",
                                         [STAGE_STOPPING] = "stopping"};
    enum server_stage stage = server->stage;
    if (stage != STAGE_SERVING) return stages[stage];
    const char *health = report_health(server_sources(server));
    return strcmp(health, "ok") == 0 ? NULL : health;
}

struct http_response probes_readiness(struct probes *probes)
{
    const char *cause = probes_unready(probes->server);
    return cause ? say(HTTP_UNAVAILABLE, cause) : probes_health(probes);
}

static char *ask_metrics(struct server *server)
{
    json_t *status = status_take(server, PROBE_TIMEOUT_MS);
    char *text = status ? metrics_text(status) : NULL;
    json_decref(status);
    return text;
}

struct http_response probes_metrics(struct probes *probes)
{
    if (probes->server->stage == STAGE_STARTING) return say(HTTP_UNAVAILABLE, "starting");
    return recall(&probes->metrics, ask_metrics, probes->server,
                  "text/plain; version=0.0.4; charset=utf-8");
}
