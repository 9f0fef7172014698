#include "core/base/id.h"

#include <xxhash.h>

#include "core/base/check.h"

enum { COUNTER_BITS = 34, SHARD_BITS = 10 };

struct id_source id_source_make(uint32_t incarnation, uint32_t shard)
{
    CHECK(incarnation >= 1 && incarnation <= INCARNATION_MAX && shard < SHARDS_MAX);
    return (struct id_source){((uint64_t)incarnation << SHARD_BITS | shard) << COUNTER_BITS};
}

uint64_t id_next(struct id_source *source)
{
    source->last++;
    CHECK(source->last % ((uint64_t)1 << COUNTER_BITS) != 0);
    return source->last;
}

uint32_t id_shard(uint64_t id, uint32_t shards)
{
    uint8_t bytes[8];
    for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(id >> 8 * i);
    return (uint32_t)(XXH3_64bits(bytes, sizeof bytes) % shards);
}
