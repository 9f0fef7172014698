#include "perf/bench/bot.h"

#include <math.h>

#include "core/base/memory.h"
#include "perf/bench/door.h"
#include "perf/bench/journey.h"
#include "perf/bench/loot.h"
#include "perf/bench/observer.h"
#include "perf/bench/rush.h"
#include "perf/bench/swarm.h"
#include "perf/bench/units.h"

#define ALWAYS_EVERY_US (100 * MS)
#define NATURAL_MEAN_US (2 * SECOND)

static enum chore next_chore(const struct bot *bot)
{
    enum chore next = 0;
    for (enum chore chore = 1; chore < CHORES; chore++)
        if (bot->due_us[chore] < bot->due_us[next]) next = chore;
    return next;
}

void bot_schedule(struct bot *bot, enum chore chore, uint64_t due_us)
{
    bot->due_us[chore] = due_us;
    bot->swarm->due_us[bot->index] = bot->due_us[next_chore(bot)];
}

void bot_cancel_chores(struct bot *bot)
{
    for (enum chore chore = 0; chore < CHORES; chore++) bot_schedule(bot, chore, NEVER);
}

/* Above 0, and at most 1. */
static double draw_fraction(struct bot *bot)
{
    return (double)((random_next(&bot->random) >> 11) + 1) * 0x1p-53;
}

static uint64_t draw_below(struct bot *bot, uint64_t bound_us)
{
    return random_next(&bot->random) % bound_us;
}

uint64_t bot_draw_around(struct bot *bot, uint64_t mean_us)
{
    return mean_us / 2 + draw_below(bot, mean_us);
}

/* Steps of the golden ratio spread any run of neighbours evenly over the period. Were the bots of a
 * town to turn together, the server could stay silent every other tick. */
static uint64_t turn_after(struct bot *bot, uint64_t us)
{
    if (bot->swarm->options->steer == STEER_NATURAL)
        return us + (uint64_t)(-log(draw_fraction(bot)) * NATURAL_MEAN_US);
    uint64_t phase_us = (uint32_t)(bot->index * 0x9e3779b9U) * ALWAYS_EVERY_US >> 32;
    return us + ALWAYS_EVERY_US - (us + phase_us) % ALWAYS_EVERY_US;
}

/* One that stops reading can show no acknowledgement, so its inputs are not counted. */
static bool is_counted(const struct bot *bot, uint64_t due_us)
{
    return !bot->stalls && window_contains(bot->swarm->window, due_us);
}

static void steer(struct bot *bot, uint64_t due_us, uint64_t now_us)
{
    struct swarm *swarm = bot->swarm;
    uint32_t tick = wr_client_time(bot->link.client, now_us).tick;
    struct turn turn = walker_turn(&bot->walker, &bot->inputs, tick, now_us, &bot->random);
    bool sent = wr_walk(bot->link.client, turn.heading) >= 0;
    if (sent) inputs_add(&bot->inputs, (struct input){due_us, turn.heading});
    bot_schedule(bot, CHORE_AVOID_EDGE, now_us + turn.good_for_us);

    if (!is_counted(bot, due_us)) return;
    swarm->tally.inputs_due++;
    swarm->tally.inputs_stale += !sent && bot->journey.handed_off;
    histogram_add(&swarm->tally.send_delay_us, wr_now_us() - due_us);
}

/* Returns how many of them were due in the window. */
static uint32_t settle_inputs(struct bot *bot, uint32_t until)
{
    struct inputs *inputs = &bot->inputs;
    uint32_t measured = 0;
    for (uint32_t i = inputs_kept_from(inputs, inputs->settled); i < until; i++)
        measured += is_counted(bot, inputs_at(inputs, i)->due_us);
    inputs->settled = until;
    return measured;
}

void bot_rest(struct bot *bot)
{
    bot_cancel_chores(bot);
    bot->swarm->tally.inputs_stale += settle_inputs(bot, bot->inputs.count);
}

static void time_acks(struct bot *bot, uint32_t until)
{
    struct swarm *swarm = bot->swarm;
    if (bot->index >= swarm->residents) return;
    for (uint32_t i = bot->inputs.settled; i < until; i++) {
        uint64_t due_us = inputs_at(&bot->inputs, i)->due_us;
        if (window_contains(swarm->window, due_us))
            histogram_add(&swarm->tally.ack_us, wr_now_us() - due_us);
    }
}

void bot_time_unacknowledged(struct bot *bot)
{
    time_acks(bot, bot->inputs.count);
}

static void on_ack(struct bot *bot, uint16_t sequence, uint32_t tick)
{
    uint32_t until = inputs_acknowledged_by(&bot->inputs, sequence);
    if (until == bot->inputs.settled) return;
    walker_confirm(&bot->walker, inputs_at(&bot->inputs, until - 1)->heading, tick);
    time_acks(bot, until);
    bot->swarm->tally.inputs_acknowledged += settle_inputs(bot, until);
}

/* A cluster's portals are far apart, so they start at their full rate. */
void bot_begin_errands(struct bot *bot, uint64_t now_us)
{
    const struct options *options = bot->swarm->options;
    uint64_t portal_us = options->portal_s * SECOND;
    uint64_t rest_us = options->servers ? 0 : portal_us / 10;
    if (portal_us) bot_schedule(bot, CHORE_TRAVEL, now_us + rest_us + draw_below(bot, portal_us));
    if (bot->ledger) bot_schedule(bot, CHORE_MOVE_ITEM, now_us + draw_below(bot, SECOND));
}

static void enter_world(struct bot *bot, uint64_t now_us)
{
    struct swarm *swarm = bot->swarm;
    const struct options *options = swarm->options;
    uint64_t churn_us = options->churn_s * SECOND;
    bool back = bot->entered;
    swarm->entered += !back;
    swarm->churning -= back;
    bot->entered = true;
    bot->churn = CHURN_NONE;

    bot_schedule(bot, CHORE_TURN, turn_after(bot, now_us));
    if (bot->journey.owed)
        bot_schedule(bot, CHORE_TRAVEL, now_us);
    else
        bot_begin_errands(bot, now_us);
    if (churn_us)
        bot_schedule(bot, CHORE_STEP_OUT,
                     now_us + (back ? bot_draw_around(bot, churn_us) : draw_below(bot, churn_us)));
    if (options->workload->plot == PLOT_HUNT)
        bot_schedule(bot, CHORE_CAST, now_us + draw_below(bot, HUNT_CAST_EVERY_US));
    if (bot->observer && swarm->check_every_us)
        bot_start_checks(bot, MAX(now_us, swarm->window.from_us));
}

static void on_transition(struct bot *bot, const struct wr_event *event)
{
    if (event->result == WR_OK && swarm_soaks(bot->swarm)) visit_arrive(bot, event->map);
    if (bot->journey.begun) journey_end(bot, event);
    if (event->result != WR_OK) return;

    uint64_t now_us = wr_now_us();
    if (!bot->entered || bot->churn == CHURN_RETURNING) enter_world(bot, now_us);
    bot->swarm->tally.inputs_stale += settle_inputs(bot, bot->inputs.count);
    bot->landed = false;
    bot->walker = walker_make(event->map, bot->swarm->tick_hz);
    /* It arrives standing, as if at an edge. */
    bot_schedule(bot, CHORE_AVOID_EDGE, now_us);
}

static void on_frame(struct bot *bot, const struct wr_event *event)
{
    if (!bot->landed) bot->landed_tick = event->frame.tick;
    bot->landed = true;
    bot->bytes.framed = wr_client_stats(bot->link.client)->bytes_received - bot->bytes.checks;
    if (bot->journey.handed_off) journey_land(bot);
    if (event->frame.has_ack) on_ack(bot, event->frame.ack, event->frame.tick);
    rush_see_frame(bot);
}

static void on_event(void *context, struct wr_client *client, const struct wr_event *event)
{
    (void)client;
    struct bot *bot = context;
    if (event->type == WR_EVENT_CLOSED)
        door_on_closed(bot, event->closed.reason, event->closed.detail);
    if (bot->leaving) return;
    if (bot->observer) observer_see(bot->observer, event);
    if (bot->ledger) loot_see(bot, event);
    if (bot->swarm->options->workload->plot == PLOT_HUNT) hunt_see(bot, event);

    switch (event->type) {
    case WR_EVENT_WELCOME:
        bot->swarm->tick_hz = event->server->tick_hz;
        bot->swarm->send_hz = event->server->send_hz;
        break;
    case WR_EVENT_LOGGED_IN:
    case WR_EVENT_CREATED:
    case WR_EVENT_SELECTED: door_on_answer(bot, event); break;
    case WR_EVENT_TRANSITION: on_transition(bot, event); break;
    case WR_EVENT_HANDOFF: bot->journey.handed_off = bot->journey.begun; break;
    case WR_EVENT_FRAME: on_frame(bot, event); break;
    default: break;
    }
}

void bot_init(struct bot *bot, struct swarm *swarm, uint32_t index, bool observes)
{
    *bot = (struct bot){.swarm = swarm, .index = index, .random = {random_next(&swarm->random)}};
    bot->link.client = wr_client_new(
        &(struct wr_options){.on_event = on_event, .context = bot, .skip_view = !observes});
    bot->in_town = index < swarm->townsfolk;
    if (observes) bot->observer = observer_new(bot);
    if (swarm->options->moves) bot->ledger = NEW(struct ledger);
    if (swarm->options->servers) bot->journey.owed = index % swarm->options->servers;
    if (bot->in_town) bot->journey.owed = 1;
    swarm->spreading += bot->journey.owed > 0;
    bot->rushing = index >= swarm->residents;
    bot->stalls = bot->rushing && swarm->options->workload->plot == PLOT_STAMPEDE && index % 2;
    bot->link.narrow = bot->stalls;
    bot_cancel_chores(bot);
}

void bot_free(struct bot *bot)
{
    wire_release(&bot->link);
    wr_client_free(bot->link.client);
    observer_free(bot->observer);
    free(bot->ledger);
}

void bot_start_checks(struct bot *bot, uint64_t from_us)
{
    if (bot->in_town) return;
    if (wr_client_state(bot->link.client) == WR_STATE_WORLD && bot->churn == CHURN_NONE)
        bot_schedule(bot, CHORE_CHECK_VIEW, from_us + draw_below(bot, bot->swarm->check_every_us));
}

static void move_item(struct bot *bot, uint64_t due_us)
{
    const struct swarm *swarm = bot->swarm;
    bool over = swarm->drained;
    /* What lies in a dungeon ends with it. */
    if (!over && (!swarm_soaks(swarm) || visit_is_at_home(bot))) loot_move(bot, due_us);
    bot_schedule(bot, CHORE_MOVE_ITEM, over ? NEVER : due_us + SECOND / swarm->options->moves);
}

static void do_chore(struct bot *bot, enum chore chore, uint64_t now_us)
{
    uint64_t due_us = bot->due_us[chore];
    switch (chore) {
    case CHORE_TURN:
        steer(bot, due_us, now_us);
        bot_schedule(bot, chore, turn_after(bot, due_us));
        break;
    case CHORE_AVOID_EDGE: steer(bot, due_us, now_us); break;
    case CHORE_CHECK_VIEW:
        wr_check_view(bot->link.client);
        bot_schedule(bot, chore, now_us + bot_draw_around(bot, bot->swarm->check_every_us));
        break;
    case CHORE_TRAVEL: journey_begin(bot, due_us); break;
    case CHORE_MOVE_ITEM: move_item(bot, due_us); break;
    case CHORE_CAST:
        hunt_cast(bot);
        bot_schedule(bot, chore, due_us + HUNT_CAST_EVERY_US);
        break;
    case CHORE_STEP_OUT: door_step_out(bot, due_us); break;
    case CHORE_STEP_IN: door_step_in(bot, now_us); break;
    case CHORES: break;
    }
}

void bot_act(struct bot *bot, uint64_t now_us)
{
    for (enum chore chore; bot->due_us[chore = next_chore(bot)] <= now_us;)
        do_chore(bot, chore, now_us);
    wire_send(bot->swarm->wire, &bot->link);
}
