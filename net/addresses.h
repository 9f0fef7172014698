/* How many connections each address has, on all shards together. Any thread may call; no call takes
 * a lock or waits for another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* 127.0.0.1 and ::1. It is never limited: a proxy on this machine gives it to all its clients. */
enum { ADDRESS_LOCAL = 0 };

/* A peer that was gone before it could be asked. No real one has this address. */
#define ADDRESS_UNKNOWN UINT64_MAX

enum { IPV4_BYTES = 4, IPV6_BYTES = 16 };

/* Four bytes of an address, in the order in which they are sent. */
static inline uint32_t address_word(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* What stands for a peer: its IPv4 address, its IPv6 network of 64 bits, or ADDRESS_LOCAL. */
uint64_t address_of_ipv4(const uint8_t bytes[IPV4_BYTES]);
uint64_t address_of_ipv6(const uint8_t bytes[IPV6_BYTES]);

struct addresses;
struct address_count;

/* `each_max` of 0 is no limit. Release it with free(). */
struct addresses *addresses_new(uint32_t connections_max, uint32_t each_max);

/* Counts one more connection, or returns false if the address has its share. No address ever has
 * more, but of two that race for the last place both may be refused. */
bool addresses_take(struct addresses *addresses, uint64_t address, struct address_count **count);

/* Undoes a take, on any thread. NULL does nothing. */
void addresses_give(struct address_count *count);
