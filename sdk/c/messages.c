/* What each server message does to a client. The state changes before the event is raised, so a
 * callback can make the next request. */
#include "sdk/c/state.h"

static const char *on_welcome(struct wr_client *client, const struct message *m)
{
    if (m->welcome.version != PROTOCOL_VERSION) return "a version that was not offered";
    struct wr_server *server = &client->known.server;
    *server = (struct wr_server){
        .version = m->welcome.version,
        .tick_hz = m->welcome.tick_hz,
        .send_hz = m->welcome.send_hz,
        .methods = m->welcome.methods,
        .idle_timeout_s = m->welcome.idle_timeout_s,
        .resume_s = m->welcome.resume_s,
    };
    TEXT_COPY(server->world, m->welcome.world);
    client->known.has_server = true;
    RAISE(client, .type = WR_EVENT_WELCOME, .server = server);
    return NULL;
}

/* A PING's value is the time at which it was queued. */
static void on_pong(struct wr_client *client, const struct message *m, uint64_t now_us)
{
    uint32_t round_trip_us = (uint32_t)now_us - m->pong.ping;
    uint64_t age_us = round_trip_us / 2 + (uint64_t)m->pong.into_tick_ms * US_PER_MS;
    client->known.clock =
        (struct wr_clock){client->known.server.tick_hz, m->pong.tick, now_us - age_us};
    RAISE(client, .type = WR_EVENT_PONG, .pong = {round_trip_us, m->pong.tick});
}

static void on_probe(struct wr_client *client, uint64_t now_us)
{
    /* If the queue is full, what it holds is answer enough. */
    (void)wr_ping(client, now_us);
    RAISE(client, .type = WR_EVENT_PROBE);
}

static void on_logged_in(struct wr_client *client, const struct message *m)
{
    struct wr_event event = {.type = WR_EVENT_LOGGED_IN, .result = m->result};
    if (m->result == RESULT_OK) {
        client->state = WR_STATE_LOBBY;
        client->session.account = m->logged_in.account;
        memcpy(client->session.secret, m->logged_in.secret.bytes, SECRET_BYTES);
        event.logged_in.account = m->logged_in.account;
        event.logged_in.character = m->logged_in.character;
    }
    client->waiting = m->result == RESULT_OK && m->logged_in.character != 0;
    wr_client_raise(client, &event);
}

static void on_handoff(struct wr_client *client, const struct message *m)
{
    struct wr_handoff *handoff = client->handoff = NEW(struct wr_handoff);
    TEXT_COPY(handoff->host, m->handoff.host);
    handoff->port = m->handoff.port;
    memcpy(handoff->token, m->handoff.token.bytes, SECRET_BYTES);
    client->state = WR_STATE_HANDED_OFF;
    client->output.size = 0;
    RAISE(client, .type = WR_EVENT_HANDOFF, .handoff = handoff);
}

static struct wr_character character_from(const struct message *m)
{
    struct wr_character character = {.id = m->character.id, .level = m->character.level};
    TEXT_COPY(character.name, m->character.name);
    TEXT_COPY(character.map, m->character.map);
    return character;
}

static void on_character(struct wr_client *client, const struct message *m)
{
    struct wr_character character = character_from(m);
    RAISE(client, .type = WR_EVENT_CHARACTER, .character = &character);
}

/* An answer that carries nothing but its result. */
static void on_answer(struct wr_client *client, enum wr_event_type type, uint8_t result)
{
    client->waiting = false;
    RAISE(client, .type = type, .result = result);
}

static void on_created(struct wr_client *client, const struct message *m)
{
    struct wr_character character = character_from(m);
    client->waiting = false;
    RAISE(client, .type = WR_EVENT_CREATED, .character = &character);
}

/* The client goes on waiting, for the TRANSITION. */
static void on_selected(struct wr_client *client, const struct message *m)
{
    client->known.character = character_from(m);
    client->known.has_character = true;
    client->items.count = client->purses.count = 0;
    RAISE(client, .type = WR_EVENT_SELECTED, .character = &client->known.character);
}

static void on_transition(struct wr_client *client, const struct transition *transition)
{
    wr_view_clear(client);
    struct wr_map *map = &client->known.map;
    *map = (struct wr_map){
        .instance = transition->instance,
        .epoch = transition->epoch,
        .kind = transition->kind,
        .view_radius = transition->view_radius,
        .left = transition->bounds.left,
        .top = transition->bounds.top,
        .right = transition->bounds.right,
        .bottom = transition->bounds.bottom,
        .arrival = wr_position_from(transition->at),
        .heading = transition->heading,
        .speed = transition->speed,
    };
    TEXT_COPY(map->name, transition->map);
    TEXT_COPY(map->title, transition->title);
    TEXT_COPY(map->description, transition->description);
    client->known.has_map = true;
    client->known.has_ack = false;
    wr_play_leave_map(client);
    client->waiting = false;
    client->state = WR_STATE_WORLD;
    RAISE(client, .type = WR_EVENT_TRANSITION, .map = map);
}

static const char *on_frame(struct wr_client *client, const struct frame *frame, uint64_t now_us)
{
    struct wr_known *known = &client->known;
    client->stats.frames++;
    wr_clock_reach(&known->clock, known->server.tick_hz, frame->tick, now_us);
    if (frame->has_ack) {
        known->ack = (struct wr_ack){frame->ack, frame->tick};
        known->has_ack = true;
    }
    const char *fault = wr_view_apply(client, frame);
    if (fault) return fault;
    RAISE(client, .type = WR_EVENT_FRAME,
          .frame = {frame->tick, frame->reset, frame->has_ack, frame->ack});
    return NULL;
}

const char *wr_client_handle(struct wr_client *client, const struct message *m, uint64_t now_us)
{
    switch (m->type) {
    case MESSAGE_WELCOME: return on_welcome(client, m);
    case MESSAGE_CLOSE: wr_client_close(client, m->close.reason, m->close.detail); break;
    case MESSAGE_PONG: on_pong(client, m, now_us); break;
    case MESSAGE_PROBE: on_probe(client, now_us); break;
    case MESSAGE_QUEUED: RAISE(client, .type = WR_EVENT_QUEUED, .place = m->place); break;
    case MESSAGE_HANDOFF: on_handoff(client, m); break;
    case MESSAGE_LOGGED_IN: on_logged_in(client, m); break;
    case MESSAGE_CHARACTER: on_character(client, m); break;
    case MESSAGE_LISTED: on_answer(client, WR_EVENT_LISTED, m->result); break;
    case MESSAGE_CREATED:
        if (m->result == RESULT_OK)
            on_created(client, m);
        else
            on_answer(client, WR_EVENT_CREATED, m->result);
        break;
    case MESSAGE_SELECTED:
        if (m->result == RESULT_OK)
            on_selected(client, m);
        else
            on_answer(client, WR_EVENT_SELECTED, m->result);
        break;
    case MESSAGE_TRANSITION:
        if (m->result == RESULT_OK)
            on_transition(client, &m->transition);
        else
            on_answer(client, WR_EVENT_TRANSITION, m->result);
        break;
    case MESSAGE_FRAME: return on_frame(client, &m->frame, now_us);
    case MESSAGE_OUTCOME:
        RAISE(client, .type = WR_EVENT_OUTCOME, .result = m->result, .sequence = m->outcome);
        break;
    case MESSAGE_VIEW_TRUTH:
        return wr_view_compare(client, m->truth.tick, m->truth.entities, m->truth.stale);
    default: return wr_play_handle(client, m, now_us);
    }
    return NULL;
}
