#include "tests/services/fleet.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <worldring/client.h>

#include "core/base/check.h"
#include "core/base/text.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"

enum { PATIENCE_US = 60 * SECOND, IDLE_US = 2 * MS, ASK_EVERY_US = 20 * MS, READ_BYTES = 16 << 10 };

bool fleet_is_possible(void)
{
    if (!WITH_POOL) return FAIL("a pool needs a build with libpq and libnats");
    return service_is_installed() ||
           FAIL("a pool needs PostgreSQL and nats-server, which scripts/test installs");
}

void fleet_open(struct fleet *fleet)
{
    service_init(&fleet->postgres, SERVICE_POSTGRES);
    service_start(&fleet->postgres, NULL);
    service_init(&fleet->nats, SERVICE_NATS);
    service_start(&fleet->nats, NULL);
}

struct node *fleet_find(struct fleet *fleet, uint16_t port)
{
    for (struct node *node = fleet->nodes; node < fleet->nodes + fleet->count; node++)
        if (node->port == port) return node;
    return NULL;
}

struct node *fleet_add(struct fleet *fleet, enum server_role role, const char *name)
{
    CHECK(fleet->count < FLEET_NODES_MAX);
    uint16_t port;
    do port = service_free_port();
    while (fleet_find(fleet, port));

    struct node *node = &fleet->nodes[fleet->count++];
    *node = (struct node){
        .fleet = fleet, .role = role, .port = port, .log = memfd_create("log", MFD_CLOEXEC)};
    CHECK(node->log >= 0 && fcntl(node->log, F_SETFL, O_APPEND) == 0);
    TEXT_COPY(node->name, name);
    snprintf(node->address, sizeof node->address, "127.0.0.1:%u", port);
    return node;
}

/* Returns false instead, once the deadline has passed. */
static bool idle(const struct fleet *fleet, uint64_t deadline_us)
{
    if (wr_now_us() >= deadline_us) return false;
    if (fleet->idle)
        fleet->idle(fleet->context);
    else
        usleep(IDLE_US);
    return true;
}

bool node_launch(struct node *node, const char *const *arguments)
{
    CHECK(node->child.pid == 0);
    const struct fleet *fleet = node->fleet;
    char program[PATH_MAX], data[sizeof "--data=/admin" + SERVICE_TEXT_BYTES];
    snprintf(data, sizeof data, "--data=%s/admin", fleet->nats.folder);
    const char *const own[] = {service_find(program, WORLDRING_PROGRAM),
                               node->role == ROLE_LOGIN ? "login" : "serve",
                               "--name",
                               node->name,
                               "--listen",
                               node->address,
                               "--admin=127.0.0.1:0",
                               data,
                               "--nats",
                               fleet->nats.url,
                               NULL};
    const char *const *const lists[] = {own, fleet->arguments, arguments};
    ARRAY(const char *) words = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *word = lists[i]; word && *word; word++) *ARRAY_PUSH(&words) = *word;
    *ARRAY_PUSH(&words) = NULL;

    /* Not among the arguments, which any user can read, since they are secrets. */
    char url[sizeof "WORLDRING_POSTGRES_URL=" + SERVICE_TEXT_BYTES];
    snprintf(url, sizeof url, "WORLDRING_POSTGRES_URL=%s", fleet->postgres.url);
    char key[sizeof "WORLDRING_ACCOUNTS_TICKET_KEY=" + SERVICE_TEXT_BYTES];
    if (fleet->ticket_key)
        snprintf(key, sizeof key, "WORLDRING_ACCOUNTS_TICKET_KEY=%s", fleet->ticket_key);
    const char **environment =
        child_environment((const char *const[]){url, fleet->ticket_key ? key : NULL, NULL});
    node->listening = false;
    node->reports = 0;
    bool started = child_start(&node->child, words.items, environment, node->cpus, node->log);
    free(environment);
    free(words.items);
    return started;
}

bool node_poll(struct node *node)
{
    if (!node->child.pid) return false;
    for (const char *line; (line = child_line(&node->child));) {
        node->listening |= strstr(line, "listening on ") == line;
        if (strstr(line, "dashboard at ") == line)
            node->admin_port = (uint16_t)strtoul(strrchr(line, ':') + 1, NULL, 10);
        if (strstr(line, "{\"event\":\"stats\"") != line) continue;
        json_decref(node->report);
        node->report = json_loads(line, 0, NULL);
        node->reports++;
    }
    return !node->child.ended;
}

bool node_start(struct node *node, const char *const *arguments)
{
    if (!node_launch(node, arguments)) return false;
    uint64_t deadline_us = wr_now_us() + PATIENCE_US;
    while (node_poll(node) && !node->listening && idle(node->fleet, deadline_us)) {
    }
    if (!node->listening) fputs(node_log(node), stderr);
    return node->listening || FAIL("%s did not start", node->name);
}

void node_signal(const struct node *node, int signal)
{
    if (node->child.pid) kill(node->child.pid, signal);
}

const json_t *node_report(struct node *node)
{
    node_poll(node);
    uint32_t before = node->reports;
    node_signal(node, SIGUSR1);
    uint64_t deadline_us = wr_now_us() + PATIENCE_US;
    while (node_poll(node) && node->reports == before && idle(node->fleet, deadline_us)) {
    }
    if (node->reports > before) return node->report;
    fputs(node_log(node), stderr);
    say("%s gave no statistics", node->name);
    return NULL;
}

int node_reap(struct node *node)
{
    uint64_t deadline_us = wr_now_us() + PATIENCE_US;
    while (node_poll(node) && idle(node->fleet, deadline_us)) {
    }
    int status = 0;
    if (!child_wait(&node->child, node->child.ended ? PATIENCE_US : 0, &status)) return -SIGKILL;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

const char *node_log(struct node *node)
{
    struct buffer *text = &node->log_text;
    for (;;) {
        uint8_t *end = buffer_reserve(text, READ_BYTES);
        ssize_t size = pread(node->log, end, READ_BYTES, text->size);
        if (size > 0) {
            text->size += (uint32_t)size;
            continue;
        }
        *end = '\0';
        return (const char *)text->bytes;
    }
}

static bool knows_all(struct fleet *fleet, const json_t *report)
{
    const json_t *members = json_object_get(json_object_get(report, "pool"), "members");
    size_t running = 0;
    for (const struct node *node = fleet->nodes; node < fleet->nodes + fleet->count; node++)
        running += node->child.pid && node->role == ROLE_GAME;

    for (size_t i = 0; i < json_array_size(members); i++) {
        int port, incarnation, own;
        const char *status;
        CHECK(json_unpack(json_array_get(members, i), "{si si ss}", "port", &port, "incarnation",
                          &incarnation, "status", &status) == 0);
        const struct node *node = fleet_find(fleet, (uint16_t)port);
        if (!node || !node->child.pid || strcmp(status, "open") != 0) return false;
        CHECK(json_unpack(node->report, "{s{si}}", "pool", "incarnation", &own) == 0);
        if (own != incarnation) return false;
    }
    return json_array_size(members) == running;
}

bool fleet_settle(struct fleet *fleet)
{
    struct node *end = fleet->nodes + fleet->count;
    for (uint64_t deadline_us = wr_now_us() + PATIENCE_US; wr_now_us() < deadline_us;) {
        for (struct node *node = fleet->nodes; node < end; node++)
            if (node->child.pid && !node_report(node)) return false;
        bool settled = true;
        for (struct node *node = fleet->nodes; node < end; node++)
            settled &= !node->child.pid || knows_all(fleet, node->report);
        if (settled) return true;
        for (uint64_t next_us = wr_now_us() + ASK_EVERY_US; idle(fleet, next_us);) {
        }
    }
    return FAIL("the servers do not agree on who is in the pool");
}

bool fleet_clear(struct fleet *fleet)
{
    struct node *end = fleet->nodes + fleet->count;
    /* The second cuts a drain short. Two of one kind could arrive as one. */
    static const int signals[] = {SIGCONT, SIGTERM, SIGINT};
    for (struct node *node = fleet->nodes; node < end; node++)
        for (size_t i = 0; i < COUNT_OF(signals); i++) node_signal(node, signals[i]);

    bool clean = true;
    for (struct node *node = fleet->nodes; node < end; node++) {
        int status = node->child.pid ? node_reap(node) : 0;
        if (status != 0) {
            fputs(node_log(node), stderr);
            clean = FAIL("%s ended with %d", node->name, status);
        }
        close(node->log);
        buffer_free(&node->log_text);
        json_decref(node->report);
    }
    fleet->count = 0;
    return clean;
}

bool fleet_close(struct fleet *fleet)
{
    bool clean = fleet_clear(fleet);
    service_free(&fleet->nats);
    service_free(&fleet->postgres);
    return clean;
}
