#include "perf/bench/server.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "core/base/check.h"
#include "perf/bench/host.h"
#include "perf/bench/hunt.h"
#include "perf/bench/say.h"
#include "perf/bench/stock.h"
#include "perf/bench/units.h"
#include "perf/bench/world.h"

#define STOP_US_MAX (30 * SECOND)

enum { SETTING_BYTES_MAX = PATH_MAX + 64, ARGUMENTS_MAX = 24 };

static bool write_world(const char *folder, const struct options *options)
{
    char path[SETTING_BYTES_MAX];
    snprintf(path, sizeof path, "%s/world.json", folder);
    FILE *file = fopen(path, "we");
    bool written = file && world_print(options, file);
    if (!written) say("cannot write %s: %s", path, strerror(errno));
    if (file) fclose(file);
    return written && (options->workload->plot != PLOT_HUNT || hunt_write_script(folder));
}

static bool write_pem(const char *folder, const char *name, const struct buffer *pem)
{
    char path[SETTING_BYTES_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(pem->bytes, pem->size, 1, file) == 1;
    if (file && fclose(file) != 0) written = false;
    return written || FAIL("cannot write %s: %s", path, strerror(errno));
}

static bool write_certificate(const char *folder)
{
    struct buffer certificate = {0}, key = {0};
    tunnel_make_pair("bench", 2, &certificate, &key);
    bool written =
        write_pem(folder, "cert.pem", &certificate) && write_pem(folder, "key.pem", &key);
    buffer_free(&certificate);
    buffer_free(&key);
    return written;
}

static bool launch(struct server *server, const char *const *arguments, const char *ticket_key,
                   const cpu_set_t *cpus)
{
    char key[SETTING_BYTES_MAX];
    snprintf(key, sizeof key, "WORLDRING_ACCOUNTS_TICKET_KEY=%s", ticket_key);
    const char **environment = child_environment((const char *[]){key, NULL});
    bool started = child_start(&server->child, arguments, environment, cpus, STDERR_FILENO);
    free(environment);
    return started && (clock_getcpuclockid(server->child.pid, &server->cpu_clock) == 0 ||
                       FAIL("cannot read the server's CPU time"));
}

static bool start_floor(struct server *server, const struct options *options, const cpu_set_t *cpus)
{
    char program[PATH_MAX], send_hz[sizeof "4294967295"];
    snprintf(send_hz, sizeof send_hz, "%u", options->send_hz);
    const char *arguments[] = {
        program,
        "--listen",
        "127.0.0.1:0",
        "--frame-hz",
        options->floor_frame_hz,
        "--frame-bytes",
        options->floor_frame_bytes,
        "--send-hz",
        send_hz,
        NULL,
    };
    return child_find_program(program, "/worldring-floor") && launch(server, arguments, "", cpus);
}

/* A soak's limits are low, so that a stalled reader is dropped within seconds. */
static void add_settings(const char **arguments, enum plot plot)
{
    while (*arguments) arguments++;
    if (plot == PLOT_EXPLORE) *arguments++ = "--set=sectors.evict_seconds=2";
    if (plot != PLOT_SOAK) return;
    *arguments++ = "--set=sessions.slow_reader_seconds=2";
    *arguments++ = "--set=limits.lag_bytes=4096";
    *arguments++ = "--set=limits.kernel_send_bytes=4096";
    *arguments = "--set=sessions.autosave_seconds=2";
}

static bool start_pool(struct server *server, const struct options *options,
                       const char *const *arguments, const char *ticket_key, const cpu_set_t *cpus)
{
    if (!pool_start(server->pool, options, arguments, ticket_key, cpus)) return false;
    snprintf(server->address, sizeof server->address, "%s", pool_address(server->pool));
    return true;
}

static bool start_worldring(struct server *server, const struct options *options,
                            const char *ticket_key, const cpu_set_t *cpus)
{
    enum { UNPOOLED_ARGUMENTS = 4 }; /* They come first. */
    const char *folder = server->scratch.path;
    char program[PATH_MAX], data[SETTING_BYTES_MAX], cores[SETTING_BYTES_MAX],
        send_hz[SETTING_BYTES_MAX], overload[SETTING_BYTES_MAX], budget[SETTING_BYTES_MAX],
        certificate[SETTING_BYTES_MAX], key[SETTING_BYTES_MAX];
    snprintf(data, sizeof data, "--data=%s/" STOCK_FOLDER, folder);
    snprintf(cores, sizeof cores, "--cores=%u", options->cores);
    snprintf(send_hz, sizeof send_hz, "--set=server.send_hz=%u", options->send_hz);
    snprintf(overload, sizeof overload, "--set=limits.overload_percent=%u",
             options->overload_percent);
    snprintf(budget, sizeof budget, "--set=limits.budget_bytes=%u", options->budget_bytes);
    snprintf(certificate, sizeof certificate, "--set=transport.tls_cert_file=%s/cert.pem", folder);
    snprintf(key, sizeof key, "--set=transport.tls_key_file=%s/key.pem", folder);
    const char *arguments[ARGUMENTS_MAX] = {
        program,
        "serve",
        "--listen=127.0.0.1:0",
        data,
        "--world",
        options->world ? options->world : folder,
        cores,
        options->epoll ? "--io=epoll" : "--io=uring", /* A fall back would skew the figures. */
        send_hz,
        overload,
        certificate,
        key,
        "--set=limits.connections_per_address=0",
        "--set=limits.pending_logins_per_core=1000000",
        "--set=server.view_checks=on",
        "--set=server.log_level=warning",
        options->budget_bytes ? budget : NULL,
    };
    add_settings(arguments, options->workload->plot);
    if (server->pool)
        return start_pool(server, options, arguments + UNPOOLED_ARGUMENTS, ticket_key, cpus);
    return child_find_program(program, "/worldring") && launch(server, arguments, ticket_key, cpus);
}

bool server_prepare(struct server *server, const struct options *options)
{
    const char *folder = server->scratch.path;
    server->floor = options->floor;
    return options->floor ||
           (scratch_open(&server->scratch, NULL) && write_world(folder, options) &&
            write_certificate(folder) && (!options->items || stock_fill(folder, options)) &&
            (!options_pooled(options) || (server->pool = pool_open())));
}

bool server_start(struct server *server, const struct options *options, const char *ticket_key,
                  const cpu_set_t *cpus)
{
    return options->floor ? start_floor(server, options, cpus)
                          : start_worldring(server, options, ticket_key, cpus);
}

static bool take_counter(const json_t *figures, const char *name, uint64_t *total,
                         uint64_t *counted)
{
    const json_t *figure = json_object_get(figures, name);
    if (!json_is_integer(figure)) return FAIL("the server's statistics lack '%s'", name);
    *counted = (uint64_t)json_integer_value(figure) - *total;
    *total += *counted;
    return true;
}

static bool take_report(struct server *server, const json_t *event)
{
    const json_t *figures = json_object_get(event, "total");
    bool valid = true;
#define X(name) valid &= take_counter(figures, #name, &server->total.name, &server->counted.name);
    STEP_COUNTERS(X)
    if (!server->floor) {
        GAME_COUNTERS(X)
    }
    if (server->pool) {
        POOL_COUNTERS(X)
    }
#undef X
    server->heap_before = server->heap;
    server->heap = (struct heap){
        .bytes = (uint64_t)json_integer_value(json_object_get(event, "heap_bytes")),
        .store_bytes = (uint64_t)json_integer_value(json_object_get(event, "store_bytes")),
    };
    free(server->phases);
    server->phases = json_dumps(json_object_get(event, "phases"), JSON_COMPACT);
    server->instances = (uint64_t)json_integer_value(json_object_get(figures, "instances"));
    uint64_t awake = (uint64_t)json_integer_value(json_object_get(figures, "creatures_awake"));
    server->creatures_awake = server->reports > 0 ? MIN(server->creatures_awake, awake) : awake;
    server->reports++;
    return valid;
}

static bool take_line(struct server *server, const char *line)
{
    static const char listening[] = "listening on ";
    if (strncmp(line, listening, strlen(listening)) == 0) {
        snprintf(server->address, sizeof server->address, "%s", line + strlen(listening));
        return true;
    }
    json_t *event = json_loads(line, 0, NULL);
    bool valid = !json_object_get(event, "total") || take_report(server, event);
    json_decref(event);
    return valid;
}

static bool poll_pool(struct server *server)
{
    if (!pool_poll(server->pool)) return false;
    json_t *report = pool_take_report(server->pool);
    bool valid = !report || take_report(server, report);
    json_decref(report);
    return valid;
}

bool server_poll(struct server *server)
{
    if (server->pool) return poll_pool(server);
    for (const char *line; (line = child_line(&server->child));)
        if (!take_line(server, line)) return false;
    return !server->child.ended || FAIL("the server ended before the run did");
}

void server_ask_report(const struct server *server)
{
    CHECK(server->pool || server->child.pid > 0);
    if (server->pool)
        pool_ask_report(server->pool);
    else
        kill(server->child.pid, SIGUSR1);
}

struct pool_cpu server_read_cpu(const struct server *server)
{
    if (server->pool) return pool_read_cpu(server->pool);
    return (struct pool_cpu){.worldring_us = host_cpu_us(server->cpu_clock)};
}

uint64_t server_rss_bytes(const struct server *server)
{
    return server->pool ? pool_rss_bytes(server->pool) : child_rss_bytes(&server->child);
}

bool server_halt(struct server *server)
{
    server->address[0] = '\0';
    return child_stop(&server->child, "the server", STOP_US_MAX);
}

bool server_stop(struct server *server)
{
    bool clean = server->pool ? pool_close(server->pool) : server_halt(server);
    server->pool = NULL;
    scratch_close(&server->scratch);
    free(server->phases);
    server->phases = NULL;
    return clean;
}
