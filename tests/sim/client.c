#include "tests/sim/client.h"

#include "tests/sim/behaviour.h"
#include "tests/sim/checks.h"

enum { HOARD_ONE_IN = 12, HOARD_MS_MAX = 3 * TOKEN_LIFE_MS };
enum { TURN_MS_MAX = 300, AWAY_MS_MAX = 2000, WINDOW_BYTES = 1 << 16, VIEW_CHECK_TURNS = 2 };

struct client *clients;

/* Connections that their clients have walked away from. The server must time them out. */
static ARRAY(struct wire *) abandoned;

void client_act(struct client *client, enum tally tally, int sequence)
{
    if (sequence >= 0) *ARRAY_PUSH(&client->actions) = (struct action){(uint16_t)sequence, tally};
}

static void hear_outcome(struct client *client, const struct wr_event *event)
{
    TRACE("client %u: action %u: %s", client->number, event->sequence,
          wr_result_name(event->result));
    for (uint32_t i = 0; i < client->actions.count; i++) {
        struct action action = client->actions.items[i];
        if (action.sequence != event->sequence) continue;
        client->actions.items[i] = client->actions.items[--client->actions.count];
        if (event->result == WR_OK) sim.outcome->tallies[action.tally]++;
        return;
    }
    sim_fail("client %u got an outcome for no action", client->number);
}

/* Nothing that it has sent on this connection will be answered any more. */
static void forget_requests(struct client *client)
{
    client->actions.count = client->place = 0;
    client->asking = client->at_portal = false;
    client->behaviour = NULL;
    client->stop_sequence = -1;
}

/* The rig follows it, unless the client was logging out, or keeps the token for later. */
static void hear_handoff(struct client *client, const struct wr_event *event)
{
    TRACE("client %u: is handed to server %u", client->number,
          event->handoff->port - CLUSTER_FIRST_PORT);
    forget_requests(client);
    bool hoards = sim_in_play() && !client->leaving && one_in(HOARD_ONE_IN);
    client->bot->stays_behind = hoards || client->leaving;
    client->asking = !client->bot->stays_behind;
    client->login = TALLY_token_logins;
    client->way = WAY_TRIED;
    if (!hoards) return;
    TALLY(tokens_hoarded);
    client->turn_ms = draw_end_ms(HOARD_MS_MAX);
    if (!one_in(4)) client->token = *event->handoff;
}

static void hear_close(struct client *client, const struct wr_event *event)
{
    unsigned reason = event->closed.reason;
    TRACE("client %u: closed: %s", client->number, event->closed.detail);
    REQUIRE(reason != WR_CLOSE_MALFORMED && reason != WR_CLOSE_OVERSIZED &&
                reason != WR_CLOSE_OUT_OF_ORDER && reason != WR_CLOSE_BAD_VERSION &&
                reason != WR_CLOSE_BAD_SERVER,
            "client %u kept to the protocol, and was closed: %s", client->number,
            event->closed.detail);
    REQUIRE(reason != WR_CLOSE_LOGGED_OUT || (client->leaving && client->actions.count == 0),
            "client %u was logged out unasked, or with an action unanswered", client->number);
    forget_requests(client);
    client->leaving = false;
    uint64_t back_ms = sim_now_ms() + draw_scale(AWAY_MS_MAX);
    client->turn_ms = MAX(client->turn_ms, back_ms);
}

static void hear_transition(struct client *client, const struct wr_event *event)
{
    TRACE("client %u: transition: %s", client->number,
          event->result == WR_OK ? event->map->name : wr_result_name(event->result));
    if (event->result == WR_OK && client->at_portal) TALLY(portals);
    if (event->result == WR_OK && event->map->kind == WR_MAP_PRIVATE) TALLY(dungeon_entries);
    client->at_portal = false;
    client->behaviour = NULL;
    client->turned_away = event->result == WR_FULL && !sim_in_play();
    if (event->result != WR_OK) return;
    client->input = -1;
    client->checking = false;
}

static void hear(struct bot *bot, const struct wr_event *event)
{
    struct client *client = bot->context;
    checks_heard(client, event);
    switch (event->type) {
    case WR_EVENT_OUTCOME: hear_outcome(client, event); break;
    case WR_EVENT_CLOSED: hear_close(client, event); break;
    case WR_EVENT_TRANSITION: hear_transition(client, event); break;
    case WR_EVENT_HANDOFF: hear_handoff(client, event); break;
    case WR_EVENT_VIEW_CHECKED: client->checking = false; break;
    case WR_EVENT_INVITED:
        client->invited_to[event->invitation.kind - WR_PARTY] = event->invitation.band;
        break;
    case WR_EVENT_TRADE:
        if (event->trade->state != WR_TRADE_INVITED) break;
        client->inviter = event->trade->partner;
        if (one_in(2)) client->behaviour = NULL;
        break;
    default: entry_hear(client, event);
    }
}

void clients_open(void)
{
    behaviours_choose();
    clients = memory_new(sim.options->clients, sizeof *clients);
    for (uint32_t i = 0; i < sim.options->clients; i++) {
        struct bot *bot = bot_new(sim.rig, "");
        clients[i] = (struct client){
            .number = i, .bot = bot, .sdk = bot->client, .identity = i, .registers = true};
        bot->transport = i % 3 == 2 ? TUNNEL_WS : TUNNEL_TCP; /* TLS would not follow the seed. */
        bot->observe = hear;
        bot->context = &clients[i];
        bot->address = 1 + draw(sim.options->clients);
    }
}

void clients_free(void)
{
    for (uint32_t i = 0; i < abandoned.count; i++) wire_hang_up(abandoned.items[i]);
    free(abandoned.items);
    for (uint32_t i = 0; i < sim.options->clients; i++) clients[i].bot->observe = NULL;
    for (uint32_t i = 0; i < sim.options->clients; i++) free(clients[i].actions.items);
    free(clients);
}

const struct wr_entity *client_self(const struct client *client)
{
    return wr_client_state(client->sdk) == WR_STATE_WORLD ? wr_view_self(client->sdk) : NULL;
}

uint64_t client_now_us(const struct client *client)
{
    return client->bot->rig->network.now.ms * 1000;
}

struct position client_locate(const struct client *client, const struct wr_entity *entity)
{
    struct wr_position at = wr_entity_position(entity, wr_view_tick(client->sdk));
    return (struct position){at.x, at.y, at.z};
}

static void connect_as(struct client *client, uint32_t identity)
{
    if (identity != client->identity) {
        client->resumable.account = 0;
        client->token.port = 0;
    }
    client->identity = identity;
    entry_connect(client);
}

static void check_view(struct client *client)
{
    if (client->checking) return;
    client->checking = wr_check_view(client->sdk) >= 0;
    client->input_before_check = client->input;
}

static void take_turn(struct client *client)
{
    client->turn_ms = sim_now_ms() + draw(TURN_MS_MAX);
    if (!client->bot->wire) {
        connect_as(client, client->number);
    } else if (client->leaving) {
        return;
    } else if (wr_client_state(client->sdk) != WR_STATE_WORLD) {
        entry_step(client);
    } else if (client_self(client)) {
        if (one_in(VIEW_CHECK_TURNS)) check_view(client);
        behaviours_step(client);
    }
}

void clients_step(void)
{
    for (struct client *client = clients; client < clients + sim.options->clients; client++) {
        if (client->stalled_until_ms && client->stalled_until_ms <= sim_now_ms())
            client_recover(client);
        if (client->turn_ms <= sim_now_ms()) take_turn(client);
    }
}

void client_stall(struct client *client, uint64_t until_ms)
{
    struct bot *bot = client->bot;
    if (!bot->wire) return;
    uint32_t how = draw(4);
    bot->mute = how < 2;
    bot->deaf = how > 0;
    bot->wire->window = draw_scale(1024);
    client->stalled_until_ms = until_ms;
    TALLY(client_stalls);
}

void client_recover(struct client *client)
{
    struct bot *bot = client->bot;
    bot->mute = bot->deaf = false;
    if (bot->wire) bot->wire->window = WINDOW_BYTES;
    client->stalled_until_ms = 0;
}

void client_vanish(struct client *client)
{
    struct bot *bot = client->bot;
    if (!bot->wire) return;
    TALLY(clients_vanished);
    if (!bot->wire->accepted || one_in(2)) {
        bot_hang_up(bot);
        return;
    }
    *ARRAY_PUSH(&abandoned) = bot->wire;
    bot->wire->window = draw_scale(WINDOW_BYTES);
    bot->wire = NULL;
    wr_client_lost(client->sdk, "vanished");
}

void client_intrude(struct client *client, const struct client *other)
{
    if (client == other) return;
    client->identity = other->identity;
    client->token.port = 0;
    client->resumable = one_in(2) ? other->resumable : (struct wr_session){0};
    client->resumable_at = other->resumable_at;
    entry_connect(client);
    TALLY(double_logins);
}

void client_steal_token(struct client *client, const struct client *other)
{
    if (!other->bot->handoff.port || client == other) return;
    client->identity = other->identity;
    client->resumable.account = 0;
    client->token = other->bot->handoff;
    if (one_in(4)) client->token.port = sim.servers[draw(sim.server_count)]->port;
    entry_connect(client);
    TALLY(tokens_stolen);
}

void client_leave(struct client *client, uint32_t away_ms)
{
    client->turn_ms = sim_now_ms() + away_ms;
    if (client->leaving) return;
    if (one_in(3) || wr_client_handoff(client->sdk))
        bot_hang_up(client->bot);
    else
        client->leaving = wr_logout(client->sdk) >= 0;
}

void client_return(struct client *client)
{
    client->token.port = 0;
    if (client->turn_ms <= sim_now_ms() && !client_self(client)) take_turn(client);
}

void client_stand(struct client *client)
{
    if (client->leaving || wr_client_state(client->sdk) != WR_STATE_WORLD) return;
    uint16_t epoch = wr_client_map(client->sdk)->epoch;
    if (client->stop_sequence > 0 && client->stop_epoch == epoch) return;
    client->stop_sequence = wr_stop(client->sdk);
    client->stop_epoch = epoch;
}

const char *client_awaits(const struct client *client)
{
    if (client->place && !client->leaving)
        return rig_stats(client->bot->rig).accounts < sim.rig->game.players
                   ? "it waits in the login queue beside a free seat"
                   : NULL;
    if (client->asking) return "its login or its request in the lobby is not answered";
    if (client->actions.count > 0) return "an action gets no outcome";
    if (client->leaving) return "its logout does not end";
    if (wr_client_state(client->sdk) != WR_STATE_WORLD) return NULL;
    const struct wr_ack *ack = wr_client_ack(client->sdk);
    if (!client_self(client)) return "it gets no snapshot";
    return ack && ack->sequence == client->stop_sequence ? NULL : "an input is not acknowledged";
}
