#include "perf/floor/conn.h"

#include <errno.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "net/codec/codec.h"
#include "perf/floor/talk.h"

enum { INPUT_BYTES_MAX = 2 * REQUEST_BYTES_MAX };

uint32_t conn_output_capacity(const struct options *options)
{
    return 2 * (TICK_HZ / options->send_hz * options->frame_bytes + ENCODED_BYTES_MAX);
}

static void flush(struct floor *floor, int socket)
{
    struct conn *conn = &floor->conns[socket];
    if (conn->sending || conn->output_size == 0) return;
    conn->sending = true;
    io_send(&floor->io, socket, conn->output, conn->output_size);
}

/* The kernel owns the output, and the descriptor must not be reused, until both operations end. */
static void wind_up(struct conn *conn, int socket)
{
    if (conn->state != CONN_CLOSING || conn->sending) return;
    shutdown(socket, SHUT_RDWR);
    if (conn->receiving) return;
    close(socket);
    free(conn->output);
    free(conn->input);
    *conn = (struct conn){0};
}

static void on_accept(struct floor *floor, const struct completion *completion)
{
    int socket = completion->result;
    if (!completion->more) io_accept(&floor->io, completion->socket);
    if (socket >= SOCKETS_MAX) close(socket);
    if (socket < 0 || socket >= SOCKETS_MAX) return;

    floor->conns[socket] = (struct conn){.output = memory_new(1, floor->output_capacity),
                                         .input = memory_new(1, INPUT_BYTES_MAX),
                                         .receiving = true};
    floor->sockets_end = MAX(floor->sockets_end, socket + 1);
    io_receive(&floor->io, socket);
}

static void take_input(struct floor *floor, struct conn *conn, const uint8_t *bytes, size_t size)
{
    if (conn->input_size > 0) {
        CHECK(conn->input_size + size <= INPUT_BYTES_MAX);
        memcpy(conn->input + conn->input_size, bytes, size);
        bytes = conn->input;
        size += conn->input_size;
    }
    while (size > 0 && conn->state != CONN_CLOSING) {
        struct request request;
        size_t used;
        enum decode_status status = request_decode(bytes, size, &request, &used);
        if (status == DECODE_MORE) break;
        if (status != DECODE_OK) {
            talk_close(floor, conn, status == DECODE_OVERSIZED ? CLOSE_OVERSIZED : CLOSE_MALFORMED);
            return;
        }
        talk_answer(floor, conn, &request);
        bytes += used;
        size -= used;
    }
    if (size > 0) memmove(conn->input, bytes, size);
    conn->input_size = (uint32_t)size;
}

static void on_receive(struct floor *floor, const struct completion *completion)
{
    int socket = completion->socket;
    struct conn *conn = &floor->conns[socket];
    if (completion->result > 0 && conn->state != CONN_CLOSING) {
        uint32_t size_before = conn->output_size;
        take_input(floor, conn, completion->bytes, (size_t)completion->result);
        if (conn->output_size > size_before) flush(floor, socket);
    }
    if (!completion->more && (completion->result > 0 || completion->result == -ENOBUFS)) {
        io_receive(&floor->io, socket);
    } else if (!completion->more) {
        conn->receiving = false;
        conn->state = CONN_CLOSING;
    }
    wind_up(conn, socket);
}

static void on_send(struct floor *floor, const struct completion *completion)
{
    struct conn *conn = &floor->conns[completion->socket];
    conn->sending = false;
    if (completion->result < 0) conn->state = CONN_CLOSING;
    conn->output_size =
        completion->result < 0 ? 0 : conn->output_size - (uint32_t)completion->result;
    if (conn->output_size > 0) {
        memmove(conn->output, conn->output + completion->result, conn->output_size);
        flush(floor, completion->socket);
    }
    wind_up(conn, completion->socket);
}

void conn_complete(void *context, const struct completion *completion)
{
    switch (completion->op) {
    case OP_ACCEPT: on_accept(context, completion); break;
    case OP_RECEIVE: on_receive(context, completion); break;
    case OP_SEND: on_send(context, completion); break;
    }
}

void conn_step(struct floor *floor, uint64_t slice)
{
    uint32_t tick = (uint32_t)(slice / SLICES), ticks_per_send = TICK_HZ / floor->options.send_hz;
    /* Neighbours flush on different ticks, so that every tick has the same load. */
    uint32_t turn = tick;
    for (int socket = (int)(slice % SLICES); socket < floor->sockets_end;
         socket += SLICES, turn++) {
        struct conn *conn = &floor->conns[socket];
        if (conn->state != CONN_WORLD) continue;
        talk_tick(floor, conn, tick);
        if (turn % ticks_per_send == 0) flush(floor, socket);
    }
}
