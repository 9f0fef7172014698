/* A network in memory, with one `io` for each shard. It aborts if connection logic breaks a rule of
 * net/io.h. Deterministic. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/random.h"
#include "net/io.h"

/* An operation that a shard has started. */
struct operation {
    struct endpoint *endpoint; /* NULL is none. */
    struct conn *conn;
    bool cancelled;
};

/* One connection. The client's side is the test's to use, until it calls wire_hang_up(). */
struct wire {
    struct buffer to_server, to_client;
    uint32_t window; /* The most that `to_client` takes. */
    bool ended;      /* The server will send no more. */

    int socket;
    uint32_t shard; /* That accepts it. */
    uint64_t address;
    bool accepted, hung_up, closed;
    struct operation receive, send;
    const uint8_t *send_bytes;
    uint32_t send_size;
};

struct endpoint {
    struct io io;
    struct network *network;
    uint32_t shard;
    uint32_t accepts;
    bool multishot, accepts_cancelled, woken;
    ARRAY(struct completion) completions;
    uint32_t taken, received_taken;
    struct buffer received;
};

struct network {
    struct moment now;
    bool rough; /* Short reads and sends, late completions, and receives that run out of buffers. */
    struct random random;
    struct endpoint *endpoints;
    uint32_t shards;
    ARRAY(struct wire *) wires;
    int last_socket;
    uint32_t sockets_open, sockets_open_max;
    uint64_t mishaps; /* Of the rough kind. */
    uint64_t digest;  /* Of every byte that the server has sent: to whom, and when. */
};

void network_open(struct network *network, uint32_t shards);

/* As if the server had died: every wire ends. Those that clients still hold stay valid. */
void network_close(struct network *network);

static inline void network_pass(struct network *network, uint64_t ms)
{
    network->now.ms += ms;
    network->now.wall_ms += (int64_t)ms;
}

struct wire *network_connect(struct network *network, uint32_t shard, uint64_t address);
void wire_hang_up(struct wire *wire);
void wire_refuse(struct wire *wire); /* As when nothing listens. */

/* Completes what can be completed for a shard. Returns whether it has anything to wake for. */
bool network_gather(struct network *network, uint32_t shard);
