#include "perf/bench/swarm.h"

#include <sodium.h>

#include "core/base/memory.h"
#include "perf/bench/observer.h"
#include "perf/bench/result.h"
#include "perf/bench/units.h"

enum {
    /* Shares no factor with the server's 5 ms slice, so no phase between the two can stick. */
    WAKE_EVERY_US = 997,
    LOGINS_AT_ONCE_MAX = 64,
    /* Some checks share an answer, or are cancelled by a portal. */
    CHECKS_PLANNED = VIEWS_MIN * 6 / 5,
    CHECK_EVERY_US_MIN = 50 * MS,
    SEED = 1,
};

/* Selection sampling. A fixed stride could give every observer the same place in its town's order
 * of sending. */
static void make_bots(struct swarm *swarm)
{
    uint32_t players = swarm->options->players, wanted = swarm->observers;
    for (uint32_t i = 0; i < players; i++) {
        bool observes = random_below(&swarm->random, players - i) < wanted;
        wanted -= observes;
        bot_init(&swarm->bots[i], swarm, i, observes);
    }
}

struct swarm *swarm_open(const struct options *options, const char *address, const char *ticket_key)
{
    struct wire *wire = wire_open(address, options->sources);
    if (!wire) return NULL;
    struct swarm *swarm = NEW(struct swarm);
    swarm->options = options;
    swarm->ticket_key = ticket_key;
    swarm->tag = randombytes_random();
    swarm->random.state = SEED;
    swarm->wire = wire;
    swarm->bots = memory_new(options->players, sizeof *swarm->bots);
    swarm->due_us = memory_new(options->players, sizeof *swarm->due_us);
    swarm->observers = options->floor ? 0 : MIN(options->players, options->workload->observers);
    make_bots(swarm);
    return swarm;
}

void swarm_close(struct swarm *swarm)
{
    if (!swarm) return;
    wire_close(swarm->wire);
    for (uint32_t i = 0; i < swarm->options->players; i++) bot_free(&swarm->bots[i]);
    table_free(&swarm->by_id);
    free(swarm->due_us);
    free(swarm->bots);
    free(swarm);
}

void swarm_step(struct swarm *swarm)
{
    uint32_t players = swarm->options->players;
    wire_exchange(swarm->wire, swarm->wake_us);
    while (swarm->connected < MIN(players, swarm->entered + LOGINS_AT_ONCE_MAX))
        bot_log_in(&swarm->bots[swarm->connected++]);

    uint64_t now_us = wr_now_us();
    const uint64_t *due_us = swarm->due_us;
    for (uint32_t i = 0; i < players; i++)
        if (due_us[i] <= now_us) bot_act(&swarm->bots[i], now_us);
    swarm->wake_us = now_us - now_us % WAKE_EVERY_US + WAKE_EVERY_US;
}

void swarm_measure(struct swarm *swarm, struct window window)
{
    uint64_t every_us = (window.to_us - window.from_us) * swarm->observers / CHECKS_PLANNED;
    swarm->window = window;
    swarm->check_every_us = MAX(every_us, CHECK_EVERY_US_MIN);
    for (uint32_t i = 0; i < swarm->options->players; i++)
        if (swarm->bots[i].observer) bot_start_checks(&swarm->bots[i], window.from_us);
}

void swarm_stop_timing(struct swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->options->players; i++) {
        bot_time_unacknowledged(&swarm->bots[i]);
        if (swarm->bots[i].observer) observer_time_unseen(swarm->bots[i].observer);
    }
    swarm->window.from_us = swarm->window.to_us;
}

void swarm_log_out(struct swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->connected; i++) bot_log_out(&swarm->bots[i]);
}

struct traffic swarm_traffic(const struct swarm *swarm)
{
    struct traffic traffic = {0};
    for (uint32_t i = 0; i < swarm->connected; i++) {
        const struct wr_stats *stats = wr_client_stats(swarm->bots[i].link.client);
        traffic.bytes += stats->bytes_received;
        traffic.frames += stats->frames;
    }
    traffic.bytes -= swarm->tally.check_bytes;
    return traffic;
}
