/* The store contract. tests/storage holds every implementation to it.
 *
 * - A commit is atomic. It is applied only if every op's key is at its expected version, and is
 *   reported as STORE_OK only once it is durable. Any other status means that nothing changed.
 * - A shard's commits are applied, and answered, in the order that it submitted them.
 * - A shard's reads see its earlier commits, and every commit already reported to any shard. They
 *   never see what is not yet durable. A scan sees one moment.
 * - A damaged record is never taken for a missing one, and never overwritten or deleted.
 * - A commit that puts a record with a field out of range is STORE_FAILED.
 * - Every request is answered exactly once.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/store/request.h"

enum { STORE_PEEK_BYTES_MAX = 16 << 10 };

struct store {
    /* The port of one shard, which lasts as long as the store. */
    struct store_port *(*port)(struct store *store, uint32_t shard);

    /* Answers a request before returning. For start-up and tools; never for a shard's thread. */
    void (*call)(struct store *store, struct store_request *request);

    /* Appends the bytes that lie under a key, sound or not, up to STORE_PEEK_BYTES_MAX. False if
     * there are none to be had. Blocks, as `call`. */
    bool (*peek)(struct store *store, struct key key, struct buffer *value);

    /* No port may be in use. Frees the requests that were never polled. */
    void (*close)(struct store *store);
};
