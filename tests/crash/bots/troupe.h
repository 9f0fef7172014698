/* The bots, with their ledger. They know a server only by its address. */
#pragma once

#include <worldring/client.h>

#include "core/base/random.h"
#include "tests/crash/bots/ledger.h"

enum { TROUPE_BOTS = 24, BOT_REQUESTS_MAX = 3, TROUBLE_BYTES = 256 };

enum troupe_mode {
    TROUPE_RESTING,
    TROUPE_SURVEYING, /* Looking at all that there is, and moving nothing. */
    TROUPE_PLAYING,
};

/* All but the first three fields last for one connection. */
struct bot {
    struct troupe *troupe;
    struct wr_client *client;
    uint64_t character; /* 0 until it is made. */

    struct wr_socket *socket; /* NULL once it has closed. */
    bool arriving;            /* Between a TRANSITION and its first frame. */
    bool settled;             /* It has had that frame, and has asked for no other map. */
    uint32_t pongs_due;
    enum { STOP_LOGIN, STOP_DUNGEON, STOP_SHARED, STOP_DONE } stop; /* Of its survey. */

    struct request_made {
        uint16_t sequence;
        struct move *move; /* NULL if it moves nothing. */
    } requests[BOT_REQUESTS_MAX];
    uint32_t request_count;
    uint64_t newest_item; /* The last announced that the ledger did not know. */

    struct bot *partner; /* From when a trade is planned until this bot is told its end. */
    struct move *trade;  /* Until either of them is. */
    bool offered, accepted;
};

struct troupe {
    struct ledger ledger;
    struct random random;
    struct bot bots[TROUPE_BOTS];
    enum troupe_mode mode;
    bool ballast; /* While playing, they also write much, to fill the store's buffers. */
    census seen;  /* By the survey. */

    uint64_t portals, contests;  /* Taken while playing; pick-ups that two asked for at once. */
    uint64_t refused_disk_full;  /* Moves and portals. */
    char trouble[TROUBLE_BYTES]; /* The first answer that no sound server gives, or empty. */
};

struct troupe *troupe_new(uint64_t seed);
void troupe_free(struct troupe *troupe);

/* Logs every bot in and begins a survey. */
bool troupe_connect(struct troupe *troupe, const char *address);

/* Lets each bot act and read, waiting a moment if there is nothing to read. */
void troupe_pump(struct troupe *troupe);

uint32_t troupe_connected(const struct troupe *troupe);

/* Whether the survey has been everywhere, and seen all that the ledger has on the ground. */
bool troupe_surveyed(const struct troupe *troupe);

/* Once each has its answer, the bots have read all that the server told them before the ping. */
void troupe_ping(struct troupe *troupe);
bool troupe_ponged(const struct troupe *troupe);
