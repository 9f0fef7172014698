#include "perf/bench/journey.h"

#include <string.h>

#include "core/base/text.h"
#include "perf/bench/rush.h"
#include "perf/bench/say.h"
#include "perf/bench/swarm.h"
#include "perf/bench/units.h"

static void fail(struct bot *bot, const char *cause)
{
    rush_fail(bot);
    if (bot->swarm->tally.transition_errors++ < TROUBLES_SAID_MAX)
        say("bot %u could not use a portal: %s", bot->index, cause);
}

void journey_begin(struct bot *bot, uint64_t due_us)
{
    struct swarm *swarm = bot->swarm;
    bot_schedule(bot, CHORE_TRAVEL, NEVER);
    if (window_is_past(swarm->window, due_us)) return;

    size_t count;
    const struct wr_portal *portal = wr_client_portals(bot->link.client, &count);
    int error = portal ? wr_enter_map(bot->link.client, portal->map) : 0;
    if (!portal || error < 0) {
        fail(bot, portal ? wr_error_text(error) : "the map has none");
        return;
    }
    bot->journey.begun = true;
    bot->journey.measured = window_contains(swarm->window, due_us);
    bot->journey.due_us = due_us;
    TEXT_COPY(bot->journey.to, portal->map);
    swarm->travelling++;
}

static void succeed(struct bot *bot)
{
    struct swarm *swarm = bot->swarm;
    swarm->travelled += !bot->journey.made_one;
    bot->journey.made_one = true;
    if (bot->journey.measured)
        histogram_add(&swarm->tally.transition_us, wr_now_us() - bot->journey.due_us);
}

static void plan_next(struct bot *bot)
{
    struct swarm *swarm = bot->swarm;
    uint64_t now_us = wr_now_us(), portal_us = swarm->options->portal_s * SECOND;
    if (!bot->journey.owed) {
        if (portal_us && bot->churn == CHURN_NONE)
            bot_schedule(bot, CHORE_TRAVEL, now_us + bot_draw_around(bot, portal_us));
    } else if (--bot->journey.owed) {
        bot_schedule(bot, CHORE_TRAVEL, now_us);
    } else {
        swarm->spreading--;
        bot_begin_errands(bot, now_us);
    }
}

void journey_end(struct bot *bot, const struct wr_event *event)
{
    struct swarm *swarm = bot->swarm;
    bot->journey.begun = false;
    bot->journey.handed_off &= event->result == WR_OK;
    swarm->travelling -= !bot->journey.handed_off;
    if (event->result != WR_OK)
        fail(bot, wr_result_name(event->result));
    else if (strcmp(event->map->name, bot->journey.to) != 0)
        fail(bot, "it led to another map");
    else
        succeed(bot);
    if (!bot->journey.handed_off) plan_next(bot);
}

void journey_land(struct bot *bot)
{
    struct swarm *swarm = bot->swarm;
    bot->journey.handed_off = false;
    swarm->travelling--;
    if (bot->journey.measured)
        histogram_add(&swarm->tally.handoff_us, wr_now_us() - bot->journey.due_us);
    plan_next(bot);
}

void journey_abandon(struct bot *bot)
{
    bot->journey.begun = false;
    bot->swarm->travelling--;
    fail(bot, "it was disconnected on the way");
}
