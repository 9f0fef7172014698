/* What one shard tells every shard of every server, itself included. A plain value.
 *
 * All shards of a server get the same bulletins in the same order. Those of one origin come in
 * the order of their stamps, and at most once. Between servers any may be lost, which BULLETIN_GAP
 * then says, so nothing that must last may rely on one. */
#pragma once

#include <stdint.h>

#include "core/base/text.h"
#include "core/protocol/codes.h"

enum {
    BULLETIN_VALUES = 4,
    /* Published by one shard, and not yet back with it. */
    BULLETINS_OUT_MAX = 256,
};

/* Servers of different builds exchange these: add to them, and never renumber. A kind that a
 * server does not know is passed over. */
enum bulletin_kind {
    BULLETIN_GAP = 1,    /* Some were lost: whatever they keep fresh must be read again. */
    BULLETIN_OUTAGE = 2, /* The link to other servers is down if values[0] is 1, or back if 0. */
    BULLETIN_LINE = 3,   /* Of chat. Its audience is a character, a party, a guild or 0. */
    BULLETIN_MUTE = 4,   /* The mute of an account, its audience, has changed. */
    BULLETIN_ROSTER = 5, /* A band, its audience, has a new revision. */
    BULLETIN_INVITED = 6,
    BULLETIN_DECLINED = 7,
    BULLETIN_WANTED = 8,    /* The hold of an account, its audience, by incarnation and version. */
    BULLETIN_RELEASED = 9,  /* The claim to the group `text`, for its audience, is free. */
    BULLETIN_SANCTION = 10, /* An account has a new one. The rest is as in BULLETIN_WANTED. */
};

/* The nth bulletin of an incarnation. An origin of 0 is none, or the server's own hub. */
struct stamp {
    uint32_t origin;
    uint64_t sequence;
};

struct bulletin {
    /* The publisher's. What they mean is up to the kind. They may come from another server, so
     * none may reach a CHECK. The texts are valid, and have no control character. */
    uint8_t kind, channel;
    uint64_t audience, sender;
    uint64_t values[BULLETIN_VALUES];
    char name[NAME_BYTES_MAX + 1];
    char text[CHAT_BYTES_MAX + 1];
    struct stamp after; /* It is held back, briefly, until that one has been delivered. */

    /* These two stay on the server that published it. */
    uint32_t shard;
    uint64_t session; /* Awaits its return, unless 0. */

    /* The hub's. */
    struct stamp stamp;
    int64_t wall_ms;   /* By its origin's clock. It never falls. */
    uint64_t position; /* In this server's stream, from 1. */
};
