#include "perf/bench/pool.h"

#include <signal.h>
#include <unistd.h>
#include <worldring/client.h>

#include "core/base/memory.h"
#include "perf/bench/host.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "tests/services/fleet.h"

#define DEAL_US_MAX (60 * SECOND)

enum { LOOK_EVERY_US = 50 * MS };

_Static_assert((int)SERVERS_MAX < FLEET_NODES_MAX, "the login server fits too");

struct pool {
    struct fleet fleet;                    /* The login server is its first. */
    cpu_set_t cpus[FLEET_NODES_MAX];       /* For each node, */
    uint32_t reports_had[FLEET_NODES_MAX]; /* and how many of its reports have been used. */
};

static const struct node *end_of(const struct pool *pool)
{
    return pool->fleet.nodes + pool->fleet.count;
}

struct pool *pool_open(void)
{
    if (!fleet_is_possible()) return NULL;
    struct pool *pool = NEW(struct pool);
    fleet_open(&pool->fleet);
    return pool;
}

static cpu_set_t share_of(const cpu_set_t *all, const struct options *options, uint32_t game)
{
    if ((uint32_t)CPU_COUNT(all) < options->servers * options->cores) return *all;
    cpu_set_t share;
    CPU_ZERO(&share);
    for (size_t cpu = 0, rank = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, all) && rank++ / options->cores == game) CPU_SET(cpu, &share);
    return share;
}

static bool start_node(struct pool *pool, enum server_role role, cpu_set_t cpus,
                       const char *const *arguments)
{
    uint32_t index = pool->fleet.count;
    char name[sizeof "game-4294967295"] = "login";
    if (role == ROLE_GAME) snprintf(name, sizeof name, "game-%u", index);
    struct node *node = fleet_add(&pool->fleet, role, name);
    pool->cpus[index] = cpus;
    node->cpus = &pool->cpus[index];
    return node_start(node, arguments);
}

static json_int_t figure(const json_t *figures, const char *name)
{
    return json_integer_value(json_object_get(figures, name));
}

/* The first to start takes every map, and gives the others theirs as they come. */
static bool await_maps(struct pool *pool)
{
    uint64_t deadline_us = wr_now_us() + DEAL_US_MAX;
    for (bool dealt = false; !dealt; usleep(LOOK_EVERY_US)) {
        if (host_interrupted()) return FAIL("interrupted");
        if (wr_now_us() > deadline_us) return FAIL("the game servers did not take a map each");
        if (!fleet_settle(&pool->fleet)) return false;
        dealt = true;
        for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++) {
            json_int_t claims = figure(json_object_get(node->report, "total"), "claims");
            dealt &= claims == (node->role == ROLE_GAME);
            pool->reports_had[node - pool->fleet.nodes] = node->reports;
        }
    }
    return true;
}

bool pool_start(struct pool *pool, const struct options *options, const char *const *arguments,
                const char *ticket_key, const cpu_set_t *cpus)
{
    pool->fleet.ticket_key = ticket_key;
    bool started = start_node(pool, ROLE_LOGIN, *cpus, arguments);
    for (uint32_t game = 0; started && game < options->servers; game++)
        started = start_node(pool, ROLE_GAME, share_of(cpus, options, game), arguments);
    return started && await_maps(pool);
}

const char *pool_address(struct pool *pool)
{
    return pool->fleet.nodes[0].address;
}

static void show_logs(struct pool *pool)
{
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++)
        if (*node_log(node)) fprintf(stderr, "%s logged:\n%s", node->name, node_log(node));
}

bool pool_poll(struct pool *pool)
{
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++)
        if (!node_poll(node)) return FAIL("%s ended before the run did", node->name);
    return true;
}

void pool_ask_report(struct pool *pool)
{
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++)
        node_signal(node, SIGUSR1);
}

static void add_figures(json_t *sum, json_t *figures)
{
    const char *name;
    json_t *value;
    json_object_foreach(figures, name, value)
    {
        if (json_is_integer(value))
            json_object_set_new(sum, name,
                                json_integer(figure(sum, name) + json_integer_value(value)));
    }
}

json_t *pool_take_report(struct pool *pool)
{
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++)
        if (node->reports == pool->reports_had[node - pool->fleet.nodes]) return NULL;
    json_t *total = json_object(), *report = json_pack("{so}", "total", total);
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++) {
        pool->reports_had[node - pool->fleet.nodes]++;
        add_figures(report, node->report);
        add_figures(total, json_object_get(node->report, "total"));
        add_figures(total, json_object_get(node->report, "postgres"));
    }
    return report;
}

struct pool_cpu pool_read_cpu(struct pool *pool)
{
    struct pool_cpu used = {.postgres_us = service_cpu_us(&pool->fleet.postgres),
                            .nats_us = service_cpu_us(&pool->fleet.nats)};
    clockid_t clock;
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++)
        if (clock_getcpuclockid(node->child.pid, &clock) == 0)
            used.worldring_us += host_cpu_us(clock);
    return used;
}

uint64_t pool_rss_bytes(struct pool *pool)
{
    uint64_t bytes = 0;
    for (struct node *node = pool->fleet.nodes; node < end_of(pool); node++)
        bytes += child_rss_bytes(&node->child);
    return bytes;
}

const char *pool_recover(struct pool *pool)
{
    show_logs(pool);
    if (!fleet_clear(&pool->fleet)) return NULL;
    service_kill(&pool->fleet.postgres);
    service_start(&pool->fleet.postgres, NULL);
    return pool->fleet.postgres.url;
}

bool pool_close(struct pool *pool)
{
    if (!pool) return true;
    show_logs(pool);
    bool clean = fleet_close(&pool->fleet);
    free(pool);
    return clean;
}
