/* How many connections each address has, on all shards together. Any thread may call; no call takes
 * a lock or waits for another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 127.0.0.1 and ::1. It is never limited: a proxy on this machine gives it to all its clients. */
enum { ADDRESS_LOCAL = 0 };

struct addresses;
struct address_count;

/* `each_max` of 0 is no limit. Release it with free(). */
struct addresses *addresses_new(uint32_t connections_max, uint32_t each_max);

/* Counts one more connection, or returns false if the address has its share. No address ever has
 * more, but of two that race for the last place both may be refused. */
bool addresses_take(struct addresses *addresses, uint64_t address, struct address_count **count);

/* Undoes a take, on any thread. NULL does nothing. */
void addresses_give(struct address_count *count);
