#include "tests/game/callers.h"

#include <stdio.h>

static void observe(struct bot *bot, const struct wr_event *event)
{
    struct caller *caller = bot->context;
    if (event->type == WR_EVENT_QUEUED) {
        assert_in_range(event->place, 1, caller->place ? caller->place - 1 : UINT32_MAX);
        caller->place = event->place;
    }
    if (!caller->plays || event->result != WR_OK) return;
    if (event->type == WR_EVENT_LOGGED_IN) wr_create_character(bot->client, bot->name);
    if (event->type == WR_EVENT_CREATED) wr_select_character(bot->client, bot->created);
}

void caller_call_as(struct caller *caller, struct bot *bot)
{
    caller->bot = bot;
    caller->place = 0;
    bot->observe = observe;
    bot->context = caller;
    bot_connect(bot);
    bot_send_login(bot);
}

void caller_call(struct caller *caller, struct rig *rig)
{
    char name[32];
    snprintf(name, sizeof name, "Caller %u", rig->bots.count);
    caller_call_as(caller, bot_new(rig, name));
}

bool caller_is_in(const struct caller *caller)
{
    enum wr_state state = wr_client_state(caller->bot->client);
    return state == WR_STATE_LOBBY || state == WR_STATE_WORLD;
}
