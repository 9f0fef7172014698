#include "perf/bench/door.h"

#include <time.h>

#include "net/ticket.h"
#include "perf/bench/journey.h"
#include "perf/bench/rush.h"
#include "perf/bench/say.h"
#include "perf/bench/swarm.h"
#include "perf/bench/units.h"

enum { TICKET_LIFE_S = 60 };

/* For its account and its character. */
static void name_bot(const struct bot *bot, char name[NAME_BYTES_MAX + 1])
{
    snprintf(name, NAME_BYTES_MAX + 1, "%08x-%u", bot->swarm->tag, bot->index);
}

void door_log_in(struct bot *bot)
{
    char name[NAME_BYTES_MAX + 1], ticket[TICKET_BYTES_MAX + 1];
    name_bot(bot, name);
    CHECK(ticket_mint(ticket, bot->swarm->ticket_key, name, time(NULL) + TICKET_LIFE_S));
    if (swarm_soaks(bot->swarm)) visit_begin(bot);
    wire_connect(bot->swarm->wire, &bot->link);
    if (bot->visit.resumes)
        wr_resume(bot->link.client, NULL);
    else
        wr_login_ticket(bot->link.client, ticket);
    wire_send(bot->swarm->wire, &bot->link);
}

void door_log_out(struct bot *bot)
{
    bot->leaving = true;
    bot_rest(bot);
    if (wr_client_state(bot->link.client) == WR_STATE_CLOSED) return;
    wire_resume_reading(bot->swarm->wire, &bot->link);
    wr_logout(bot->link.client);
    wire_send(bot->swarm->wire, &bot->link);
}

void door_step_out(struct bot *bot, uint64_t due_us)
{
    struct swarm *swarm = bot->swarm;
    bot_schedule(bot, CHORE_STEP_OUT, NEVER);
    if (window_is_past(swarm->window, due_us)) return;
    if (swarm_soaks(swarm)) {
        visit_end(bot);
        return;
    }
    bot_rest(bot);
    bot->churn = CHURN_LEAVING;
    swarm->churning++;
    swarm->tally.relogins += window_contains(swarm->window, due_us);
    wr_logout(bot->link.client);
}

void door_step_in(struct bot *bot, uint64_t now_us)
{
    bot_schedule(bot, CHORE_STEP_IN, bot->link.receiving ? now_us + 1 : NEVER);
    if (!bot->link.receiving) door_log_in(bot);
}

void door_on_answer(struct bot *bot, const struct wr_event *event)
{
    struct swarm *swarm = bot->swarm;
    char name[NAME_BYTES_MAX + 1];
    if (event->result != WR_OK) {
        rush_fail(bot);
        if (swarm->shut_out++ < TROUBLES_SAID_MAX)
            say("bot %u was refused: %s", bot->index, wr_result_name(event->result));
    } else if (event->type == WR_EVENT_LOGGED_IN && bot->character) {
        if (!event->logged_in.character) wr_select_character(bot->link.client, bot->character);
    } else if (event->type == WR_EVENT_LOGGED_IN) {
        name_bot(bot, name);
        wr_create_character(bot->link.client, name);
    } else if (event->type == WR_EVENT_CREATED) {
        bot->character = event->character->id;
        if (!table_get(&swarm->by_id, bot->character))
            table_put(&swarm->by_id, bot->character, bot);
        wr_select_character(bot->link.client, bot->character);
    }
}

static bool comes_back(struct bot *bot, uint16_t reason)
{
    if (bot->leaving) return false;
    if (swarm_soaks(bot->swarm)) return visit_take_close(bot, reason);
    return bot->churn == CHURN_LEAVING && reason == WR_CLOSE_LOGGED_OUT;
}

void door_on_closed(struct bot *bot, uint16_t reason, const char *detail)
{
    struct swarm *swarm = bot->swarm;
    bot_cancel_chores(bot);
    if (comes_back(bot, reason)) {
        bot->churn = CHURN_RETURNING;
        bot_schedule(bot, CHORE_STEP_IN, wr_now_us());
        return;
    }
    swarm->closed++;
    if (bot->journey.begun) journey_abandon(bot);
    if (bot->leaving && reason == WR_CLOSE_LOGGED_OUT) return;

    rush_fail(bot);
    /* One that does not read may learn of it only from a send that fails. */
    if (bot->stalls && bot->journey.made_one &&
        (reason == WR_CLOSE_SLOW_READER || reason == WR_CLOSE_LOST)) {
        swarm->tally.stalled_dropped++;
        return;
    }
    swarm->shut_out += !bot->entered;
    if (swarm->tally.disconnects++ < TROUBLES_SAID_MAX)
        say("bot %u was disconnected: %s (%s)", bot->index, wr_close_reason_name(reason), detail);
}
