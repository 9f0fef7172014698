/* A client's way into the world: a login of some kind, a resume or a token, then a character. */
#include <stdio.h>

#include "net/ticket.h"
#include "tests/sim/client.h"
#include "tests/sim/limits.h"

enum { RETRY_MS_MAX = 2000, TICKET_LIFE_S = 60, PATIENCE_TURNS = 30 };

/* A game server takes only tokens and resumptions. */
void entry_connect(struct client *client)
{
    struct rig *server = sim.rig;
    client->way = WAY_AFRESH;
    if (client->token.port) {
        client->way = WAY_TOKEN;
        server = cluster_find(sim.cluster, client->token.port);
    } else if (client->resumable.account && !one_in(3)) {
        client->way = WAY_RESUME;
        server = client->resumable_at;
    }
    TRACE("client %u: connects to server %u as player%u", client->number, server->number,
          client->identity);
    client->bot->shard = draw(SIM_SHARDS_MAX);
    bot_dial(client->bot, server);
    client->turn_ms = sim_now_ms();
}

static int log_in_afresh(struct client *client)
{
    char name[WR_SECRET_BYTES] = {0}, ticket[TICKET_BYTES_MAX + 1];
    snprintf(name, sizeof name, "player%u", client->identity);
    switch (client->identity % 3) {
    case 0: client->login = TALLY_guest_logins; return wr_login_guest(client->sdk, (uint8_t *)name);
    case 1:
        client->login = TALLY_password_logins;
        if (client->registers) return wr_register(client->sdk, name, "the right password");
        bool mistypes = sim_in_play() && one_in(10);
        return wr_login(client->sdk, name, mistypes ? "a wrong password" : "the right password");
    default:
        client->login = TALLY_ticket_logins;
        CHECK(ticket_mint(ticket, TICKET_KEY, name, sim_wall_ms() / SECOND_MS + TICKET_LIFE_S));
        return wr_login_ticket(client->sdk, ticket);
    }
}

static int log_in(struct client *client)
{
    enum way way = client->way;
    client->way = WAY_TRIED;
    client->login = way == WAY_TOKEN ? TALLY_token_logins : TALLY_NONE;
    if (way == WAY_RESUME) return wr_resume(client->sdk, &client->resumable);
    if (way == WAY_TOKEN) {
        client->token.port = 0;
        return wr_login_token(client->sdk, client->token.token);
    }
    if (client->bot->rig == sim.rig) return log_in_afresh(client);
    bot_hang_up(client->bot);
    return WR_ERROR_STATE;
}

/* There are few enough names that clients sometimes race for one. */
static int create(struct client *client)
{
    uint32_t number = draw(4 * sim.options->clients + 4);
    char name[16];
    snprintf(name, sizeof name, "Hero%c%c%c", 'a' + number % 26, 'a' + number / 26 % 26,
             'a' + number / (26 * 26));
    return wr_create_character(client->sdk, name);
}

static int ask(struct client *client)
{
    if (wr_client_state(client->sdk) == WR_STATE_GREETED) return log_in(client);
    if (!client->listed) {
        client->character = client->characters = 0;
        return wr_list_characters(client->sdk);
    }
    if (!client->character || one_in(20)) return create(client);
    return wr_select_character(client->sdk, client->character);
}

void entry_step(struct client *client)
{
    if (wr_client_handoff(client->sdk))
        bot_hang_up(client->bot);
    else if (!client->asking)
        client->asking = ask(client) >= 0;
    else if (client->place && one_in(PATIENCE_TURNS))
        client_leave(client, 0);
}

static void hear_login(struct client *client, const struct wr_event *event)
{
    client->listed = false;
    client->place = 0;
    if (event->result == WR_OK) {
        sim.outcome->tallies[client->login]++;
        client->resumable = *wr_client_session(client->sdk);
        client->resumable_at = client->bot->rig;
        client->asking = event->logged_in.character != 0;
    } else if (event->result == WR_EXPIRED) {
        client->resumable.account = 0;
    }
    if (client->login == TALLY_password_logins &&
        (event->result == WR_OK || event->result == WR_NAME_TAKEN ||
         event->result == WR_BAD_CREDENTIALS))
        client->registers = event->result == WR_BAD_CREDENTIALS;
}

void entry_hear(struct client *client, const struct wr_event *event)
{
    bool ok = event->result == WR_OK;
    switch (event->type) {
    case WR_EVENT_CHARACTER:
        if (one_in(++client->characters)) client->character = event->character->id;
        return;
    case WR_EVENT_QUEUED:
        REQUIRE(client->asking && (client->place == 0 || event->place <= client->place),
                "client %u is queued unasked, or goes back in the queue", client->number);
        client->place = event->place;
        return;
    case WR_EVENT_LOGGED_IN:
    case WR_EVENT_LISTED:
    case WR_EVENT_CREATED:
    case WR_EVENT_SELECTED: break;
    default: return;
    }
    REQUIRE(client->asking, "client %u got an answer to no request", client->number);
    TRACE("client %u: answer of type %d: %s", client->number, event->type,
          wr_result_name(event->result));
    client->asking = false;
    if (event->type == WR_EVENT_LOGGED_IN) hear_login(client, event);
    if (event->type == WR_EVENT_LISTED) client->listed = ok;
    if (event->type == WR_EVENT_SELECTED && event->result == WR_NOT_FOUND) client->listed = false;
    if (event->type == WR_EVENT_CREATED && ok) client->character = event->character->id;
    if (event->type == WR_EVENT_SELECTED && ok)
        TRACE("client %u: is character %" PRIu64, client->number, event->character->id);
    client->turn_ms = sim_now_ms() + (ok ? 0 : draw_scale(RETRY_MS_MAX));
}
