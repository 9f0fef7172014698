#include "perf/bench/bot.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "net/ticket.h"
#include "perf/bench/observer.h"
#include "perf/bench/say.h"
#include "perf/bench/swarm.h"
#include "perf/bench/units.h"

#define ALWAYS_EVERY_US (100 * MS)
#define NATURAL_MEAN_US (2 * SECOND)

enum { TICKET_LIFE_S = 60, TROUBLES_SAID_MAX = 5 };

static enum chore next_chore(const struct bot *bot)
{
    enum chore next = 0;
    for (enum chore chore = 1; chore < CHORES; chore++)
        if (bot->due_us[chore] < bot->due_us[next]) next = chore;
    return next;
}

static void schedule(struct bot *bot, enum chore chore, uint64_t due_us)
{
    bot->due_us[chore] = due_us;
    bot->swarm->due_us[bot->index] = bot->due_us[next_chore(bot)];
}

static void cancel_chores(struct bot *bot)
{
    for (enum chore chore = 0; chore < CHORES; chore++) schedule(bot, chore, NEVER);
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

static uint64_t draw_around(struct bot *bot, uint64_t mean_us)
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

static void steer(struct bot *bot, uint64_t due_us, uint64_t now_us)
{
    struct swarm *swarm = bot->swarm;
    uint32_t tick = wr_client_time(bot->link.client, now_us).tick;
    struct turn turn = walker_turn(&bot->walker, &bot->inputs, tick, now_us, &bot->random);
    if (wr_walk(bot->link.client, turn.heading) >= 0)
        inputs_add(&bot->inputs, (struct input){due_us, turn.heading});
    schedule(bot, CHORE_AVOID_EDGE, now_us + turn.good_for_us);

    if (!window_contains(swarm->window, due_us)) return;
    swarm->tally.inputs_due++;
    histogram_add(&swarm->tally.send_delay_us, wr_now_us() - due_us);
}

/* Returns how many of them were due in the window. */
static uint32_t settle_inputs(struct bot *bot, uint32_t until)
{
    struct inputs *inputs = &bot->inputs;
    uint32_t measured = 0;
    for (uint32_t i = inputs_kept_from(inputs, inputs->settled); i < until; i++)
        measured += window_contains(bot->swarm->window, inputs_at(inputs, i)->due_us);
    inputs->settled = until;
    return measured;
}

static void time_acks(struct bot *bot, uint32_t until)
{
    struct swarm *swarm = bot->swarm;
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

static void fail_journey(struct bot *bot, const char *cause)
{
    if (bot->swarm->tally.transition_errors++ < TROUBLES_SAID_MAX)
        say("bot %u could not use a portal: %s", bot->index, cause);
}

static void begin_journey(struct bot *bot, uint64_t due_us)
{
    struct swarm *swarm = bot->swarm;
    schedule(bot, CHORE_TRAVEL, NEVER);
    if (swarm->window.to_us && due_us >= swarm->window.to_us) return;

    size_t count;
    const struct wr_portal *portal = wr_client_portals(bot->link.client, &count);
    int error = portal ? wr_enter_map(bot->link.client, portal->map) : 0;
    if (!portal || error < 0) {
        fail_journey(bot, portal ? wr_error_text(error) : "the map has none");
        return;
    }
    bot->journey.begun = true;
    bot->journey.measured = window_contains(swarm->window, due_us);
    TEXT_COPY(bot->journey.to, portal->map);
    swarm->travelling++;
}

static void end_journey(struct bot *bot, const struct wr_event *event)
{
    struct swarm *swarm = bot->swarm;
    bot->journey.begun = false;
    swarm->travelling--;
    if (event->result != WR_OK)
        fail_journey(bot, wr_result_name(event->result));
    else if (strcmp(event->map->name, bot->journey.to) != 0)
        fail_journey(bot, "it led to another map");
    else
        swarm->tally.transitions += bot->journey.measured;
    schedule(bot, CHORE_TRAVEL, wr_now_us() + draw_around(bot, swarm->options->portal_s * SECOND));
}

static void enter_world(struct bot *bot, uint64_t now_us)
{
    uint64_t portal_us = bot->swarm->options->portal_s * SECOND;
    bot->entered = true;
    bot->swarm->entered++;
    schedule(bot, CHORE_TURN, turn_after(bot, now_us));
    if (portal_us)
        schedule(bot, CHORE_TRAVEL, now_us + portal_us / 10 + draw_below(bot, portal_us));
}

static void on_transition(struct bot *bot, const struct wr_event *event)
{
    if (bot->journey.begun) end_journey(bot, event);
    if (event->result != WR_OK) return;

    uint64_t now_us = wr_now_us();
    if (!bot->entered) enter_world(bot, now_us);
    bot->swarm->tally.inputs_stale += settle_inputs(bot, bot->inputs.count);
    bot->walker = walker_make(event->map, bot->swarm->tick_hz);
    /* It arrives standing, as if at an edge. */
    schedule(bot, CHORE_AVOID_EDGE, now_us);
}

static void on_closed(struct bot *bot, uint16_t reason, const char *detail)
{
    struct swarm *swarm = bot->swarm;
    cancel_chores(bot);
    swarm->closed++;
    swarm->travelling -= bot->journey.begun;
    if (bot->journey.begun) fail_journey(bot, "it was disconnected on the way");
    bot->journey.begun = false;
    if (bot->leaving && reason == WR_CLOSE_LOGGED_OUT) return;

    swarm->shut_out += !bot->entered;
    if (swarm->tally.disconnects++ < TROUBLES_SAID_MAX)
        say("bot %u was disconnected: %s (%s)", bot->index, wr_close_reason_name(reason), detail);
}

/* For its account and its character. */
static void name_bot(const struct bot *bot, char name[NAME_BYTES_MAX + 1])
{
    snprintf(name, NAME_BYTES_MAX + 1, "%08x-%u", bot->swarm->tag, bot->index);
}

static void on_lobby_answer(struct bot *bot, const struct wr_event *event)
{
    char name[NAME_BYTES_MAX + 1];
    if (event->result != WR_OK) {
        if (bot->swarm->shut_out++ < TROUBLES_SAID_MAX)
            say("bot %u was refused: %s", bot->index, wr_result_name(event->result));
    } else if (event->type == WR_EVENT_LOGGED_IN) {
        name_bot(bot, name);
        wr_create_character(bot->link.client, name);
    } else if (event->type == WR_EVENT_CREATED) {
        if (!table_get(&bot->swarm->by_id, event->character->id))
            table_put(&bot->swarm->by_id, event->character->id, bot);
        wr_select_character(bot->link.client, event->character->id);
    }
}

static void on_event(void *context, struct wr_client *client, const struct wr_event *event)
{
    (void)client;
    struct bot *bot = context;
    if (event->type == WR_EVENT_CLOSED) on_closed(bot, event->closed.reason, event->closed.detail);
    if (bot->leaving) return;
    if (bot->observer) observer_see(bot->observer, event);

    switch (event->type) {
    case WR_EVENT_WELCOME:
        bot->swarm->tick_hz = event->server->tick_hz;
        bot->swarm->send_hz = event->server->send_hz;
        break;
    case WR_EVENT_LOGGED_IN:
    case WR_EVENT_CREATED:
    case WR_EVENT_SELECTED: on_lobby_answer(bot, event); break;
    case WR_EVENT_TRANSITION: on_transition(bot, event); break;
    case WR_EVENT_FRAME:
        if (event->frame.has_ack) on_ack(bot, event->frame.ack, event->frame.tick);
        break;
    default: break;
    }
}

void bot_init(struct bot *bot, struct swarm *swarm, uint32_t index, bool observes)
{
    *bot = (struct bot){.swarm = swarm, .index = index, .random = {random_next(&swarm->random)}};
    bot->link.client = wr_client_new(
        &(struct wr_options){.on_event = on_event, .context = bot, .skip_view = !observes});
    if (observes) bot->observer = observer_new(bot);
    cancel_chores(bot);
}

void bot_free(struct bot *bot)
{
    wire_release(&bot->link);
    wr_client_free(bot->link.client);
    observer_free(bot->observer);
}

void bot_log_in(struct bot *bot)
{
    char name[NAME_BYTES_MAX + 1], ticket[TICKET_BYTES_MAX + 1];
    name_bot(bot, name);
    CHECK(ticket_mint(ticket, bot->swarm->ticket_key, name, time(NULL) + TICKET_LIFE_S));
    wire_connect(bot->swarm->wire, &bot->link);
    wr_login_ticket(bot->link.client, ticket);
    wire_send(bot->swarm->wire, &bot->link);
}

void bot_log_out(struct bot *bot)
{
    bot->leaving = true;
    cancel_chores(bot);
    wr_logout(bot->link.client);
    wire_send(bot->swarm->wire, &bot->link);
}

void bot_start_checks(struct bot *bot, uint64_t from_us)
{
    if (wr_client_state(bot->link.client) == WR_STATE_WORLD)
        schedule(bot, CHORE_CHECK_VIEW, from_us + draw_below(bot, bot->swarm->check_every_us));
}

static void do_chore(struct bot *bot, enum chore chore, uint64_t now_us)
{
    uint64_t due_us = bot->due_us[chore];
    switch (chore) {
    case CHORE_TURN:
        steer(bot, due_us, now_us);
        schedule(bot, chore, turn_after(bot, due_us));
        break;
    case CHORE_AVOID_EDGE: steer(bot, due_us, now_us); break;
    case CHORE_CHECK_VIEW:
        wr_check_view(bot->link.client);
        schedule(bot, chore, now_us + draw_around(bot, bot->swarm->check_every_us));
        break;
    case CHORE_TRAVEL: begin_journey(bot, due_us); break;
    case CHORES: break;
    }
}

void bot_act(struct bot *bot, uint64_t now_us)
{
    for (enum chore chore; bot->due_us[chore = next_chore(bot)] <= now_us;)
        do_chore(bot, chore, now_us);
    wire_send(bot->swarm->wire, &bot->link);
}
