#include "tests/sim/faults.h"

#include "tests/sim/client.h"
#include "tests/sim/mail.h"
#include "tests/sim/rest.h"
#include "tests/sim/store.h"

enum {
    TURN_MS = 50,
    SLOW_WAKE_MS = 85,
    STOP_MS_MAX = 120 * SECOND_MS,
    JUMP_MS_MAX = 40 * MINUTE_MS
};

/* When each spell of trouble ends. */
struct spells {
    uint64_t frozen_ms[SIM_SHARDS_MAX], held_ms[SIM_SHARDS_MAX], slow_ms[SIM_SHARDS_MAX];
    uint64_t hasher_ms, reads_ms, commits_ms, disk_ms;
    uint64_t ambush_ms; /* Until then, the next durable and unanswered commit brings a crash. */
};

static struct spells ends;
static uint64_t stop_began_ms; /* 0 unless a clean stop is under way. */

static uint64_t after(uint32_t ms_max)
{
    return sim_now_ms() + draw_scale(ms_max / SLICE_MS) * SLICE_MS;
}

static void restart(void)
{
    struct rig *rig = sim.rig;
    sim_end_server();
    stop_began_ms = 0;
    if (one_in(3)) {
        uint32_t shards = 1 + draw(SIM_SHARDS_MAX);
        if (shards != rig->shard_count) TALLY(reshards);
        rig->shard_count = shards;
    }
    rig_skip(rig, draw_scale(JUMP_MS_MAX));
    sim_start_server();
}

static void crash(void)
{
    TALLY(crashes);
    ends.ambush_ms = 0;
    restart();
}

static void lay_ambush(void)
{
    ends.ambush_ms = sim_now_ms() + 2 * SECOND_MS;
}

static void stop_cleanly(void)
{
    if (stop_began_ms) return;
    stop_began_ms = sim_now_ms() + 1;
    rig_begin_stop(sim.rig);
}

static void follow_stop(void)
{
    if (!stop_began_ms) return;
    REQUIRE(sim_now_ms() < stop_began_ms + STOP_MS_MAX, "a clean stop never ends");
    if (!post_quiet(sim.rig->post)) return;
    rest_check_stopped();
    TALLY(restarts);
    restart();
}

static void reload(void)
{
    for (uint32_t i = 0; i < sim.rig->shard_count; i++) {
        REQUIRE(shard_reload(sim.rig->shards[i].shard, &sim.world->scripts),
                "the scripts did not load again");
        sim.rig->network.endpoints[i].woken = true;
    }
    TALLY(reloads);
}

/* Most clients leave first. To the others it is as if the machine had been paused. */
static void jump(void)
{
    for (uint64_t i = 0; i < sim.options->clients; i++)
        if (!one_in(4)) client_leave(&clients[i], SECOND_MS);
    for (uint64_t until_ms = after(SECOND_MS); sim_now_ms() < until_ms;) sim_step();
    rig_skip(sim.rig, JUMP_MS_MAX / (1 + draw(4)));
    TALLY(idle_jumps);
}

static void stall_shard(void)
{
    uint32_t shard = draw(sim.rig->shard_count);
    ends.frozen_ms[shard] = after(4 * SECOND_MS);
    TALLY(shard_stalls);
}

static void overload_shard(void)
{
    uint32_t shard = draw(sim.rig->shard_count);
    ends.slow_ms[shard] = sim_now_ms() + SECOND_MS + draw(3 * SECOND_MS);
}

static void hold_answers(void)
{
    uint32_t shard = draw(sim.rig->shard_count);
    ends.held_ms[shard] = after(2 * SECOND_MS);
    TALLY(answers_held);
}

static void stall_hasher(void)
{
    ends.hasher_ms = after(4 * SECOND_MS);
    TALLY(hasher_stalls);
}

static void slow_store(void)
{
    store_weather.read_ms_max = draw_scale(600);
    store_weather.commit_ms_max = draw_scale(one_in(8) ? 2000 : 300);
}

static void fail_reads(void)
{
    ends.reads_ms = after(3 * SECOND_MS);
    store_weather.read_fails_one_in = draw_scale(8);
}

static void fail_commits(void)
{
    ends.commits_ms = after(3 * SECOND_MS);
    store_weather.commit_fails_one_in = draw_scale(8);
}

static void fill_disk(void)
{
    ends.disk_ms = after(3 * SECOND_MS);
}

static void slow_mail(void)
{
    mail_weather.delay_ms_max = draw_scale(one_in(8) ? 2000 : 200);
    mail_weather.delay_one_in = draw_scale(8);
}

static void roughen_network(void)
{
    sim.rig->network.rough = !one_in(4);
}

static void stall_client(void)
{
    struct client *client = &clients[draw(sim.options->clients)];
    client_stall(client, after(8 * SECOND_MS));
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

static struct fault {
    const char *name;
    void (*strike)(void);
    uint32_t every_ms; /* On average, at the most. A seed makes it up to four times rarer. */
    uint32_t one_in;   /* Turns, in this run. 0 is never. */
} faults[] = {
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
    {"a crash", crash, 20000, 0},
    {"a crash waits for a commit", lay_ambush, 20000, 0},
    {"a clean stop", stop_cleanly, 25000, 0},
    {"the clock jumps", jump, 20000, 0},
};

void faults_choose(void)
{
    for (struct fault *fault = faults; fault < faults + COUNT_OF(faults); fault++)
        if (!one_in(3)) fault->one_in = fault->every_ms / TURN_MS * (1 + draw(4));
}

static void apply_spells(void)
{
    struct rig *rig = sim.rig;
    uint64_t now_ms = sim_now_ms();
    for (uint32_t i = 0; i < rig->shard_count; i++) {
        bool behind = now_ms < ends.slow_ms[i] && now_ms % SLOW_WAKE_MS != 0;
        rig->shards[i].frozen = behind || now_ms < ends.frozen_ms[i];
        rig->shards[i].answers_held = now_ms < ends.held_ms[i] || now_ms < ends.ambush_ms;
    }
    rig->hasher_stalled = now_ms < ends.hasher_ms;
    store_weather.disk_full = now_ms < ends.disk_ms;
    if (now_ms >= ends.reads_ms) store_weather.read_fails_one_in = 0;
    if (now_ms >= ends.commits_ms) store_weather.commit_fails_one_in = 0;
}

void faults_step(void)
{
    follow_stop();
    if (sim_now_ms() < ends.ambush_ms && store_owes_answer()) {
        TRACE("fault: a crash between a commit and its answer");
        crash();
    }
    for (size_t i = 0; sim_now_ms() % TURN_MS == 0 && i < COUNT_OF(faults); i++) {
        if (!faults[i].one_in || !one_in(faults[i].one_in)) continue;
        TRACE("fault: %s", faults[i].name);
        faults[i].strike();
    }
    apply_spells();
}

void faults_end(void)
{
    TRACE("the faults stop");
    ends = (struct spells){0};
    store_weather = (struct store_weather){0};
    mail_weather = (struct mail_weather){0};
    sim.rig->network.rough = false;
    apply_spells();
    while (stop_began_ms) {
        sim_step();
        follow_stop();
    }
}
