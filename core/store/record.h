/* What the store holds, as plain values. storage/ owns their form on disk. */
#pragma once

#include "core/base/text.h"
#include "core/protocol/band.h"
#include "core/space/position.h"

enum { PASSWORD_HASH_BYTES_MAX = 127, ITEM_EXTRA_BYTES_MAX = 256, VALUE_BYTES_MAX = 255 };
enum { KEY_BYTES_MAX = 143 };

/* The values of these four enums are stored: add to them, and never renumber. */
enum record_kind {
    RECORD_SERVER = 1,
    RECORD_ACCOUNT = 2,
    RECORD_NAME = 3,
    RECORD_CHARACTER = 4,
    RECORD_ITEM = 5,
    RECORD_RUN = 6,
    RECORD_VARIABLE = 7,
    RECORD_NPC = 8,
    RECORD_MUTE = 9,
    RECORD_BAND = 10,
    RECORD_MEMBERSHIP = 11,
    RECORD_GUILD_NAME = 12,
    RECORD_HOLD = 13,
    RECORD_TOKEN = 14,
    RECORD_CLAIM = 15,
    RECORD_MEMBER = 16,
    RECORD_SANCTION = 17,
};

/* Each kind has its own names, so nobody can register the name that a ticket will carry. */
enum account_kind { ACCOUNT_PASSWORD = 1, ACCOUNT_TICKET = 2, ACCOUNT_GUEST = 3 };

enum place_kind {
    PLACE_CHARACTER = 1, /* A character's container. */
    PLACE_ACCOUNT = 2,   /* An account's container. */
    PLACE_MAP = 3,       /* The ground of an open map or a town's standing copy. No owner. */
    PLACE_HOUSE = 4,     /* The ground of a map with `keep`, owned by an account. */
    PLACE_RUN = 5,       /* The ground of any other copy, owned by its instance id. */
};

/* VALUE_NONE is never stored: such a variable has no row. */
enum value_kind { VALUE_NONE, VALUE_BOOLEAN, VALUE_INTEGER, VALUE_BYTES };

struct place {
    enum place_kind kind;
    uint64_t owner;
    char label[LABEL_BYTES_MAX + 1]; /* The container or the map. */
};

static inline bool place_is_ground(const struct place *place)
{
    return place->kind >= PLACE_MAP;
}

struct server_record {
    uint32_t incarnation;
    uint16_t format;        /* Of the whole store. */
    uint16_t migrated_size; /* Unless 0, only the rows up to this key are in that format yet. */
    uint8_t migrated[KEY_BYTES_MAX];
};

struct account_record {
    enum account_kind kind;
    char name[FOLDED_BYTES_MAX + 1];
    uint64_t id;
    int64_t created_wall_ms;
    char password_hash[PASSWORD_HASH_BYTES_MAX + 1]; /* Empty for tickets and guests. */
};

/* Claims a character's name. */
struct name_record {
    char folded[FOLDED_BYTES_MAX + 1];
    uint64_t account, character;
};

struct location {
    char map[LABEL_BYTES_MAX + 1]; /* Empty for nowhere. */
    struct position at;
    uint8_t heading;
};

struct character_record {
    uint64_t account, id;
    char name[NAME_BYTES_MAX + 1];
    uint16_t level;
    uint32_t health;            /* 0 is dead. */
    uint64_t experience;        /* Apart from VARIABLE_REWARDS. */
    uint32_t owner_incarnation; /* The server that has it in play; 0 after a logout. */
    struct location location;   /* Where it comes back. */
    struct location previous;   /* The last other map that it could come back to. */
};

struct item_record {
    uint64_t id;
    struct place place;
    struct position at; /* On the ground; zero in a container. */
    char type[LABEL_BYTES_MAX + 1];
    uint32_t count;
    int64_t decays_wall_ms; /* On the ground, when it is deleted. 0 is never. */
    uint16_t extra_size;    /* The game's own fields, carried along unread. */
    uint8_t extra[ITEM_EXTRA_BYTES_MAX];
};

/* A creature that lasts, in the sector where it stands. */
struct npc_record {
    uint64_t id;
    struct place place; /* Ground. */
    struct position at, home;
    uint8_t heading;
    char type[LABEL_BYTES_MAX + 1];
    uint32_t health;
};

struct value {
    enum value_kind kind;
    int64_t integer; /* For a boolean, 0 or 1. */
    uint8_t size;
    uint8_t bytes[VALUE_BYTES_MAX];
};

/* The label of its place is PLACE_PURSE or PLACE_SCRIPT for a character or an account, and
 * otherwise a group's. */
struct variable_record {
    struct place place;
    char name[LABEL_BYTES_MAX + 1]; /* Not empty. */
    struct value value;
};

#define PLACE_SCRIPT "script"
#define PLACE_PURSE "purse" /* Holds only these two integers. */
#define VARIABLE_GOLD "gold"
#define VARIABLE_REWARDS "rewards" /* All the experience that scripts have given. */

/* A copy whose ground is PLACE_RUN. It is stored before any of its items and deleted after. */
struct run_record {
    char group[LABEL_BYTES_MAX + 1];
    uint64_t owner; /* An account or a party; 0 for a town. */
    uint64_t instance;
    int64_t expires_wall_ms; /* 0 while players are inside. */
};

struct mute_record {
    uint64_t account;
    int64_t until_wall_ms; /* 0 once it has been lifted. */
};

enum { SANCTION_REASON_BYTES_MAX = 95, BAN_SECONDS_MAX = 50 * 365 * 24 * 3600 };
#define BAN_FOR_GOOD (((int64_t)1 << 53) - 1)

/* What operators last did to an account. It is never deleted, and each version ends the sessions
 * that began before it. */
struct sanction_record {
    uint64_t account;
    int64_t until_wall_ms;    /* The end of its ban, or 0. */
    uint64_t account_version; /* A password that was read from an earlier one has been reset. */
    char reason[SANCTION_REASON_BYTES_MAX + 1]; /* A line, for the player. */
};

static inline bool sanction_bans(const struct sanction_record *sanction, int64_t now_wall_ms)
{
    return now_wall_ms < sanction->until_wall_ms;
}

/* A party or a guild. Every batch that touches its members raises its version, the *revision*. */
struct band_record {
    uint64_t id;
    enum band_kind kind;
    uint64_t leader;
    char name[NAME_BYTES_MAX + 1]; /* Empty for a party. */
};

/* A row of a band's roster. */
struct member_record {
    uint64_t band, character;
    char name[NAME_BYTES_MAX + 1];
    enum rank rank;  /* For the leader, the one that it has again if it passes the lead on. */
    uint64_t joined; /* At which revision. */
    uint32_t server; /* The incarnation that last said that it is online there, or 0. */
};

/* The way from a character to its band, and what keeps it out of a second. Always at version 1. */
struct membership_record {
    uint64_t character;
    enum band_kind kind;
    uint64_t band;
};

/* Claims a guild's name. Always at version 1. */
struct guild_name_record {
    char folded[FOLDED_BYTES_MAX + 1];
    uint64_t band;
};

/* Which server has a character of the account in play, and so may write their rows. It is never
 * deleted, so its version only grows. */
struct hold_record {
    uint64_t account;
    uint32_t incarnation; /* 0 is none. */
};

enum { TOKEN_DIGEST_BYTES = 16, TOKEN_BOOKMARK_BYTES_MAX = 256 };

/* Lets one character into one incarnation of a server, once. */
struct token_record {
    uint32_t incarnation;
    uint32_t leaver; /* The draining server that the character comes from, or 0. */
    uint16_t digest_size;
    uint8_t digest[TOKEN_DIGEST_BYTES]; /* The token's hash. */
    uint64_t account, character;
    int64_t expires_wall_ms;
    uint64_t clearance;         /* The version of the account's sanction at its login, or 0. */
    uint64_t character_version; /* At any other, the next three no longer count. */
    struct location to;         /* Nowhere is where the character comes back. */
    uint64_t company; /* In a drain: the town's run that it was in, or its private map's owner. */
    uint8_t revives;
    uint8_t bounces; /* Servers in a row that have sent it on without letting it in. */
    uint16_t bookmark_size;
    uint8_t bookmark[TOKEN_BOOKMARK_BYTES_MAX]; /* How far it has heard the chat. */
};

/* In a pool, which server may read and write the ground of a copy. Without one, or once that server
 * is gone, any may take it. */
struct claim_record {
    char group[LABEL_BYTES_MAX + 1];
    uint64_t owner; /* As a run's. For a town's run, its instance id. */
    uint32_t incarnation;
};

struct record {
    enum record_kind kind;
    uint64_t version; /* From 1. The writer sets it, above the version that it replaces. */
    union {
        struct server_record server;
        struct account_record account;
        struct name_record name;
        struct character_record character;
        struct item_record item;
        struct run_record run;
        struct variable_record variable;
        struct npc_record npc;
        struct mute_record mute;
        struct band_record band;
        struct member_record member;
        struct membership_record membership;
        struct guild_name_record guild_name;
        struct hold_record hold;
        struct token_record token;
        struct claim_record claim;
        struct sanction_record sanction;
    };
};
