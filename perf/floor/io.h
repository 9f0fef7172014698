/* The floor's own io_uring, so that no change to the server's can move the floor. */
#pragma once

#include <liburing.h>
#include <stdbool.h>
#include <stdint.h>

enum op { OP_ACCEPT, OP_RECEIVE, OP_SEND };

struct io {
    struct io_uring ring;
    struct io_uring_buf_ring *buffer_ring;
    uint8_t *buffers;
};

struct completion {
    enum op op;
    int socket, result;
    bool more;            /* The operation is still armed. */
    const uint8_t *bytes; /* Received, and good until the handler returns. */
};

typedef void io_handler(void *context, const struct completion *completion);

/* Returns 0 or a negated errno. It lasts as long as the process. */
int io_open(struct io *io);

void io_accept(struct io *io, int listener);
void io_receive(struct io *io, int socket);
void io_send(struct io *io, int socket, const uint8_t *bytes, uint32_t size);

/* Submits, sleeps whatever completes meanwhile, and then hands over all that has. */
void io_run(struct io *io, int64_t sleep_ns, io_handler *handle, void *context);
