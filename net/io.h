/* All that connection logic asks of the kernel: operations that complete later. One shard's thread
 * owns an `io`. uring.c is the real one; tests supply their own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/timer.h"

struct conn;

enum io_op { IO_ACCEPT, IO_RECEIVE, IO_SEND };

struct completion {
    enum io_op op;
    struct conn *conn; /* NULL for IO_ACCEPT. */
    /* A new socket, or a count of bytes, which may fall short and is 0 at the end of input; or a
     * negated errno. -ECANCELED and -ENOBUFS end an operation and do no harm to the socket. */
    int32_t result;
    bool more;            /* The operation goes on. Otherwise this is its last completion. */
    const uint8_t *bytes; /* IO_RECEIVE. Good until the next call of `next`. */
    uint64_t address;     /* IO_ACCEPT. The same for every connection from one peer. */
};

struct io {
    /* Accepts one connection, or with `multishot` any number. */
    void (*accept)(struct io *io, bool multishot);
    /* Receives until the input ends. */
    void (*receive)(struct io *io, struct conn *conn, int socket);
    /* The bytes are lent until the completion. One at a time: two would interleave. */
    void (*send)(struct io *io, struct conn *conn, int socket, const uint8_t *bytes, uint32_t size);
    /* Asks an operation, or every accept, to end. Its last completion still comes. */
    void (*cancel)(struct io *io, enum io_op op, struct conn *conn);

    /* Sends the end of the stream. No send may be under way. */
    void (*finish)(struct io *io, int socket);
    /* No operation on the socket may be under way. */
    void (*close)(struct io *io, int socket);

    /* Takes one of the completions that were there when the shard woke. */
    bool (*next)(struct io *io, struct completion *completion);
    void (*wake)(struct io *io, uint32_t shard);
    struct moment (*now)(struct io *io);
    uint64_t (*now_ns)(struct io *io); /* Monotonic, and only for measuring. */
};
