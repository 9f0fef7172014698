/* How other threads get things done on the shards, which never wait for them. */
#pragma once

#include "net/shard.h"

enum { VISIT_EVERY_SHARD = -1, PROMISES_MAX = 64 };

struct visits;

/* Runs on a shard's thread, between two wakes, and a wake follows at once. It must be brief. The
 * realm may be draining or stopped. */
typedef void visitor(void *context, struct shard *shard, uint32_t index);

/* `wake` gets `context`. */
struct visits *visits_new(uint32_t shards, void (*wake)(void *context, uint32_t shard),
                          void *context);

/* Once the shards and the callers are gone. Frees the promises that were never kept. */
void visits_free(struct visits *visits);

/* From any thread but a shard's. Runs `visit` on one shard, or on all at the same time, and returns
 * whether it ran on each. It gives up on those that have not begun by the timeout or by
 * visits_end(). Either way no shard uses `context` afterwards. */
bool visits_pay(struct visits *visits, int32_t shard, visitor *visit, void *context,
                uint32_t timeout_ms);

/* On the shard's own thread: runs the visit that waits for it, if any. */
void visits_receive(struct visits *visits, struct shard *shard, uint32_t index);

/* The shards receive no more, so nobody waits for them any longer. */
void visits_end(struct visits *visits);

/* An answer that a shard gives later than the visit that asked for it. Its memory outlives a caller
 * who gives up waiting, so the shard may write to it whenever it likes. */
struct promise;

/* With `size` zeroed bytes of data. NULL if PROMISES_MAX are open. Pass it to exactly one
 * promise_await(), or to promise_cancel() if no shard has got it. */
struct promise *promise_new(struct visits *visits, size_t size);
void promise_cancel(struct promise *promise);

/* The same address for as long as the promise lasts. */
void *promise_data(const struct promise *promise);

/* On any shard, once, and as the last use of the promise and its data. Never blocks. */
void promise_keep(struct promise *promise);

/* Returns the data, which the caller frees. NULL at the timeout or after visits_end(), when the
 * work may yet be done: the data is then freed with free() alone, so it should own nothing. */
void *promise_await(struct promise *promise, uint32_t timeout_ms);
