/* A fixed hash table of atomic words, each a fingerprint of an address above its count. A word
 * whose count is 0 is free. Two shards may each start a word for one address, so a connection first
 * counts itself and then adds up every word of its address. */
#include "net/addresses.h"

#include <stdatomic.h>
#include <xxhash.h>

#include "core/base/check.h"
#include "core/base/memory.h"

enum {
    COUNT_BITS = 20,
    COUNT_MASK = (1 << COUNT_BITS) - 1,
    WORDS_PER_CONNECTION = 2,
    WINDOW_WORDS = 64, /* Where an address may be. Half of all words are always free. */
};

struct address_count {
    _Atomic uint64_t word;
};

struct addresses {
    uint32_t each_max, windows;
    struct address_count counts[];
};

uint64_t address_of_ipv4(const uint8_t bytes[IPV4_BYTES])
{
    static const uint8_t loopback[IPV4_BYTES] = {127, 0, 0, 1};
    return memcmp(bytes, loopback, sizeof loopback) == 0 ? ADDRESS_LOCAL : address_word(bytes);
}

uint64_t address_of_ipv6(const uint8_t bytes[IPV6_BYTES])
{
    static const uint8_t mapped[IPV6_BYTES - IPV4_BYTES] = {[10] = 0xff, 0xff};
    if (memcmp(bytes, mapped, sizeof mapped) == 0) return address_of_ipv4(bytes + sizeof mapped);
    return (uint64_t)address_word(bytes) << 32 | address_word(bytes + 4); /* 0 for ::1. */
}

struct addresses *addresses_new(uint32_t connections_max, uint32_t each_max)
{
    CHECK(connections_max <= COUNT_MASK);
    uint32_t windows = each_max ? connections_max * WORDS_PER_CONNECTION : 0;
    struct addresses *addresses =
        memory_new(1, sizeof *addresses + (windows + WINDOW_WORDS) * sizeof *addresses->counts);
    addresses->each_max = each_max;
    addresses->windows = windows;
    return addresses;
}

/* Returns NULL if the window is full of other addresses. */
static struct address_count *count_one(struct address_count *window, uint64_t fingerprint)
{
    for (struct address_count *count = window; count < window + WINDOW_WORDS; count++) {
        uint64_t word = atomic_load(&count->word);
        while (word >> COUNT_BITS == fingerprint || (word & COUNT_MASK) == 0)
            if (atomic_compare_exchange_weak(&count->word, &word,
                                             (fingerprint << COUNT_BITS) + (word & COUNT_MASK) + 1))
                return count;
    }
    return NULL;
}

static uint64_t total(const struct address_count *window, uint64_t fingerprint)
{
    uint64_t sum = 0;
    for (const struct address_count *count = window; count < window + WINDOW_WORDS; count++) {
        uint64_t word = atomic_load(&count->word);
        if (word >> COUNT_BITS == fingerprint) sum += word & COUNT_MASK;
    }
    return sum;
}

bool addresses_take(struct addresses *addresses, uint64_t address, struct address_count **count)
{
    *count = NULL;
    if (addresses->each_max == 0 || address == ADDRESS_LOCAL) return true;
    XXH128_hash_t hash = XXH3_128bits(&address, sizeof address);
    struct address_count *window = &addresses->counts[hash.low64 % addresses->windows];
    uint64_t fingerprint = hash.high64 >> COUNT_BITS;

    struct address_count *counted = count_one(window, fingerprint);
    if (!counted || total(window, fingerprint) > addresses->each_max) {
        addresses_give(counted);
        return false;
    }
    *count = counted;
    return true;
}

void addresses_give(struct address_count *count)
{
    if (count) atomic_fetch_sub(&count->word, 1);
}
