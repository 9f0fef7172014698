#include "tests/crash/bots/roam.h"

#include <string.h>

#include "perf/bench/units.h"
#include "tests/crash/bots/bot.h"

enum { RETURN_AFTER_US = 100 * MS };

static bool is_at(const struct bot *bot, const char *address)
{
    return bot->socket && (!address || strcmp(wr_socket_address(bot->socket), address) == 0);
}

static bool is_in_world(const struct bot *bot)
{
    return bot->socket && wr_client_state(bot->client) == WR_STATE_WORLD;
}

/* The protocol has answered all that was begun, so the rest must never be found in the store. */
static void see_handoff(struct bot *bot)
{
    bot->troupe->handoffs += bot->entered;
    bot->settled = bot->arriving = bot->entered = bot->stranded = bot->leaving = false;
    while (bot->request_count > 0) {
        struct move *move = bot->requests[--bot->request_count].move;
        if (move) ledger_refuse(&bot->troupe->ledger, move);
    }
    barter_end(bot, WR_CANCELLED);
}

static bool see_close(struct bot *bot, uint16_t reason)
{
    bot->left = bot->leaving && reason == WR_CLOSE_LOGGED_OUT;
    bot->troupe->cut_off += bot->entered && !bot->left;
    bot->return_us = wr_now_us() + RETURN_AFTER_US;
    return bot->left || reason == WR_CLOSE_LOGIN_TIMEOUT;
}

/* What a sound pool may answer while a part of it is away. */
static bool is_passing(enum wr_result result)
{
    return result == WR_NO_SERVER || result == WR_BUSY || result == WR_IN_PLAY ||
           result == WR_EXPIRED;
}

bool roam_see(struct bot *bot, const struct wr_event *event)
{
    switch (event->type) {
    case WR_EVENT_HANDOFF: see_handoff(bot); return true;
    case WR_EVENT_CLOSED: return see_close(bot, event->closed.reason);
    case WR_EVENT_LOGGED_IN:
    case WR_EVENT_SELECTED: return bot->turned_away = is_passing(event->result);
    case WR_EVENT_TRANSITION:
        if (event->result == WR_OK) bot->entered = bot->has_played = true;
        bot->settled = is_passing(event->result);
        return bot->settled;
    default: return false;
    }
}

void roam_step(struct bot *bot)
{
    const struct troupe *troupe = bot->troupe;
    if (bot->turned_away || (troupe->paused && is_at(bot, troupe->paused) && !bot->stranded)) {
        wr_socket_close(bot->socket);
        bot->socket = NULL;
        bot->turned_away = false;
    }
    char error[TROUBLE_BYTES];
    if (!bot->socket && !bot->left && wr_now_us() >= bot->return_us &&
        !bot_log_in(bot, troupe->login, error))
        bot->return_us = wr_now_us() + RETURN_AFTER_US;
    if (troupe->mode == TROUPE_LEAVING && bot->socket && bot->settled && !bot->leaving &&
        bot->request_count == 0)
        bot->leaving = wr_logout(bot->client) >= 0;
}

struct presence troupe_presence(struct troupe *troupe, const char *address)
{
    struct presence presence = {0};
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++) {
        if (!is_at(bot, address) || !bot->settled) continue;
        presence.bots++;
        presence.laden += errands_pick_to_drop(bot) != NULL;
        for (uint32_t i = 0; i < bot->request_count; i++)
            presence.moves_in_flight += bot->requests[i].move != NULL;
    }
    return presence;
}

void troupe_strand(struct troupe *troupe, const char *address)
{
    uint32_t count = 0;
    troupe->paused = address;
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++)
        bot->stranded =
            is_at(bot, address) && bot->settled && errands_pick_to_drop(bot) && count++ % 2 == 0;
}

void troupe_tempt(struct troupe *troupe)
{
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++)
        if (bot->stranded && is_in_world(bot)) errands_insist(bot);
}

bool troupe_is_back(const struct troupe *troupe)
{
    for (const struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++)
        if (!bot->socket || !bot->has_played) return false;
    return true;
}

bool troupe_has_left(const struct troupe *troupe)
{
    for (const struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++)
        if (!bot->left) return false;
    return true;
}
