/* One bot's conversation: logging in, and matching answers to its requests. */
#include "tests/crash/bots/bot.h"

#include <stdio.h>
#include <string.h>

#include "core/base/check.h"

enum { CONNECT_MS_MAX = 30 * 1000 };

/* Its moves that had no answer stay open, until an audit. */
bool bot_log_in(struct bot *bot, const char *address, char error[TROUBLE_BYTES])
{
    wr_socket_close(bot->socket);
    *bot = (struct bot){.troupe = bot->troupe,
                        .client = bot->client,
                        .character = bot->character,
                        .stop = bot->stop};
    bot->socket = wr_socket_connect(bot->client, address, CONNECT_MS_MAX, error, TROUBLE_BYTES);
    const uint8_t key[WR_SECRET_BYTES] = {1, (uint8_t)(bot - bot->troupe->bots)};
    if (bot->socket) wr_login_guest(bot->client, key);
    return bot->socket != NULL;
}

void bot_complain(struct bot *bot, const char *request, const char *answer)
{
    struct troupe *troupe = bot->troupe;
    if (troupe->trouble[0]) return;
    snprintf(troupe->trouble, sizeof troupe->trouble, "bot %d: %s: %s", (int)(bot - troupe->bots),
             request, answer);
}

struct place bot_container(const struct bot *bot, const char *container)
{
    struct place place = {.kind = PLACE_CHARACTER, .owner = bot->character};
    if (strcmp(container, "bank") == 0)
        place =
            (struct place){.kind = PLACE_ACCOUNT, .owner = wr_client_session(bot->client)->account};
    TEXT_COPY(place.label, container);
    return place;
}

struct place bot_purse(const struct bot *bot, const char *container)
{
    struct place place = bot_container(bot, container);
    TEXT_COPY(place.label, PLACE_PURSE);
    return place;
}

struct place bot_ground(const struct bot *bot)
{
    const struct wr_map *map = wr_client_map(bot->client);
    struct place place = {.kind = PLACE_MAP};
    if (map->kind == WR_MAP_PRIVATE)
        place = (struct place){.kind = PLACE_RUN, .owner = map->instance};
    TEXT_COPY(place.label, map->name);
    return place;
}

void bot_travel(struct bot *bot, const char *map)
{
    bot->settled = wr_enter_map(bot->client, map) < 0;
}

void bot_await(struct bot *bot, int sequence, struct move *move)
{
    if (sequence < 0) {
        bot_complain(bot, "an action", wr_error_text(sequence));
        return;
    }
    CHECK(bot->request_count < COUNT_OF(bot->requests));
    bot->requests[bot->request_count++] =
        (struct request_made){(uint16_t)sequence, move, bot->stranded};
    bot->troupe->doomed += bot->stranded;
    if (move) move->sent = true;
}

/* Any other refusal means that the server and the ledger disagree about where something is. */
static bool is_excused(const struct move *move, enum wr_result result)
{
    if (result == WR_NOT_FOUND) return move->kind == MOVE_PICK_UP;
    if (result == WR_CANCELLED) return move->kind == MOVE_TRADE;
    return result == WR_BUSY || result == WR_FULL || result == WR_DISK_FULL;
}

void bot_settle(struct bot *bot, struct move *move, enum wr_result result)
{
    struct troupe *troupe = bot->troupe;
    if (result == WR_OK) {
        for (uint32_t i = 0; i < move->change_count; i++)
            if (!move->changes[i].before.id) move->changes[i].after.id = bot->newest_item;
        ledger_confirm(&troupe->ledger, move);
        return;
    }
    troupe->refused_disk_full += result == WR_DISK_FULL;
    if (!is_excused(move, result))
        bot_complain(bot, "a move that the ledger allows was refused", wr_result_name(result));
    ledger_refuse(&troupe->ledger, move);
}

static void see_outcome(struct bot *bot, const struct wr_event *event)
{
    for (uint32_t i = 0; i < bot->request_count; i++) {
        struct request_made request = bot->requests[i];
        if (request.sequence != event->sequence) continue;
        bot->requests[i] = bot->requests[--bot->request_count];
        bot->troupe->doomed_confirmed += request.doomed && event->result == WR_OK;
        if (request.move) bot_settle(bot, request.move, event->result);
        return;
    }
}

static void see_transition(struct bot *bot, enum wr_result result)
{
    struct troupe *troupe = bot->troupe;
    bot->arriving = result == WR_OK;
    bot->arrived_us = wr_now_us();
    bot->settled = result != WR_OK;
    troupe->portals += result == WR_OK && troupe->mode == TROUPE_PLAYING;
    troupe->refused_disk_full += result == WR_DISK_FULL;
    if (result != WR_OK && result != WR_DISK_FULL)
        bot_complain(bot, "a portal was refused", wr_result_name(result));
}

static void see_lobby(struct bot *bot, const struct wr_event *event)
{
    char name[] = {'B', 'o', 't', (char)('a' + (bot - bot->troupe->bots)), '\0'};
    if (event->result != WR_OK) {
        bot_complain(bot, "logging in was refused", wr_result_name(event->result));
        return;
    }
    if (event->type == WR_EVENT_SELECTED) return;
    if (event->type == WR_EVENT_LOGGED_IN && event->logged_in.character) return;
    if (event->type == WR_EVENT_CREATED) bot->character = event->character->id;
    if (bot->character)
        wr_select_character(bot->client, bot->character);
    else
        wr_create_character(bot->client, name);
}

void bot_see(void *context, struct wr_client *client, const struct wr_event *event)
{
    struct bot *bot = context;
    (void)client;
    if (bot->troupe->login && roam_see(bot, event)) return;
    switch (event->type) {
    case WR_EVENT_LOGGED_IN:
    case WR_EVENT_CREATED:
    case WR_EVENT_SELECTED: see_lobby(bot, event); break;
    case WR_EVENT_TRANSITION: see_transition(bot, event->result); break;
    case WR_EVENT_FRAME:
        bot->settled |= bot->arriving;
        bot->arriving = false;
        break;
    case WR_EVENT_PONG: bot->pongs_due--; break;
    case WR_EVENT_OUTCOME: see_outcome(bot, event); break;
    case WR_EVENT_TRADE: barter_see(bot, event); break;
    case WR_EVENT_ITEM:
        if (!ledger_find(&bot->troupe->ledger, event->item->id)) bot->newest_item = event->item->id;
        break;
    case WR_EVENT_CLOSED:
        if (event->closed.reason != WR_CLOSE_LOST && event->closed.reason != WR_CLOSE_SHUTDOWN)
            bot_complain(bot, "closed", wr_close_reason_name(event->closed.reason));
        break;
    default: break;
    }
}
