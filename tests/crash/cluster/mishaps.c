#include "tests/crash/cluster/mishaps.h"

#include <signal.h>

#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "tests/crash/cluster/cluster.h"
#include "tests/crash/faults.h"

enum { VICTIM_BOTS_MIN = 3, LOOK_EVERY_US = 20 * MS };

/* NULL is the whole pool. */
static bool is_busy(struct cluster *cluster, const struct node *node)
{
    struct presence presence = troupe_presence(cluster->troupe, node ? node->address : NULL);
    cluster->in_flight = presence.moves_in_flight;
    return presence.laden >= VICTIM_BOTS_MIN && presence.moves_in_flight > 0;
}

/* After either of these two, the blow must follow at once. */
static bool aim_at_pool(struct cluster *cluster)
{
    CLUSTER_AWAIT(cluster, is_busy(cluster, NULL), "moves were in flight");
    return true;
}

static bool aim_at_game(struct cluster *cluster)
{
    struct node *node;
    CLUSTER_AWAIT(
        cluster,
        is_busy(cluster, node = cluster->games[random_below(&cluster->random, CLUSTER_GAMES)]),
        "moves were in flight on one server");
    cluster->victim = node;
    return true;
}

/* In every other round it is back before its lease has run out. */
static bool kill_game(struct cluster *cluster, uint32_t turn)
{
    if (!aim_at_game(cluster)) return false;
    node_signal(cluster->victim, SIGKILL);
    return cluster_expect_end(cluster, -SIGKILL) &&
           (turn % 2 || cluster_play(cluster, ROUND_MOVES_MIN)) && cluster_revive(cluster);
}

static bool await_revocation(struct cluster *cluster)
{
    for (uint64_t began_us = wr_now_us();;) {
        uint32_t leases;
        if (!witness_count_leases(&cluster->witness, cluster->victim->name, &leases)) return false;
        if (leases == 0) return true;
        if (!cluster_pump(cluster, began_us, "its lease was revoked") ||
            !cluster_linger(cluster, LOOK_EVERY_US))
            return false;
    }
}

/* Its first renewal would usually stop it before it tried a commit. So renewals are held up, for
 * too short a time to cost another server its lease. */
static bool wake_unwarned(struct cluster *cluster)
{
    if (!witness_hold_leases(&cluster->witness)) return false;
    node_signal(cluster->victim, SIGCONT);
    uint64_t until_us = wr_now_us() + cluster->lease_us / 4;
    CLUSTER_AWAIT(cluster, !node_poll(cluster->victim) || wr_now_us() >= until_us, "it had woken");
    witness_hang_up(&cluster->witness);
    return true;
}

/* It wakes with requests to read, for accounts and maps that others have since written. */
static bool pause_game(struct cluster *cluster, uint32_t turn)
{
    struct troupe *troupe = cluster->troupe;
    if (!aim_at_game(cluster)) return false;
    struct node *node = cluster->victim;
    node_signal(node, SIGSTOP);
    troupe_strand(troupe, node->address);
    if (!await_revocation(cluster)) return false;
    troupe_tempt(troupe);
    if (!cluster_play(cluster, ROUND_MOVES_MIN)) return false;

    if (turn % 2 == 0 && !wake_unwarned(cluster)) return false;
    node_signal(node, SIGCONT);
    if (!cluster_expect_end(cluster, EXIT_FAILURE)) return false;
    troupe->paused = NULL;
    if (!cluster_was_fenced(cluster, node))
        return FAIL("%s stopped without saying why", node->name);
    return cluster_revive(cluster);
}

static bool drain_game(struct cluster *cluster, uint32_t turn)
{
    (void)turn;
    if (!aim_at_game(cluster)) return false;
    uint64_t before = cluster->troupe->cut_off;
    node_signal(cluster->victim, SIGTERM);
    if (!cluster_expect_end(cluster, EXIT_SUCCESS)) return false;
    cluster->drain_cut_offs += (uint32_t)(cluster->troupe->cut_off - before);
    return cluster_play(cluster, ROUND_MOVES_MIN) && cluster_revive(cluster);
}

static bool restart_login(struct cluster *cluster, uint32_t turn)
{
    if (!aim_at_pool(cluster)) return false;
    cluster->victim = cluster->login;
    node_signal(cluster->login, turn % 2 ? SIGTERM : SIGKILL);
    return cluster_expect_end(cluster, turn % 2 ? EXIT_SUCCESS : -SIGKILL) &&
           cluster_play(cluster, ROUND_MOVES_MIN) && cluster_revive(cluster);
}

/* In every other round it is away for longer than a lease. */
static bool interrupt_postgres(struct cluster *cluster, uint32_t turn,
                               void (*end)(struct service *service))
{
    witness_hang_up(&cluster->witness);
    if (!aim_at_pool(cluster)) return false;
    end(&cluster->fleet.postgres);
    bool lingered = cluster_linger(cluster, turn % 2 ? cluster->lease_us * 3 / 2 : 0);
    service_start(&cluster->fleet.postgres, NULL);
    return lingered;
}

static bool restart_postgres(struct cluster *cluster, uint32_t turn)
{
    return interrupt_postgres(cluster, turn, service_stop);
}

static bool crash_postgres(struct cluster *cluster, uint32_t turn)
{
    return interrupt_postgres(cluster, turn, service_kill);
}

/* By a report that it has made since it had given `reports`. Until then, it is asked for one. */
static bool is_linked(const struct node *node, uint32_t reports)
{
    int linked = false;
    if (node->reports != reports) json_unpack(node->report, "{s{sb}}", "bus", "linked", &linked);
    if (!linked && node->listening) node_signal(node, SIGUSR1);
    return linked;
}

static bool await_link(struct cluster *cluster, const struct node *node)
{
    uint32_t reports = node->reports;
    for (uint64_t began_us = wr_now_us(); !is_linked(node, reports);)
        if (!cluster_pump(cluster, began_us, "every server had found NATS again") ||
            !cluster_linger(cluster, LOOK_EVERY_US))
            return false;
    return true;
}

/* Play must go on without it, for longer than a server may be silent. */
static bool restart_nats(struct cluster *cluster, uint32_t turn)
{
    if (!aim_at_pool(cluster)) return false;
    (turn % 2 ? service_stop : service_kill)(&cluster->fleet.nats);
    bool played =
        cluster_linger(cluster, cluster->lease_us / 2) && cluster_play(cluster, ROUND_MOVES_MIN);
    service_start(&cluster->fleet.nats, NULL);
    for (uint32_t i = 0; played && i < cluster->fleet.count; i++)
        played = await_link(cluster, &cluster->fleet.nodes[i]);
    return played;
}

const struct mishap mishaps[] = {
    {"kill_game", "kill -9 of a game server", kill_game},
    {"pause_game", "A game server is paused past its lease, and woken", pause_game},
    {"crash_postgres", "PostgreSQL crashes, and recovers from its log", crash_postgres},
    {"drain_game", "SIGTERM to a game server, which hands its players on", drain_game},
    {"restart_nats", "NATS is away for a while", restart_nats},
    {"restart_postgres", "PostgreSQL is stopped, and started", restart_postgres},
    {"restart_login", "The login server is killed or stopped, and started", restart_login},
};

const size_t mishap_count = COUNT_OF(mishaps);

_Static_assert(COUNT_OF(mishaps) <= FAULTS, "options and summaries have room for that many");
