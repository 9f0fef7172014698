#include "perf/bench/rush.h"

#include "perf/bench/swarm.h"

uint32_t rush_left(const struct swarm *swarm)
{
    const struct tally *tally = &swarm->tally;
    return swarm->count - swarm->residents - (uint32_t)(tally->arrivals + tally->arrivals_failed);
}

static void settle(struct bot *bot, uint64_t *outcomes)
{
    bot->rushing = false;
    ++*outcomes;
    if (rush_left(bot->swarm) == 0) bot->swarm->rush.to_us = wr_now_us();
}

void rush_see_frame(struct bot *bot)
{
    struct swarm *swarm = bot->swarm;
    bool stampede = swarm->options->workload->plot == PLOT_STAMPEDE;
    if (!bot->rushing || (stampede && !bot->journey.made_one)) return;
    settle(bot, &swarm->tally.arrivals);
    if (!bot->stalls) return;
    wire_stop_reading(swarm->wire, &bot->link);
    swarm->tally.stalled++;
}

void rush_fail(struct bot *bot)
{
    if (bot->rushing) settle(bot, &bot->swarm->tally.arrivals_failed);
}
