#include "core/base/id.h"

#include <xxhash.h>

#include "core/base/check.h"

enum { COUNTER_BITS = 44 };

struct id_source id_source_make(uint32_t incarnation, uint32_t shard, uint32_t shards)
{
    CHECK(incarnation >= 1 && incarnation <= INCARNATION_MAX);
    CHECK(shard < shards && shards <= SHARDS_MAX);
    return (struct id_source){(uint64_t)incarnation << COUNTER_BITS | shard, shards};
}

uint64_t id_next(struct id_source *source)
{
    uint64_t id = source->last + source->stride;
    CHECK(id >> COUNTER_BITS == source->last >> COUNTER_BITS);
    return source->last = id;
}

uint32_t id_incarnation(uint64_t id)
{
    return (uint32_t)(id >> COUNTER_BITS);
}

uint32_t id_shard(uint64_t id, uint32_t shards)
{
    uint8_t bytes[8];
    for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(id >> 8 * i);
    return (uint32_t)(XXH3_64bits(bytes, sizeof bytes) % shards);
}
