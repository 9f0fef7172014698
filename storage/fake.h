/* The store in memory, on the caller's thread, under the caller's clock. It keeps encoded records,
 * so the formats are exercised too. Deterministic. */
#pragma once

#include "storage/store.h"

/* Change these at any time. They apply to requests submitted from then on; `call` takes the
 * statuses and not the delays. */
struct fake_faults {
    uint32_t read_delay_ms, commit_delay_ms;
    enum store_status read_status, commit_status; /* Other than STORE_OK: the answer to each. */
};

typedef void fake_observer(void *context, uint32_t shard, const struct store_request *request);

struct store *fake_open(uint32_t shards);

/* Another server's way to the same rows, with its own ports, clock, faults and observers. The rows
 * last until all are closed. */
struct store *fake_share(struct store *store);

/* As when its lease is revoked: until fake_crash(), every commit fails, those under way too. */
void fake_fence(struct store *store);

struct fake_faults *fake_faults(struct store *store);

/* Tells of each request as a port takes it, in time to set the faults for that one. */
void fake_observe(struct store *store, fake_observer *observer, void *context);

/* Tells of each such request as it is answered. A commit with STORE_OK has then become durable. */
void fake_observe_answers(struct store *store, fake_observer *observer, void *context);

/* Sets the clock, and answers every flushed request whose delay has passed. A commit is applied
 * at that point and no sooner. */
void fake_advance(struct store *store, uint64_t now_ms);

/* Frees every request not yet polled, as a crash would, sets the number of ports for the next
 * server, and puts the clock back to zero. What was applied stays. */
void fake_crash(struct store *store, uint32_t shards);

/* Flips a bit of the stored value; a second call mends it. False if the key is absent. */
bool fake_damage(struct store *store, struct key key);

/* Rows under a prefix, damaged ones included. */
uint32_t fake_count(struct store *store, struct key prefix);
