#include "tests/crash/cluster/cluster.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "tests/crash/bots/world.h"

enum { BEATS_PER_LEASE = 8 };

static void idle(void *context)
{
    troupe_pump(context);
}

/* Silence is noticed well within a lease, so that players are sent elsewhere while it lasts. */
static void choose_arguments(struct cluster *cluster, uint32_t cores)
{
    double lease_s = (double)cluster->lease_us / SECOND;
    char(*flags)[CLUSTER_FLAG_BYTES] = cluster->flags;
    snprintf(flags[0], sizeof *flags, "--cores=%u", cores);
    snprintf(flags[1], sizeof *flags, "--set=pool.lease_seconds=%g", lease_s);
    snprintf(flags[2], sizeof *flags, "--set=pool.query_timeout_seconds=%g", MAX(lease_s / 4, 0.5));
    snprintf(flags[3], sizeof *flags, "--set=pool.beat_seconds=%g", lease_s / BEATS_PER_LEASE);
    const char *const arguments[CLUSTER_ARGUMENTS_MAX] = {
        "--world",
        cluster->world,
        flags[0],
        flags[1],
        flags[2],
        flags[3],
        "--set=server.shutdown_seconds=100",
        "--set=accounts.guests=on",
        "--set=accounts.address_failures_per_minute=1000000",
        "--set=limits.connections_per_address=0",
        "--set=limits.messages_per_second=1000000",
        "--set=limits.overload_percent=0",
    };
    memcpy(cluster->arguments, arguments, sizeof arguments);
}

bool cluster_open(struct cluster *cluster, const char *folder, uint32_t cores)
{
    static const char *const names[CLUSTER_GAMES] = {"game-a", "game-b", "game-c"};
    struct fleet *fleet = &cluster->fleet;
    snprintf(cluster->world, sizeof cluster->world, "%s/world", folder);
    choose_arguments(cluster, cores);
    *fleet =
        (struct fleet){.arguments = cluster->arguments, .idle = idle, .context = cluster->troupe};
    fleet_open(fleet);
    cluster->witness.url = fleet->postgres.url;

    cluster->login = fleet_add(fleet, ROLE_LOGIN, "login");
    bool opened = world_write(cluster->world, true) && node_start(cluster->login, NULL) &&
                  witness_install(&cluster->witness);
    for (size_t i = 0; opened && i < CLUSTER_GAMES; i++) {
        cluster->games[i] = fleet_add(fleet, ROLE_GAME, names[i]);
        opened = node_start(cluster->games[i], NULL);
    }
    return opened;
}

static void keep_log(struct node *node, const char *folder)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.log", folder, node->name);
    FILE *file = fopen(path, "we");
    bool kept = file && fputs(node_log(node), file) != EOF;
    if ((file && fclose(file) != 0) || !kept) say("cannot write %s", path);
}

bool cluster_close(struct cluster *cluster, const char *folder)
{
    struct fleet *fleet = &cluster->fleet;
    for (uint32_t i = 0; folder && i < fleet->count; i++) keep_log(&fleet->nodes[i], folder);
    witness_hang_up(&cluster->witness);
    fleet->idle = NULL;
    return fleet_close(fleet);
}

static const char *latest_log(struct cluster *cluster, struct node *node)
{
    return node_log(node) + cluster->log_starts[node - cluster->fleet.nodes];
}

bool cluster_was_fenced(struct cluster *cluster, struct node *node)
{
    return strstr(latest_log(cluster, node), "lease has been revoked") != NULL;
}

static bool relaunch(struct cluster *cluster, struct node *node)
{
    cluster->log_starts[node - cluster->fleet.nodes] = strlen(node_log(node));
    return node_launch(node, NULL);
}

static bool blame(struct cluster *cluster, struct node *node, int status)
{
    fprintf(stderr, "%s last logged:\n%s", node->name, latest_log(cluster, node));
    return status < 0 ? FAIL("%s died: %s", node->name, strsignal(-status))
                      : FAIL("%s exited with %d", node->name, status);
}

/* A busy machine may starve any server past a short lease, which is one more fault to survive. */
static bool replace(struct cluster *cluster, struct node *node)
{
    int status = node_reap(node);
    if (status != EXIT_FAILURE || !cluster_was_fenced(cluster, node))
        return blame(cluster, node, status);
    say("%s has lost its lease unasked, and is started again", node->name);
    cluster->lapses++;
    return relaunch(cluster, node);
}

bool cluster_pump(struct cluster *cluster, uint64_t began_us, const char *what)
{
    struct fleet *fleet = &cluster->fleet;
    for (struct node *node = fleet->nodes; node < fleet->nodes + fleet->count; node++)
        if (!node_poll(node) && node != cluster->victim && !replace(cluster, node)) return false;
    const struct troupe *troupe = cluster->troupe;
    return troupe_wait(cluster->troupe, began_us, what) &&
           (troupe->doomed_confirmed == 0 ||
            FAIL("a server confirmed a move that was asked of it after its lease had ended"));
}

bool cluster_linger(struct cluster *cluster, uint64_t for_us)
{
    uint64_t until_us = wr_now_us() + for_us;
    CLUSTER_AWAIT(cluster, wr_now_us() >= until_us, "a pause was over");
    return true;
}

bool cluster_play(struct cluster *cluster, uint32_t moves)
{
    struct troupe *troupe = cluster->troupe;
    troupe->mode = TROUPE_PLAYING;
    CLUSTER_AWAIT(cluster, troupe_is_back(troupe), "every bot was in the world");
    uint64_t goal = troupe->ledger.confirmed + moves;
    CLUSTER_AWAIT(cluster, troupe->ledger.confirmed >= goal, "moves were confirmed");
    return true;
}

bool cluster_expect_end(struct cluster *cluster, int status)
{
    struct node *node = cluster->victim;
    CLUSTER_AWAIT(cluster,
                  !node_poll(node) && troupe_presence(cluster->troupe, node->address).bots == 0,
                  "the server had ended");
    int actual = node_reap(node);
    bool lapsed = actual != status && actual == EXIT_FAILURE && cluster_was_fenced(cluster, node);
    cluster->lapses += lapsed;
    return actual == status || lapsed || blame(cluster, node, actual);
}

bool cluster_revive(struct cluster *cluster)
{
    struct node *node = cluster->victim;
    cluster->victim = NULL;
    if (!relaunch(cluster, node)) return false;
    CLUSTER_AWAIT(cluster, node->listening, "the server listened again");
    return true;
}

/* A map goes back to its heir only while it is empty. Given no time for that, a server that has
 * come back would stay idle. */
bool cluster_survey(struct cluster *cluster)
{
    struct troupe *troupe = cluster->troupe;
    if (!cluster_linger(cluster, 2 * cluster->lease_us / BEATS_PER_LEASE)) return false;
    CLUSTER_AWAIT(cluster, cluster->login->listening, "the login server listened");
    troupe->login = cluster->login->address;
    if (!troupe_connect(troupe, troupe->login)) return false;
    CLUSTER_AWAIT(cluster, troupe_surveyed(troupe), "the bots had seen the ledger's items");
    ledger_audit(&troupe->ledger, &troupe->seen, "clients see");
    return troupe_balanced(troupe);
}

/* Each has logged in since it was last cut off, so no earlier session of it can still commit. */
bool cluster_log_out(struct cluster *cluster)
{
    cluster->troupe->mode = TROUPE_LEAVING;
    CLUSTER_AWAIT(cluster, troupe_has_left(cluster->troupe), "the bots had logged out");
    return true;
}

bool cluster_audit_rows(struct cluster *cluster)
{
    struct troupe *troupe = cluster->troupe;
    census found = {0};
    bool read = witness_read_rows(&cluster->witness, &found);
    if (read) ledger_audit(&troupe->ledger, &found, "the store has");
    free(found.items);
    return read && troupe_balanced(troupe);
}
