#include "perf/bench/swarm.h"

#include <sodium.h>

#include "core/base/memory.h"
#include "perf/bench/door.h"
#include "perf/bench/observer.h"
#include "perf/bench/result.h"
#include "perf/bench/units.h"

enum {
    /* Shares no factor with the server's 5 ms slice, so no phase between the two can stick. */
    WAKE_EVERY_US = 997,
    LOGINS_AT_ONCE_MAX = 64,
    /* 16,000 a second. All in one wake would make the other bots late. */
    STORM_LOGINS_PER_WAKE = 16,
    /* Some checks share an answer, or are cancelled by a portal. */
    CHECKS_PLANNED = VIEWS_MIN * 6 / 5,
    CHECK_EVERY_US_MIN = 50 * MS,
    /* The answers are most of what fills the buffers of a bot that has stalled. */
    SOAK_CHECK_EVERY_US = 150 * MS,
    LATE_CHECK_US_PER_PLAYER = 10,
    SEED = 1,
};

/* Selection sampling. A fixed stride could give every observer the same place in its town's order
 * of sending. */
static void make_bots(struct swarm *swarm)
{
    uint32_t residents = swarm->residents, wanted = swarm->observers;
    for (uint32_t i = 0; i < swarm->count; i++) {
        bool in_town = i < swarm->townsfolk;
        bool chosen =
            !in_town && i < residents && random_below(&swarm->random, residents - i) < wanted;
        wanted -= chosen;
        bot_init(&swarm->bots[i], swarm, i, chosen || in_town);
    }
}

struct swarm *swarm_open(const struct options *options, const char *address, const char *ticket_key)
{
    struct wire *wire = wire_open(address, options->sources, options->transport);
    if (!wire) return NULL;
    struct swarm *swarm = NEW(struct swarm);
    swarm->options = options;
    swarm->ticket_key = ticket_key;
    swarm->tag = randombytes_random();
    swarm->random.state = SEED;
    swarm->wire = wire;
    swarm->count = options_bots(options);
    uint32_t timed = options->workload->plot == PLOT_STAMPEDE ? TOWN_PLAYERS : options->players;
    swarm->townsfolk = options->town ? TOWN_PLAYERS : 0;
    swarm->residents = swarm->townsfolk + timed;
    swarm->early = swarm->count - options->arrivals;
    swarm->bots = memory_new(swarm->count, sizeof *swarm->bots);
    swarm->due_us = memory_new(swarm->count, sizeof *swarm->due_us);
    swarm->observers = options->floor ? 0 : MIN(timed, options->workload->observers);
    make_bots(swarm);
    return swarm;
}

void swarm_close(struct swarm *swarm)
{
    if (!swarm) return;
    wire_close(swarm->wire);
    for (uint32_t i = 0; i < swarm->count; i++) bot_free(&swarm->bots[i]);
    table_free(&swarm->by_id);
    free(swarm->due_us);
    free(swarm->bots);
    free(swarm);
}

/* Residents are all in before anyone else, so that they share their towns with each other. */
static uint32_t admissible(const struct swarm *swarm)
{
    if (window_contains(swarm->rush, wr_now_us()))
        return MIN(swarm->count, swarm->connected + STORM_LOGINS_PER_WAKE);
    uint32_t wanted = swarm->entered < swarm->residents ? swarm->residents : swarm->early;
    return MIN(wanted, swarm->entered + LOGINS_AT_ONCE_MAX);
}

void swarm_step(struct swarm *swarm)
{
    uint32_t players = swarm->count;
    wire_exchange(swarm->wire, swarm->wake_us);
    for (uint32_t admitted = admissible(swarm); swarm->connected < admitted;)
        door_log_in(&swarm->bots[swarm->connected++]);

    uint64_t now_us = wr_now_us();
    const uint64_t *due_us = swarm->due_us;
    for (uint32_t i = 0; i < players; i++)
        if (due_us[i] <= now_us) bot_act(&swarm->bots[i], now_us);
    swarm->wake_us = now_us - now_us % WAKE_EVERY_US + WAKE_EVERY_US;
}

static void start_checks(struct swarm *swarm, uint64_t from_us, uint64_t apart_us)
{
    swarm->check_every_us = MAX(apart_us * swarm->observers, CHECK_EVERY_US_MIN);
    for (uint32_t i = 0; i < swarm->count; i++)
        if (swarm->bots[i].observer) bot_start_checks(&swarm->bots[i], from_us);
}

/* A check scans every entity of its instance. Explorers load so many that checks would be most of
 * what was measured. */
static bool checks_come_late(const struct swarm *swarm)
{
    return swarm->options->workload->plot == PLOT_EXPLORE;
}

void swarm_measure(struct swarm *swarm, struct window window)
{
    swarm->window = swarm->moves_window = window;
    if (swarm->count > swarm->residents) swarm->rush = (struct window){window.from_us, NEVER};
    for (uint32_t i = swarm->residents; i < swarm->early; i++)
        bot_schedule(&swarm->bots[i], CHORE_TRAVEL, window.from_us);
    if (swarm_soaks(swarm))
        start_checks(swarm, window.from_us, SOAK_CHECK_EVERY_US / swarm->observers);
    else if (!checks_come_late(swarm))
        start_checks(swarm, window.from_us, (window.to_us - window.from_us) / CHECKS_PLANNED);
}

void swarm_stop_timing(struct swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->count; i++) {
        bot_time_unacknowledged(&swarm->bots[i]);
        if (swarm->bots[i].observer) observer_time_unseen(swarm->bots[i].observer);
    }
    swarm->window.from_us = swarm->window.to_us;
    swarm->drained = true;
    if (checks_come_late(swarm))
        start_checks(swarm, wr_now_us(), (uint64_t)swarm->count * LATE_CHECK_US_PER_PLAYER);
}

void swarm_log_out(struct swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->connected; i++) door_log_out(&swarm->bots[i]);
}

struct traffic swarm_traffic(const struct swarm *swarm)
{
    struct traffic traffic = {0};
    for (uint32_t i = 0; i < swarm->connected; i++) {
        const struct wr_stats *stats = wr_client_stats(swarm->bots[i].link.client);
        traffic.bytes += stats->bytes_received - swarm->bots[i].bytes.checks;
        traffic.frames += stats->frames;
    }
    return traffic;
}

void swarm_begin_spending(struct swarm *swarm)
{
    for (struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++)
        bot->bytes.before = bot->bytes.framed;
}

struct spending swarm_spending(const struct swarm *swarm, uint64_t elapsed_us)
{
    struct spending spending = {0};
    for (const struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++) {
        uint64_t bytes = bot->bytes.framed - MIN(bot->bytes.before, bot->bytes.framed);
        uint64_t bytes_per_s = bytes * SECOND / elapsed_us;
        spending.most_bytes_per_s = MAX(spending.most_bytes_per_s, bytes_per_s);
        spending.over_budget += bytes_per_s > swarm->options->budget_bytes;
        spending.thinned += wr_view_tier(bot->link.client) > 0;
    }
    return spending;
}
