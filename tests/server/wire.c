#include "tests/server/wire.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WIRES_MAX = 512, RECEIVE_BYTES = 4096 };

static struct wire wires[WIRES_MAX];
static size_t wire_count;

struct wire *wire_connect(void)
{
    CHECK(wire_count < WIRES_MAX);
    wires[wire_count] = (struct wire){.socket = server_dial(0)};
    return &wires[wire_count++];
}

void wire_close(struct wire *wire)
{
    if (wire->socket >= 0) close(wire->socket);
    wire->socket = -1;
    buffer_free(&wire->input);
}

void wires_free(void)
{
    while (wire_count > 0) wire_close(&wires[--wire_count]);
}

void wire_send(struct wire *wire, const void *bytes, size_t size)
{
    assert_int_equal(send(wire->socket, bytes, size, MSG_NOSIGNAL), size);
}

void append_request(struct buffer *bytes, struct request request)
{
    struct writer writer = {.bytes = buffer_reserve(bytes, ENCODED_BYTES_MAX),
                            .capacity = ENCODED_BYTES_MAX};
    request_encode(&writer, &request);
    bytes->size += (uint32_t)writer.size;
}

void wire_request(struct wire *wire, struct request request)
{
    struct buffer bytes = {0};
    append_request(&bytes, request);
    wire_send(wire, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

void wire_hello(struct wire *wire)
{
    wire_request(wire, (struct request){.type = REQUEST_HELLO, .hello = {1, 1}});
}

bool wire_poll(struct wire *wire, struct message *message)
{
    struct buffer *input = &wire->input;
    ssize_t size =
        recv(wire->socket, buffer_reserve(input, RECEIVE_BYTES), RECEIVE_BYTES, MSG_DONTWAIT);
    if (size > 0)
        input->size += (uint32_t)size;
    else if (size == 0 || errno != EAGAIN)
        wire->ended = true;

    size_t used;
    enum decode_status status = message_decode(input->bytes, input->size, message, &used);
    if (status == DECODE_MORE) return false;
    assert_int_equal(status, DECODE_OK);
    buffer_consume(input, used);
    return true;
}

static bool skip_to(struct wire *wire, enum message_type type, struct message *message)
{
    while (wire_poll(wire, message)) {
        if (message->type == type) return true;
        if (message->type == MESSAGE_CLOSE) fail_msg("closed: %s", message->close.detail);
    }
    assert_false(wire->ended);
    return false;
}

struct message wire_await(struct wire *wire, enum message_type type)
{
    struct message message = {0};
    AWAIT(skip_to(wire, type, &message));
    return message;
}

static struct message ask(struct wire *wire, struct request request, enum message_type answer)
{
    wire_request(wire, request);
    struct message message = wire_await(wire, answer);
    assert_int_equal(message.result, RESULT_OK);
    return message;
}

struct wire *wire_join(const char *name)
{
    struct request login = {.type = REQUEST_LOGIN_GUEST};
    struct request create = {.type = REQUEST_CREATE_CHARACTER};
    text_copy((char *)login.guest.bytes, sizeof login.guest.bytes, name);
    TEXT_COPY(create.name, name);

    struct wire *wire = wire_connect();
    wire_hello(wire);
    ask(wire, login, MESSAGE_LOGGED_IN);
    struct request select = {.type = REQUEST_SELECT_CHARACTER,
                             .character = ask(wire, create, MESSAGE_CREATED).character.id};
    assert_int_equal(ask(wire, select, MESSAGE_TRANSITION).transition.epoch, 1);
    return wire;
}

void assert_wire_closed(struct wire *wire, enum wr_close_reason reason)
{
    struct message message = wire_await(wire, MESSAGE_CLOSE);
    assert_string_equal(wr_close_reason_name(message.close.reason), wr_close_reason_name(reason));
    AWAIT(wire_poll(wire, &message) || wire->ended);
    assert_int_equal(message.type, MESSAGE_CLOSE);
    assert_true(wire->ended);
    wire_close(wire);
}
