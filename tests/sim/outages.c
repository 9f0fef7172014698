#include "tests/sim/outages.h"

#include "tests/sim/client.h"
#include "tests/sim/servers.h"
#include "tests/sim/store.h"

enum {
    STOP_MS_MAX = 120 * SECOND_MS,
    JUMP_MS_MAX = 40 * MINUTE_MS,
    DOWN_MS_MAX = 12 * SECOND_MS,
    AWAY_MS_MAX = 8 * SECOND_MS,
    BUS_DELAY_MS_MAX = 2 * SECOND_MS,
    /* After a loss, a band's lines may be withheld until its roster has been read again. */
    BUS_RECOVERY_MS = 10 * SECOND_MS,
};

/* When each ends. */
struct outages {
    struct absence {
        uint64_t down_ms, paused_ms, cut_ms, slow_ms;
        uint64_t ambush_ms; /* Until then, its next durable and unanswered commit brings a crash. */
        uint32_t delay_ms_max; /* Of what it sends, while slow. */
    } of[SIM_SERVERS_MAX];
    uint64_t store_ms, bus_ms;
};

static struct outages ends;
static uint64_t stop_began_ms[SIM_SERVERS_MAX];
static int64_t lossy_wall_ms, slow_wall_ms; /* Until when the bus may be so. */

bool bus_whole_since(int64_t wall_ms)
{
    return wall_ms > lossy_wall_ms;
}

bool bus_sound_since(int64_t wall_ms)
{
    return wall_ms > lossy_wall_ms && wall_ms > slow_wall_ms;
}

static void start_again(struct rig *server)
{
    if (one_in(3)) {
        uint32_t shards = 1 + draw(SIM_SHARDS_MAX);
        if (shards != server->shard_count) TALLY(reshards);
        server->shard_count = shards;
    }
    if (server->role == ROLE_LOGIN) TALLY(login_restarts);
    server_start(server);
}

/* While a server that is alone is down, nothing happens but that time passes. */
static void plan_start(struct rig *server)
{
    ends.of[server->number] = (struct absence){0};
    if (sim.cluster) {
        if (sim_in_play()) ends.of[server->number].down_ms = draw_end_ms(DOWN_MS_MAX);
        return;
    }
    rig_skip(server, draw_scale(JUMP_MS_MAX));
    start_again(server);
}

void outage_crash_of(struct rig *server)
{
    TALLY(crashes);
    server_end(server);
    plan_start(server);
}

static void stop_fenced(struct rig *server)
{
    TALLY(fenced_stops);
    server_end(server);
    plan_start(server);
}

void outages_open(void)
{
    if (sim.cluster) sim.cluster->fenced = stop_fenced;
}

void outage_crash(void)
{
    struct rig *server = servers_draw();
    if (server) outage_crash_of(server);
}

void outage_ambush(void)
{
    const struct rig *server = servers_draw();
    if (server) ends.of[server->number].ambush_ms = sim_now_ms() + 2 * SECOND_MS;
}

bool outage_leave(struct rig *server, bool drains)
{
    if (server->leaving) return false;
    TRACE("server %u is told to leave", server->number);
    stop_began_ms[server->number] = sim_now_ms();
    if (drains) TALLY(drains);
    (drains ? rig_begin_drain : rig_begin_stop)(server);
    return true;
}

void outage_stop(void)
{
    struct rig *server = servers_draw();
    if (server) outage_leave(server, false);
}

void outage_drain(void)
{
    struct rig *server = servers_draw();
    if (server) outage_leave(server, true);
}

/* Most clients leave first. To the others it is as if the machines had been paused. */
void outage_jump(void)
{
    for (uint64_t i = 0; i < sim.options->clients; i++)
        if (!one_in(4)) client_leave(&clients[i], SECOND_MS);
    for (uint64_t until_ms = draw_end_ms(SECOND_MS); sim_now_ms() < until_ms;) sim_step();
    bool lossy = !bus_whole_since(sim_wall_ms()), slow = !bus_sound_since(sim_wall_ms());
    rig_skip(sim.rig, JUMP_MS_MAX / (1 + draw(4)));
    if (lossy) lossy_wall_ms = sim_wall_ms() + BUS_RECOVERY_MS;
    if (slow) slow_wall_ms = sim_wall_ms() + BUS_RECOVERY_MS;
    TALLY(idle_jumps);
}

/* About half of them outlast the lease. */
void outage_pause(void)
{
    const struct rig *server = servers_draw();
    if (!server) return;
    TRACE("server %u is paused", server->number);
    ends.of[server->number].paused_ms = sim_now_ms() + draw(2 * (size_t)sim.cluster->lease_ms);
    TALLY(pauses);
}

void outage_store(void)
{
    ends.store_ms = draw_end_ms(AWAY_MS_MAX);
    TALLY(store_outages);
}

void outage_bus_cut(void)
{
    struct absence *absence = &ends.of[draw(sim.server_count)];
    absence->cut_ms = draw_end_ms(AWAY_MS_MAX);
    TALLY(bus_cuts);
}

void outage_bus_down(void)
{
    ends.bus_ms = draw_end_ms(AWAY_MS_MAX);
    TALLY(bus_downs);
}

void outage_bus_slow(void)
{
    struct absence *absence = &ends.of[draw(sim.server_count)];
    absence->slow_ms = draw_end_ms(AWAY_MS_MAX);
    absence->delay_ms_max = draw_scale(BUS_DELAY_MS_MAX);
    TALLY(bus_delays);
}

static void follow_server(struct rig *server)
{
    const struct absence *absence = &ends.of[server->number];
    if (!server->shards) {
        CHECK(sim.cluster);
        if (sim_now_ms() >= absence->down_ms && !sim.cluster->store_down) start_again(server);
        return;
    }
    server->paused = sim_now_ms() < absence->paused_ms;
    bool ambushed = sim_now_ms() < absence->ambush_ms;
    for (uint32_t i = 0; i < server->shard_count; i++) server->shards[i].answers_held |= ambushed;
    if (ambushed && store_owes_answer(server)) {
        TRACE("fault: a crash between a commit and its answer");
        outage_crash_of(server);
    } else if (server->leaving && post_quiet(server->post)) {
        TALLY(restarts);
        server_end_stopped(server);
        plan_start(server);
    } else {
        REQUIRE(!server->leaving || sim_now_ms() < stop_began_ms[server->number] + STOP_MS_MAX,
                "a clean stop never ends");
    }
}

/* A paused server reads nothing from the bus, and then all at once. */
static void follow_link(const struct rig *server)
{
    const struct absence *absence = &ends.of[server->number];
    bool cut = sim_now_ms() < MAX(absence->cut_ms, ends.bus_ms);
    bool slow = sim_now_ms() < absence->slow_ms;
    if (cut) lossy_wall_ms = sim_wall_ms() + BUS_RECOVERY_MS;
    if (slow || server->paused) slow_wall_ms = sim_wall_ms() + BUS_DELAY_MS_MAX + HUB_HOLD_MS;
    if (!server->shards) return;
    switchboard_cut(server->link, sim_now_ms() < absence->cut_ms);
    switchboard_delay(server->link, 0, slow ? absence->delay_ms_max : 0);
}

void outages_step(void)
{
    if (sim.cluster) sim.cluster->store_down = sim_now_ms() < ends.store_ms;
    SERVER_EACH (server) follow_server(server);
    if (!sim.cluster) return;
    switchboard_set_down(sim.cluster->board, sim_now_ms() < ends.bus_ms);
    SERVER_EACH (server) follow_link(server);
}

static bool are_over(void)
{
    SERVER_EACH (server)
        if (!sim_is_live(server) || server->leaving) return false;
    return !sim.cluster || sim.cluster->leases.count == sim.server_count;
}

void outages_end(void)
{
    ends = (struct outages){0};
    outages_step();
    /* Or the lease of one that has just woken could yet run out. */
    if (sim.cluster) cluster_beat(sim.cluster);
    while (!are_over()) {
        sim_step();
        outages_step();
    }
}
