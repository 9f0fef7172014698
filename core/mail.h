/* What shards say to each other. Mail from one shard to another arrives in order, exactly once;
 * only MAIL_LOAD and MAIL_PACE may be dropped.
 *
 * What is in flight is bounded by the sessions and copies that exist: a session has at most one
 * question out, apart from its actions, and every notice undoes something that a question did. A
 * place in the queue only falls, and an overload ends only after a second of rest. A
 * zone has only a few parcels out to each other zone, and a decree one question. */
#pragma once

#include "core/band/petition.h"
#include "core/protocol/request.h"
#include "core/store/record.h"
#include "core/world/world.h"

/* A session stays on its shard while it waits for an answer. */
struct session_ref {
    uint64_t id; /* 0 is none. */
    uint32_t shard;
};

/* A reserved place in one copy of a group. While any is held, the copy lasts. */
struct seat {
    const struct group *group; /* NULL is none. */
    uint64_t owner, instance;
    enum place_kind ground;
    bool blank;     /* The copy was made by this server with nothing stored for it. */
    uint64_t party; /* Of the player in it, as its home has been told. */
};

/* What a session leaves to the one that resumes it. */
struct bequest {
    struct seat seat;
    uint64_t character, character_version;
    uint64_t clearance;
    const struct map *map;
    struct position at;
    uint8_t heading;
    uint64_t unheard;          /* Its position in the stream of bulletins. */
    struct bookmark *bookmark; /* As a hearer's. Owned by the mail. */
};

enum mail_type {
    /* To an account's home. */
    MAIL_CLAIM,
    MAIL_MOVED,
    MAIL_RELEASE, /* With RESULT_OK if the session may be resumed. */
    MAIL_BORROW,  /* Goes from home to home in search of a free seat. */
    MAIL_LENT,
    MAIL_PLACE,
    MAIL_WITHDRAW, /* Its claim need not wait for a seat any longer. */
    MAIL_SEEK,     /* A decree, from the shard of `session`. MAIL_REPORT answers it. */
    /* To the login queue, from homes. MAIL_LENT answers the first, once. */
    MAIL_JOIN,
    MAIL_LEAVE,
    MAIL_SEATS,
    MAIL_PACE,
    /* To a throttle's home. */
    MAIL_ATTEMPT,
    MAIL_CHARGE,
    /* To a group's home. */
    MAIL_RESERVE,
    MAIL_VACATE,
    MAIL_RESET,
    MAIL_REPARTY, /* A seat's party is now `account`. */
    MAIL_ADOPT,   /* A run that may have no server. */
    MAIL_CLOSED,
    /* To a band's home. */
    MAIL_PETITION,
    MAIL_PRESENCE,
    /* To an instance's shard. */
    MAIL_OPEN,
    MAIL_CLOSE, /* With a `server`, MAIL_CLOSED answers it. */
    MAIL_TRAVELLER,
    MAIL_PARCEL,
    MAIL_PARCEL_BACK,
    /* To a session. */
    MAIL_CLAIMED,
    MAIL_QUEUED, /* Before MAIL_CLAIMED, any number of times. */
    MAIL_EVICT,
    MAIL_WANTED, /* Another server waits for its account. */
    MAIL_NOTED,  /* Answers MAIL_MOVED. */
    MAIL_ATTEMPTED,
    MAIL_RESERVED,
    MAIL_RESET_DONE,
    MAIL_RULING, /* Answers MAIL_PETITION. */
    MAIL_REVIEW, /* Its account has a new sanction. */
    MAIL_VISIT,  /* MAIL_SEEK, passed on. */
    /* To a decree's shard. */
    MAIL_REPORT,
    /* To every shard. */
    MAIL_LOAD,
    MAIL_OVERLOAD, /* One has begun, with a pace of 0, or ended. */
    MAIL_SHUT,
    MAIL_REOPENED, /* With a share of the seats. */
};

struct mail {
    enum mail_type type;
    enum result result;
    struct session_ref session;
    uint64_t account;
    /* An incarnation, or 0. In RESERVED, with RESULT_BUSY: the server that has the map. In RESERVE:
     * the one that has just handed the session over, which is waited for rather than named. */
    uint32_t server;
    union {
        struct {
            struct secret secret;
            bool resume;
        } claim;
        struct bequest bequest; /* RELEASE, CLAIMED. */
        struct {
            uint64_t key;
            uint32_t per_minute;
            int32_t failures; /* To add: 1, or -1 to take one back. */
        } throttle;
        /* RESERVE needs only its group, owner and party. An instance is a draining server's. */
        struct seat seat;
        struct {
            const struct group *group;
            uint64_t owner;
            uint16_t sequence;
        } reset;
        struct petition petition;
        struct {
            uint64_t revision;
            struct band_record band;
        } ruling;
        struct {
            uint64_t band, character;
            int32_t sessions; /* To add. */
        } presence;
        struct session *traveller; /* Owned by the mail, like the next. */
        struct parcel *parcel;
        struct proceeding *proceeding; /* Only lent. */
        struct {
            uint32_t shard, weight;
        } load;
        struct {
            uint32_t shard, per_s;
        } pace;
        uint32_t place, seats;
        uint64_t hold_version;
    };
};

/* For mail that will never be delivered. */
void mail_discard(const struct mail *mail);
