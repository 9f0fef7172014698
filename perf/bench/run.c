#include "perf/bench/run.h"

#include <unistd.h>

#include "perf/bench/audit.h"
#include "perf/bench/host.h"
#include "perf/bench/muster.h"
#include "perf/bench/ramp.h"
#include "perf/bench/rush.h"
#include "perf/bench/say.h"
#include "perf/bench/shards.h"
#include "perf/bench/stock.h"
#include "perf/bench/swarm.h"
#include "perf/bench/units.h"

#define START_US_MAX (30 * SECOND)
#define DOOR_US_MAX (30 * SECOND) /* For all to log in, or out, with this much more for each: */
#define DOOR_US_PER_PLAYER (10 * MS)
#define WARM_UP_US (2 * SECOND)
#define DRAIN_US (1 * SECOND)
#define FINISH_US_MAX (30 * SECOND) /* Plus the time that the missing view checks need. */
#define MUSTER_US_MAX (20 * SECOND)

#define SOAK_OVERTIME_US_MAX (60 * SECOND)
#define SOAK_SAY_EVERY_US (30 * SECOND)

enum { IDLE_POLL_US = 5 * MS };

struct run {
    const struct options *options;
    const char *ticket_key;
    struct result *result;
    struct server server;
    struct swarm *swarm;
    struct muster *muster; /* NULL until it is called. */
    uint32_t reports_wanted;
};

typedef bool condition(const struct run *run);

/* Keeps the bots going until `done`, which may be NULL, or the deadline. False if the run must be
 * given up. */
static bool play(struct run *run, condition *done, uint64_t deadline_us)
{
    while (!(done && done(run)) && wr_now_us() < deadline_us) {
        if (run->swarm)
            swarm_step(run->swarm);
        else
            usleep(IDLE_POLL_US);
        if (host_interrupted()) return FAIL("interrupted");
        if (run->result->own_server && !server_poll(&run->server)) return false;
    }
    return true;
}

static bool await(struct run *run, condition *done, uint64_t patience_us, const char *what)
{
    if (!play(run, done, wr_now_us() + patience_us)) return false;
    return done(run) || FAIL("waited %u s for %s", (unsigned)(patience_us / SECOND), what);
}

static bool is_listening(const struct run *run)
{
    return run->server.address[0] != '\0';
}

static bool start_server(struct run *run)
{
    cpu_set_t cpus;
    const struct options *options = run->options;
    /* One process that is compared with a pool gets the same CPUs. */
    run->result->cpus_apart =
        (options->servers && host_divide_cpus(options->servers * options->cores, &cpus)) ||
        host_divide_cpus(options->cores, &cpus);
    say("starting the %s, %s", run->server.pool ? "pool" : "server",
        run->result->cpus_apart ? "on CPUs of its own"
                                : "on CPUs that it must share with the bots");
    return server_start(&run->server, options, run->ticket_key, &cpus) &&
           await(run, is_listening, START_US_MAX, "the server to listen");
}

static uint64_t door_patience_us(const struct run *run)
{
    return DOOR_US_MAX + options_bots(run->options) * DOOR_US_PER_PLAYER;
}

static bool logins_are_over(const struct run *run)
{
    return run->swarm->entered == run->swarm->early || run->swarm->shut_out > 0;
}

static bool log_in(struct run *run)
{
    const struct options *options = run->options;
    const char *address = options->connect ? options->connect : run->server.address;
    say("logging %u bots in at %s", options_bots(options) - options->arrivals, address);
    run->swarm = swarm_open(options, address, run->ticket_key);
    return run->swarm && await(run, logins_are_over, door_patience_us(run), "the bots to log in") &&
           (run->swarm->shut_out == 0 || FAIL("not every bot could log in"));
}

static bool all_have_travelled(const struct run *run)
{
    return run->swarm->travelled == run->swarm->count;
}

static bool open_dungeons(struct run *run)
{
    if (run->options->workload->plot != PLOT_DUNGEONS) return true;
    say("waiting until every bot has a dungeon");
    return await(run, all_have_travelled,
                 door_patience_us(run) + 2 * SECOND * run->options->portal_s,
                 "every bot to use a portal");
}

static bool all_have_spread(const struct run *run)
{
    return run->swarm->spreading == 0;
}

static bool spread(struct run *run)
{
    return await(run, all_have_spread, door_patience_us(run), "the bots to spread over the maps");
}

static bool all_views_are_complete(const struct run *run)
{
    for (uint32_t i = 0; i < run->swarm->early; i++)
        if (!wr_view_complete(run->swarm->bots[i].link.client)) return false;
    return true;
}

/* A crowd's first snapshots outlast the warm-up, and a budget does not count them. With churn or
 * portals, some view is always new. */
static bool await_snapshots(struct run *run)
{
    const struct options *options = run->options;
    if (!options->budget_bytes || options->churn_s || options->portal_s) return true;
    return await(run, all_views_are_complete, door_patience_us(run), "the bots' first snapshots");
}

/* The server's counters follow in their own time: the bots must not stop to wait for them. */
static struct meters read_meters(const struct run *run)
{
    bool own = run->result->own_server;
    struct traffic traffic = swarm_traffic(run->swarm);
    struct pool_cpu cpu = own ? server_read_cpu(&run->server) : (struct pool_cpu){0};
    struct meters meters = {
        .elapsed_us = wr_now_us(),
        .server_cpu_us = cpu.worldring_us,
        .postgres_cpu_us = cpu.postgres_us,
        .nats_cpu_us = cpu.nats_us,
        .bots_cpu_us = host_cpu_us(CLOCK_PROCESS_CPUTIME_ID),
        .bytes = traffic.bytes,
        .frames = traffic.frames,
    };
    if (own) server_ask_report(&run->server);
    return meters;
}

static bool measure(struct run *run)
{
    struct result *result = run->result;
    uint64_t from_us = wr_now_us() + WARM_UP_US, to_us = from_us + run->options->seconds * SECOND;
    swarm_measure(run->swarm, (struct window){from_us, to_us});
    say("warming up for %u s", (unsigned)(WARM_UP_US / SECOND));
    if (!play(run, NULL, from_us)) return false;

    say("measuring for %u s", run->options->seconds);
    struct shard_times shards_before, shards_after;
    shards_read(run->server.child.pid, &shards_before);
    swarm_begin_spending(run->swarm);
    struct meters before = read_meters(run);
    if (!play(run, NULL, to_us)) return false;
    struct meters after = read_meters(run);
    shards_read(run->server.child.pid, &shards_after);

    result->busiest_core_share = shards_busiest_share(&shards_before, &shards_after);
    result->spending = swarm_spending(run->swarm, after.elapsed_us - before.elapsed_us);
    if (result->own_server) result->rss_bytes = server_rss_bytes(&run->server);
    result->sockets_known = host_socket_bytes(&result->socket_bytes);
    result->used = (struct meters){
        .elapsed_us = after.elapsed_us - before.elapsed_us,
        .server_cpu_us = after.server_cpu_us - before.server_cpu_us,
        .postgres_cpu_us = after.postgres_cpu_us - before.postgres_cpu_us,
        .nats_cpu_us = after.nats_cpu_us - before.nats_cpu_us,
        .bots_cpu_us = after.bots_cpu_us - before.bots_cpu_us,
        .bytes = after.bytes - before.bytes,
        .frames = after.frames - before.frames,
    };
    return true;
}

static bool has_answered(const struct run *run)
{
    return run->server.reports >= run->reports_wanted;
}

static bool get_report(struct run *run)
{
    run->reports_wanted = run->server.reports + 1;
    server_ask_report(&run->server);
    return await(run, has_answered, FINISH_US_MAX, "the server's statistics");
}

/* Once it reports, every core has opened what it needs. */
static bool note_descriptors(struct run *run)
{
    if (run->options->workload->plot != PLOT_SOAK) return true;
    if (!get_report(run)) return false;
    run->result->soak.descriptors_before = child_descriptors(&run->server.child);
    return true;
}

/* A short one goes on until it has done all that a soak must. */
static bool soak(struct run *run)
{
    struct swarm *swarm = run->swarm;
    uint64_t from_us = wr_now_us(), to_us = from_us + run->options->seconds * SECOND;
    swarm_measure(swarm, (struct window){from_us, NEVER});
    for (uint64_t now_us = from_us, say_us = from_us;; now_us = wr_now_us()) {
        bool lacks = soak_lacks(&swarm->tally, &run->server.total);
        if (now_us >= to_us + (lacks ? SOAK_OVERTIME_US_MAX : 0)) break;
        if (now_us >= say_us) {
            say("soaking: %u of %u s", (unsigned)((now_us - from_us) / SECOND),
                run->options->seconds);
            say_us += SOAK_SAY_EVERY_US;
        }
        if (!play(run, NULL, now_us + SECOND) || !get_report(run)) return false;
        soak_sample(&run->result->soak, &run->server);
    }
    swarm->window.to_us = wr_now_us();
    run->result->used.elapsed_us = swarm->window.to_us - from_us;
    return true;
}

/* The load stays on, so that the window's last inputs meet the same server as its first. */
static bool drain(struct run *run)
{
    struct swarm *swarm = run->swarm;
    if (!play(run, NULL, wr_now_us() + DRAIN_US + SECOND / MAX(swarm->send_hz, 1))) return false;
    swarm_stop_timing(swarm);
    return true;
}

static bool has_reported(const struct run *run)
{
    return !run->result->own_server || run->server.reports >= 2;
}

static bool nothing_is_owed(const struct run *run)
{
    const struct tally *tally = &run->swarm->tally;
    bool checks_off =
        run->options->floor || (!run->result->own_server && tally->views_checked == 0);
    bool checks_over = tally->views_checked >= VIEWS_MIN || checks_off || tally->disconnects > 0;
    const struct swarm *swarm = run->swarm;
    return checks_over &&
           swarm->travelling + swarm->churning + swarm->moves_pending + rush_left(swarm) == 0;
}

static void collect(struct run *run)
{
    struct result *result = run->result;
    result->tick_hz = run->swarm->tick_hz;
    result->send_hz = run->swarm->send_hz;
    result->tally = run->swarm->tally;
    result->server = run->server.counted;
    result->instances = run->server.instances;
    result->creatures_awake = run->server.creatures_awake;
    result->heap_start = run->server.heap_before;
    result->heap_end = run->server.heap;
}

/* An overloaded server would take long to answer the rest, and a ramp has no use for it. */
static bool is_lost_step(struct run *run)
{
    if (!run->options->ramp_p99_ms ||
        !await(run, has_reported, FINISH_US_MAX, "the server's statistics"))
        return false;
    collect(run);
    return ramp_limit(run->result, run->options->ramp_p99_ms) != NULL;
}

/* Few bots in a short window cannot have enough views checked, and go on until they have. */
static bool finish(struct run *run)
{
    struct swarm *swarm = run->swarm;
    uint64_t missing = VIEWS_MIN - MIN(swarm->tally.views_checked, VIEWS_MIN);
    uint64_t checks_us = 2 * missing * swarm->check_every_us / MAX(swarm->observers, 1);
    if (!nothing_is_owed(run)) say("waiting for the last view checks and answers");
    if (!play(run, nothing_is_owed, wr_now_us() + FINISH_US_MAX + checks_us)) return false;
    swarm->tally.transition_errors += swarm->travelling;
    swarm->tally.disconnects += swarm->churning;
    run->result->rush_us = swarm->rush.to_us == NEVER ? 0 : swarm->rush.to_us - swarm->rush.from_us;
    for (uint32_t i = swarm->residents; i < swarm->count; i++) rush_fail(&swarm->bots[i]);
    if (swarm->moves_pending)
        return FAIL("%u item moves were never answered", swarm->moves_pending);
    return await(run, has_reported, FINISH_US_MAX, "the server's statistics");
}

static bool all_are_still(const struct run *run)
{
    return muster_is_still(run->muster);
}

/* A bot that is still seen to walk when time is up is a view error. */
static bool call_muster(struct run *run)
{
    if (!options_cross_checked(run->options)) return true;
    say("stopping the bots, to compare their views");
    run->muster = muster_call(run->swarm);
    if (!play(run, all_are_still, wr_now_us() + MUSTER_US_MAX)) return false;
    if (!muster_has_halted(run->muster)) return FAIL("not every bot's stop was acknowledged");
    muster_testify(run->muster);
    return true;
}

static bool judge_muster(struct run *run)
{
    if (!run->muster) return true;
    struct store *store = server_halt(&run->server) ? stock_open(run->server.scratch.path) : NULL;
    if (!store) return false;
    bool read = muster_judge(run->muster, store);
    store->close(store);
    return read;
}

static bool all_have_left(const struct run *run)
{
    return run->swarm->closed == run->swarm->connected;
}

static bool log_out(struct run *run)
{
    say("logging out");
    swarm_log_out(run->swarm);
    return await(run, all_have_left, door_patience_us(run), "the bots to log out");
}

static bool descriptors_are_back(const struct run *run)
{
    return child_descriptors(&run->server.child) <= run->result->soak.descriptors_before;
}

/* The server closes a socket a little after its client has seen the end. */
static bool come_to_rest(struct run *run)
{
    struct soak *soak = &run->result->soak;
    if (run->options->workload->plot != PLOT_SOAK) return true;
    if (!play(run, descriptors_are_back, wr_now_us() + FINISH_US_MAX) || !get_report(run))
        return false;
    soak->descriptors_after = child_descriptors(&run->server.child);
    soak->server = run->server.total;
    return true;
}

static bool audit_pool(struct run *run)
{
    say("crashing PostgreSQL, to audit its items");
    const char *url = pool_recover(run->server.pool);
    return url && audit_database(run->swarm, url, &run->result->lost, &run->result->duplicated);
}

/* The ledgers meet what a second start of the server has recovered, and left in its store. */
static bool audit(struct run *run)
{
    struct result *result = run->result;
    if (!run->options->moves) return true;
    if (run->server.pool) return audit_pool(run);
    say("restarting the server, to audit its items");
    if (!server_halt(&run->server) || !start_server(run) || !server_halt(&run->server))
        return false;
    struct store *store = stock_open(run->server.scratch.path);
    if (!store) return false;
    bool read = audit_ledgers(run->swarm, store, &result->lost, &result->duplicated);
    store->close(store);
    return read;
}

bool run_workload(const struct options *options, const char *ticket_key, struct result *result)
{
    struct run run = {.options = options, .ticket_key = ticket_key, .result = result};
    result->own_server = !options->connect;
    result->floor = options->floor;
    result->users_world = options->world || options->connect;
    result->hunters = options->workload->plot == PLOT_HUNT ? options->players : 0;
    bool finished =
        (options->connect || (server_prepare(&run.server, options) && start_server(&run))) &&
        note_descriptors(&run) && log_in(&run) && open_dungeons(&run) && spread(&run) &&
        await_snapshots(&run) &&
        (options->workload->plot == PLOT_SOAK ? soak(&run) : measure(&run)) && drain(&run) &&
        (is_lost_step(&run) || (finish(&run) && call_muster(&run) && log_out(&run) &&
                                come_to_rest(&run) && audit(&run) && judge_muster(&run)));
    if (finished) {
        collect(&run);
        result->phases = run.server.phases;
        run.server.phases = NULL;
    }
    muster_free(run.muster);
    swarm_close(run.swarm);
    return server_stop(&run.server) && finished;
}
