#include "perf/floor/talk.h"

#include "net/codec/envelope.h"

enum { MAP_TILES = 128, SPEED = 512, FRAME_HAS_ACK = 2, FRAMES_AHEAD_MAX = TICK_HZ };

static void put(const struct floor *floor, struct conn *conn, const struct message *message)
{
    struct writer writer = {conn->output, floor->output_capacity, conn->output_size, false};
    message_encode(&writer, message);
    if (writer.failed)
        conn->state = CONN_CLOSING;
    else
        conn->output_size = (uint32_t)writer.size;
}

#define PUT(floor, conn, ...) put(floor, conn, &(struct message){__VA_ARGS__})

void talk_close(const struct floor *floor, struct conn *conn, enum close_reason reason)
{
    PUT(floor, conn, .type = MESSAGE_CLOSE, .close.reason = (uint8_t)reason);
    conn->state = CONN_CLOSING;
}

static void enter_world(const struct floor *floor, struct conn *conn, uint64_t character)
{
    static const struct message transition = {
        .type = MESSAGE_TRANSITION,
        .transition = {.epoch = 1,
                       .instance = 1,
                       .at = {MAP_TILES / 2 * TILE_UNITS, MAP_TILES / 2 * TILE_UNITS, 0},
                       .speed = SPEED,
                       .bounds = {0, 0, MAP_TILES, MAP_TILES},
                       .map = "floor"},
    };
    conn->state = CONN_WORLD;
    PUT(floor, conn, .type = MESSAGE_SELECTED, .character = {character, 1, "Nobody", "floor"});
    put(floor, conn, &transition);
    /* The tick before, since this one's step may be still to come. */
    PUT(floor, conn, .type = MESSAGE_FRAME,
        .frame = {.tick = (uint32_t)(floor->steps / SLICES - 1), .reset = true});
}

static void answer_in_lobby(struct floor *floor, struct conn *conn, const struct request *request)
{
    switch (request->type) {
    case REQUEST_HELLO:
        PUT(floor, conn, .type = MESSAGE_WELCOME,
            .welcome = {.version = 1,
                        .tick_hz = TICK_HZ,
                        .send_hz = (uint8_t)floor->options.send_hz,
                        .methods = METHOD_TICKET,
                        .idle_timeout_s = 30,
                        .world = "The floor"});
        break;
    case REQUEST_LOGIN_TICKET:
        PUT(floor, conn, .type = MESSAGE_LOGGED_IN, .logged_in.account = ++floor->last_id);
        break;
    case REQUEST_LIST_CHARACTERS: PUT(floor, conn, .type = MESSAGE_LISTED); break;
    case REQUEST_CREATE_CHARACTER:
        PUT(floor, conn, .type = MESSAGE_CREATED,
            .character = {++floor->last_id, 1, "Nobody", "floor"});
        break;
    case REQUEST_SELECT_CHARACTER: enter_world(floor, conn, request->character); break;
    default: talk_close(floor, conn, CLOSE_OUT_OF_ORDER); break;
    }
}

void talk_answer(struct floor *floor, struct conn *conn, const struct request *request)
{
    switch (request->type) {
    case REQUEST_WALK:
    case REQUEST_STOP:
    case REQUEST_GO_TO:
        conn->ack = request->sequence;
        conn->has_ack = true;
        break;
    case REQUEST_PING:
        PUT(floor, conn, .type = MESSAGE_PONG,
            .pong = {request->ping, (uint32_t)(floor->now_ms / TICK_MS),
                     (uint16_t)(floor->now_ms % TICK_MS)});
        break;
    case REQUEST_LOGOUT: talk_close(floor, conn, CLOSE_LOGGED_OUT); break;
    default:
        if (conn->state == CONN_LOBBY) answer_in_lobby(floor, conn, request);
        break;
    }
}

/* A client ignores what follows the last field, so the padding is whatever this connection's output
 * last held there. No length prefix gives 129 or 16,386 bytes in all: those come out one short. */
static void put_frame(const struct floor *floor, struct conn *conn, uint32_t tick)
{
    uint32_t bytes = floor->options.frame_bytes;
    uint32_t length = bytes - varint_size(bytes - varint_size(bytes - 1));
    if (varint_size(length) + length > bytes) length--;

    struct writer writer = {conn->output + conn->output_size, bytes, 0, false};
    write_varint(&writer, length);
    conn->output_size += (uint32_t)writer.size + length;
    write_u8(&writer, MESSAGE_FRAME);
    write_u8(&writer, conn->has_ack ? FRAME_HAS_ACK : 0);
    write_u32(&writer, tick);
    write_varint(&writer, 0);
    write_u16(&writer, conn->ack);
}

/* Frames fall on random ticks, as a game's do. Evenly spaced ones would share a flush less often,
 * and so cost more sends. One that an acknowledgement forces stands in for a later one. */
void talk_tick(struct floor *floor, struct conn *conn, uint32_t tick)
{
    const struct options *options = &floor->options;
    if (conn->output_size + options->frame_bytes + ENCODED_BYTES_MAX > floor->output_capacity)
        return;
    double draw = (double)(random_next(&floor->random) >> 11) * 0x1p-53;
    conn->frames_owed += draw * TICK_HZ < options->frame_hz;
    if (!conn->has_ack && conn->frames_owed <= 0) return;

    put_frame(floor, conn, tick);
    conn->has_ack = false;
    conn->frames_owed = MAX(conn->frames_owed - 1, -FRAMES_AHEAD_MAX);
}
