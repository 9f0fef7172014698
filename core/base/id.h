/* Ids of accounts, characters, items, creatures and instances. One is never zero and never repeats:
 * 20 bits of incarnation, and 44 of a counter whose values the shards take in turn. A shard that
 * has used up its share aborts, so only what is about to be stored or shown may take one. */
#pragma once

#include <stdint.h>

enum { SHARDS_MAX = 1 << 10, INCARNATION_MAX = (1 << 20) - 1 };

struct id_source {
    uint64_t last;
    uint32_t stride;
};

/* Incarnations start at 1. */
struct id_source id_source_make(uint32_t incarnation, uint32_t shard, uint32_t shards);
uint64_t id_next(struct id_source *source);
uint32_t id_incarnation(uint64_t id);

/* The shard that owns an id or a key: xxh3 of its little-endian bytes, modulo `shards`. */
uint32_t id_shard(uint64_t id, uint32_t shards);
