#include "tests/sim/faults.h"

#include "net/conn.h"
#include "tests/sim/ambushes.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"
#include "tests/sim/cuts.h"
#include "tests/sim/mail.h"
#include "tests/sim/operator.h"
#include "tests/sim/outages.h"
#include "tests/sim/servers.h"
#include "tests/sim/store.h"

enum { TURN_MS = 50, SLOW_WAKE_MS = 85 };

/* When each spell of trouble ends. */
struct spells {
    struct shard_spells {
        uint64_t frozen_ms, held_ms, slow_ms;
    } shards[SIM_SERVERS_MAX][SIM_SHARDS_MAX];
    uint64_t hasher_ms, reads_ms, commits_ms, disk_ms;
};

static struct spells ends;

static void reload(void)
{
    struct rig *server = servers_draw();
    if (!server) return;
    rig_turn_to(server);
    for (uint32_t i = 0; i < server->shard_count; i++) {
        REQUIRE(shard_reload(server->shards[i].shard, &sim.world->scripts),
                "the scripts did not load again");
        server->network.endpoints[i].woken = true;
    }
    TALLY(reloads);
}

static struct shard_spells *draw_shard(void)
{
    const struct rig *server = sim.servers[draw(sim.server_count)];
    return &ends.shards[server->number][draw(server->shard_count)];
}

static void stall_shard(void)
{
    struct shard_spells *shard = draw_shard();
    shard->frozen_ms = draw_end_ms(4 * SECOND_MS);
    TALLY(shard_stalls);
}

static void overload_shard(void)
{
    struct shard_spells *shard = draw_shard();
    shard->slow_ms = sim_now_ms() + SECOND_MS + draw(3 * SECOND_MS);
}

static void hold_answers(void)
{
    struct shard_spells *shard = draw_shard();
    shard->held_ms = draw_end_ms(2 * SECOND_MS);
    TALLY(answers_held);
}

static void stall_hasher(void)
{
    ends.hasher_ms = draw_end_ms(4 * SECOND_MS);
    TALLY(hasher_stalls);
}

static void slow_store(void)
{
    store_weather.read_ms_max = draw_scale(600);
    store_weather.commit_ms_max = draw_scale(one_in(8) ? 2000 : 300);
}

static void fail_reads(void)
{
    ends.reads_ms = draw_end_ms(3 * SECOND_MS);
    store_weather.read_fails_one_in = draw_scale(8);
}

static void fail_commits(void)
{
    ends.commits_ms = draw_end_ms(3 * SECOND_MS);
    store_weather.commit_fails_one_in = draw_scale(8);
}

static void fill_disk(void)
{
    ends.disk_ms = draw_end_ms(3 * SECOND_MS);
}

static void slow_mail(void)
{
    mail_weather.delay_ms_max = one_in(3) ? 0 : draw_scale(one_in(8) ? 2000 : 200);
    mail_weather.delay_one_in = draw_scale(8);
}

/* Has `change` change the way between about one in `chance` of the ordered pairs of shards. */
static void change_legs(uint32_t chance, void (*change)(struct leg *leg))
{
    SERVER_EACH (server)
        for (uint32_t from = 0; from < SIM_SHARDS_MAX; from++)
            for (uint32_t to = 0; to < SIM_SHARDS_MAX; to++)
                if (one_in(chance)) change(&mail_weather.legs[server->number][from][to]);
}

static void mend_leg(struct leg *leg)
{
    leg->delay_ms = 0;
}

static void slow_leg(struct leg *leg)
{
    leg->delay_ms = draw_scale(600);
}

/* Most last long enough to shut a border. */
static void shut_leg(struct leg *leg)
{
    leg->shut_ms = sim_now_ms() + draw(3 * SECOND_MS);
}

static void slow_neighbours(void)
{
    change_legs(1, mend_leg);
    if (one_in(2)) return;
    change_legs(2, slow_leg);
    TALLY(neighbours_slowed);
}

static void stall_neighbours(void)
{
    change_legs(5, shut_leg);
    TALLY(neighbours_stalled);
}

static void roughen_network(void)
{
    struct rig *server = sim.servers[draw(sim.server_count)];
    server->network.rough = !one_in(4);
}

static void stall_client(void)
{
    struct client *client = &clients[draw(sim.options->clients)];
    client_stall(client, draw_end_ms(8 * SECOND_MS));
}

static void lose_client(void)
{
    struct client *client = &clients[draw(sim.options->clients)];
    client_vanish(client);
}

static void flood(void)
{
    const struct client *client = &clients[draw(sim.options->clients)];
    for (uint32_t i = draw_scale(2 * sim.rig->net.message_burst); i > 0; i--)
        wr_ping(client->sdk, 0);
}

static void log_in_twice(void)
{
    struct client *client = &clients[draw(sim.options->clients)];
    client_intrude(client, &clients[draw(sim.options->clients)]);
}

static void steal_token(void)
{
    struct client *client = &clients[draw(sim.options->clients)];
    client_steal_token(client, &clients[draw(sim.options->clients)]);
}

struct fault {
    const char *name;
    void (*strike)(void);
    uint32_t every_ms; /* On average, at the most. A seed makes it up to four times rarer. */
    uint32_t one_in;   /* Turns, in this run. 0 is never. */
};

static struct fault faults[] = {
    {"the network changes", roughen_network, 1000, 0},
    {"the mail changes pace", slow_mail, 1000, 0},
    {"the store changes pace", slow_store, 500, 0},
    {"reads fail", fail_reads, 2000, 0},
    {"commits fail", fail_commits, 1000, 0},
    {"the disk is full", fill_disk, 4000, 0},
    {"answers are held", hold_answers, 1000, 0},
    {"a shard stalls", stall_shard, 1000, 0},
    {"a shard is overloaded", overload_shard, 6000, 0},
    {"the hasher stalls", stall_hasher, 3000, 0},
    {"a client stalls", stall_client, 300, 0},
    {"a client vanishes", lose_client, 500, 0},
    {"a client floods", flood, 2000, 0},
    {"a client logs in as another", log_in_twice, 700, 0},
    {"the scripts are reloaded", reload, 8000, 0},
    {"the system speaks", operator_announce, 1000, 0},
    {"an operator acts", operator_strike, 300, 0},
    {"a crash", outage_crash, 20000, 0},
    {"a crash waits for a commit", outage_ambush, 20000, 0},
    {"a clean stop", outage_stop, 25000, 0},
    {"the clock jumps", outage_jump, 20000, 0},
};

static struct fault pool_faults[] = {
    {"a client shows another's token", steal_token, 700, 0},
    {"a server drains", outage_drain, 8000, 0},
    {"a server is paused", outage_pause, 10000, 0},
    {"the store is away", outage_store, 10000, 0},
    {"a server is cut from the bus", outage_bus_cut, 15000, 0},
    {"the bus is down", outage_bus_down, 20000, 0},
    {"the bus is slow", outage_bus_slow, 3000, 0},
};

static struct fault zone_faults[] = {
    {"neighbours change pace", slow_neighbours, 1500, 0},
    {"neighbours stall", stall_neighbours, 1500, 0},
    {"a server is ambushed", ambush_server, 5000, 0},
    {"a client is ambushed", ambush_client, 500, 0},
};

static bool delays_mail(const struct fault *fault)
{
    return fault->strike == slow_mail || fault->strike == stall_shard ||
           fault->strike == overload_shard || fault->strike == slow_neighbours ||
           fault->strike == stall_neighbours;
}

static void choose(struct fault *table, size_t count, bool prompt)
{
    for (struct fault *fault = table; fault < table + count; fault++)
        if (!one_in(3) && !(prompt && delays_mail(fault)))
            fault->one_in = fault->every_ms / TURN_MS * (1 + draw(4));
}

void faults_choose(void)
{
    /* Zones promise most while their mail is on time, so in some runs it is. */
    bool prompt = cuts_are_possible() && one_in(4);
    choose(faults, COUNT_OF(faults), prompt);
    if (sim.cluster) choose(pool_faults, COUNT_OF(pool_faults), prompt);
    if (cuts_are_possible()) choose(zone_faults, COUNT_OF(zone_faults), prompt);
    outages_open();
}

static void apply_spells(void)
{
    uint64_t now_ms = sim_now_ms();
    SERVER_EACH (server) {
        for (uint32_t i = 0; i < server->network.shards; i++) {
            const struct shard_spells *spells = &ends.shards[server->number][i];
            bool behind = now_ms < spells->slow_ms && now_ms % SLOW_WAKE_MS != 0;
            server->shards[i].frozen = behind || now_ms < spells->frozen_ms;
            server->shards[i].answers_held = now_ms < spells->held_ms;
        }
        server->hasher_stalled = now_ms < ends.hasher_ms;
    }
    store_weather.disk_full = now_ms < ends.disk_ms;
    if (now_ms >= ends.reads_ms) store_weather.read_fails_one_in = 0;
    if (now_ms >= ends.commits_ms) store_weather.commit_fails_one_in = 0;
}

static void strike_some(const struct fault *table, size_t count)
{
    for (const struct fault *fault = table; fault < table + count; fault++) {
        if (!fault->one_in || !one_in(fault->one_in)) continue;
        TRACE("fault: %s", fault->name);
        fault->strike();
    }
}

void faults_step(void)
{
    if (sim_now_ms() % TURN_MS == 0) {
        strike_some(faults, COUNT_OF(faults));
        strike_some(pool_faults, COUNT_OF(pool_faults));
        strike_some(zone_faults, COUNT_OF(zone_faults));
    }
    ambushes_step();
    apply_spells();
    outages_step();
}

void faults_end(void)
{
    TRACE("the faults stop");
    ends = (struct spells){0};
    store_weather = (struct store_weather){0};
    mail_weather = (struct mail_weather){0};
    SERVER_EACH (server) server->network.rough = false;
    apply_spells();
    outages_end();
}
