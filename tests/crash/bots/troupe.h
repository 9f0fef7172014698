/* The bots, with their ledger. They know a server only by its address. */
#pragma once

#include <worldring/client.h>

#include "core/base/random.h"
#include "tests/crash/bots/ledger.h"

enum { TROUPE_BOTS = 24, BOT_REQUESTS_MAX = 3, BOT_DOOMED_MAX = 2, TROUBLE_BYTES = 256 };
enum { ROUND_MOVES_MIN = 100, ROUND_EXTRA_MOVES_MAX = 1500 };

enum troupe_mode {
    TROUPE_RESTING,
    TROUPE_SURVEYING, /* Looking at all that there is, and moving nothing. */
    TROUPE_PLAYING,
    TROUPE_LEAVING, /* Each logs out once it has all its answers. */
};

/* All but the first four fields last for one login. */
struct bot {
    struct troupe *troupe;
    struct wr_client *client;
    uint64_t character;                                             /* 0 until it is made. */
    enum { STOP_LOGIN, STOP_DUNGEON, STOP_SHARED, STOP_DONE } stop; /* Of its survey. */

    struct wr_socket *socket; /* NULL once it has closed. */
    bool arriving;            /* Between a TRANSITION and its first frame. */
    bool settled;             /* It has had that frame, and has asked for no other map. */
    uint64_t arrived_us;      /* When it had that TRANSITION. */
    uint32_t pongs_due;

    /* In a pool. */
    bool has_played;  /* On any server. */
    bool entered;     /* On this one. */
    bool turned_away; /* It is to hang up. */
    bool stranded;    /* It keeps its connection to a paused server. */
    bool leaving, left;
    uint64_t return_us; /* When it may log in again. */

    struct request_made {
        uint16_t sequence;
        struct move *move; /* NULL if it moves nothing. */
        bool doomed;       /* It was made of a server that had lost its lease. */
    } requests[BOT_REQUESTS_MAX + BOT_DOOMED_MAX];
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

    /* In a pool, a bot that is cut off or turned away logs in again. */
    const char *login;  /* Where. NULL outside a pool. */
    const char *paused; /* A server to hang up on, or NULL. */
    uint64_t handoffs;  /* From one game server to another. */
    uint64_t cut_off;   /* Connections that ended in the world, other than by a logout. */
    uint64_t doomed, doomed_confirmed;
};

struct troupe *troupe_new(uint64_t seed); /* It says its ledger's first findings. */
void troupe_free(struct troupe *troupe);

/* Logs every bot in and begins a survey. */
bool troupe_connect(struct troupe *troupe, const char *address);

/* Lets each bot act and read, waiting a moment if there is nothing to read. */
void troupe_pump(struct troupe *troupe);

/* The same, within a wait that began then for `what`. False if that has failed: a bot has trouble,
 * the ledger has a finding, or it has taken too long. It has then said why. */
bool troupe_wait(struct troupe *troupe, uint64_t began_us, const char *what);

/* Whether nothing has been lost or duplicated. */
bool troupe_balanced(const struct troupe *troupe);

uint32_t troupe_connected(const struct troupe *troupe);

/* Whether the survey has been everywhere, and seen all that the ledger has on the ground. */
bool troupe_surveyed(const struct troupe *troupe);

/* Once each has its answer, the bots have read all that the server told them before the ping. */
void troupe_ping(struct troupe *troupe);
bool troupe_ponged(const struct troupe *troupe);
