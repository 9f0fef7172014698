#include "app/admin/status.h"

#include "app/admin/probes.h"
#include "app/admin/table.h"
#include "app/admin/verbs.h"
#include "app/clock.h"
#include "app/server.h"

json_t *status_take(struct server *server, uint32_t timeout_ms)
{
    struct report *reports = cores_report(server->cores, false, timeout_ms);
    if (!reports) return NULL;
    json_t *status = report_json(reports, server->config.cores, server_sources(server));
    free(reports);
    const char *unready = probes_unready(server);
    bool is_epoll = server->config.io == BACKEND_EPOLL || cores_refusal(server->cores);
    json_object_update_new(
        status, json_pack("{ss so sI si ss sb ss?}", "version", WORLDRING_VERSION, "world",
                          json_of_text(server->world->title), "uptime_s",
                          (json_int_t)((clock_ms() - server->started_ms) / 1000), "tick_hz",
                          server->config.game.tick_hz, "io", is_epoll ? "epoll" : "io_uring",
                          "ready", !unready, "unready", unready));
    if (server->identity)
        json_object_set_new(status, "certificate_expiry_s",
                            json_integer(server->certificate_expiry_s));
    return status;
}

static json_t *run(struct call *call)
{
    json_t *status = status_take(call->server, CALL_TIMEOUT_MS);
    return status ? status : call_fail_unanswered(call);
}

static void copy_fields(json_t *to, const json_t *from, const char *const *names)
{
    for (; *names; names++) {
        json_t *value = json_object_get(from, *names);
        if (value && !json_is_null(value)) json_object_set(to, *names, value);
    }
}

#define COPY_FIELDS(to, from, ...) copy_fields(to, from, (const char *const[]){__VA_ARGS__, NULL})

static json_t *core_row(size_t index, const json_t *figures)
{
    json_t *row = json_pack("{sI}", "core", (json_int_t)index);
    const json_t *tick = json_object_get(json_object_get(figures, "phases"), "total");
    COPY_FIELDS(row, figures, "players", "connections", "instances", "sectors", "load_permille");
    json_object_set(row, "tick_p50_us", json_object_get(tick, "p50_us"));
    json_object_set(row, "tick_p99_us", json_object_get(tick, "p99_us"));
    return row;
}

static json_t *store_row(const json_t *status, const char *kind)
{
    json_t *row = json_pack("{ss}", "store", kind);
    COPY_FIELDS(row, json_object_get(json_object_get(status, "store_latency"), kind), "count",
                "p50_us", "p99_us", "max_us");
    return row;
}

static void print(FILE *out, const json_t *status)
{
    const json_t *shards = json_object_get(status, "shards"),
                 *pool = json_object_get(status, "pool");
    json_t *shown = json_object(), *cores = json_array();
    COPY_FIELDS(shown, status, "world", "version", "io", "tick_hz", "uptime_s", "ready", "unready",
                "health", "disk_free_bytes", "heap_bytes");
    COPY_FIELDS(shown, json_object_get(status, "total"), "players", "queued");
    COPY_FIELDS(shown, pool, "role", "name", "members");
    for (size_t i = 0; i < json_array_size(shards); i++)
        json_array_append_new(cores, core_row(i, json_array_get(shards, i)));
    json_object_set_new(shown, "cores", cores);
    json_object_set_new(
        shown, "store",
        json_pack("[oo]", store_row(status, "reads"), store_row(status, "commits")));
    table_print(out, shown);
    json_decref(shown);
}

const struct verb verb_status = {
    .name = "status",
    .summary = "Show the server's health, and the load of each core",
    .run = run,
    .print = print,
};
