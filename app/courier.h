/* The thread that runs a server's hub, and the link behind it. Called from the main thread. */
#pragma once

#include "net/bus/hub.h"
#include "net/bus/nats.h"

struct courier;

/* `nats` is NULL for a server that is alone; its `context` and `wake` are not read. NULL, with one
 * line in `error`, on failure. It needs no incarnation yet, so it can come before registering. */
struct courier *courier_open(const struct nats_options *nats, char *error, size_t error_size);

/* Returns the hub, for the shards' options. `wake` is called from the courier's thread. */
struct hub *courier_start(struct courier *courier, uint32_t shards, uint32_t incarnation,
                          void (*wake)(void *context, uint32_t shard), void *context);

/* After the shards have stopped, and before what `wake` uses is gone. Sends what is left. */
void courier_close(struct courier *courier);
