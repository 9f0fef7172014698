/* What the troupe does in a pool, where a server may fail while the others play on. */
#pragma once

#include "tests/crash/bots/troupe.h"

struct presence {
    uint32_t bots;  /* That are in the world, and are not travelling. */
    uint32_t laden; /* Of those, the ones with something to drop. */
    uint32_t moves_in_flight;
};

/* At the server with that address, or with NULL at all of them. */
struct presence troupe_presence(struct troupe *troupe, const char *address);

/* That server has been paused, and half of its laden bots wait for it. The others hang up and log
 * in again, as do all who are sent there, until `paused` is cleared. */
void troupe_strand(struct troupe *troupe, const char *address);

/* Those who wait ask it for more moves. It must have lost its lease. */
void troupe_tempt(struct troupe *troupe);

/* Whether each is connected, and has been in the world since it logged in. */
bool troupe_is_back(const struct troupe *troupe);

bool troupe_has_left(const struct troupe *troupe);
