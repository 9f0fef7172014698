/* Bare connections, for saying what the client library would not. They last until the end of the
 * test. */
#pragma once

#include "core/base/buffer.h"
#include "net/codec/codec.h"
#include "tests/server/server.h"

struct wire {
    int socket; /* -1 once closed. */
    bool ended; /* The server has closed its side. */
    struct buffer input;
};

void wires_free(void);

struct wire *wire_connect(void);
void wire_close(struct wire *wire);

void wire_send(struct wire *wire, const void *bytes, size_t size);
void wire_request(struct wire *wire, struct request request);
void wire_hello(struct wire *wire);

/* Takes the next message if it has come. Its spans are not to be read. */
bool wire_poll(struct wire *wire, struct message *message);

/* Waits for a message of that type, passing over others. */
struct message wire_await(struct wire *wire, enum message_type type);

/* Connects as a new guest, and returns at the TRANSITION into town, whose epoch is 1. */
struct wire *wire_join(const char *name);

/* A CLOSE with that reason comes, and then the end of the stream. */
void assert_wire_closed(struct wire *wire, enum wr_close_reason reason);

void append_request(struct buffer *bytes, struct request request);
