/* The game servers that share one store, as last seen. Like the time it is an input: a plain value
 * that each shard is given about once a second, and whenever a member comes or goes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/random.h"
#include "core/protocol/codes.h"

enum { POOL_MEMBERS_MAX = 64, SERVER_NAME_BYTES_MAX = 63 };

enum server_role {
    ROLE_WHOLE, /* Both of the others, in one process. */
    ROLE_LOGIN, /* Runs no map and no script. It is no member of the pool. */
    ROLE_GAME,  /* Takes only tokens and resumptions. */
};

enum member_status { MEMBER_STARTING, MEMBER_OPEN, MEMBER_DRAINING };

struct pool_member {
    uint32_t incarnation;
    char name[SERVER_NAME_BYTES_MAX + 1];
    char host[HOST_BYTES_MAX + 1]; /* What clients dial. An IPv6 address has no brackets. */
    uint16_t port;
    enum member_status status;
    bool healthy;     /* It answers queries. This affects only which one is chosen. */
    uint32_t players; /* Accounts that have a seat or wait for one. Tokens are not among them. */
    uint32_t capacity;
};

/* The members are exactly the game servers that have a lease. */
struct server_pool {
    uint32_t horizon; /* The last incarnation that had been given out when the leases were read. */
    uint32_t count;
    struct pool_member members[POOL_MEMBERS_MAX];
};

/* NULL if it is no member. */
const struct pool_member *pool_find(const struct server_pool *pool, uint32_t incarnation);

/* Whether its lease is over, so that it can never commit again and whatever is read from now on is
 * its last word. One beyond the horizon is unknown, and counts as alive. */
bool pool_is_gone(const struct server_pool *pool, uint32_t incarnation);

/* Where a player goes: of the members that are healthy and open, other than `except`, the least
 * populated that is not full. If all are full, a random one, in whose queue it will wait. NULL if
 * there is none. `expected` is NULL, or for each member the players who are on their way there. */
const struct pool_member *pool_choose(const struct server_pool *pool, const uint32_t *expected,
                                      uint32_t except, struct random *random);
