/* What an operator asks of the game. One object carries a decree and its answer. Any shard takes
 * any decree, and answers once, when whatever it changed is durable. docs/support.md says what each
 * does. */
#pragma once

#include "core/pool.h"
#include "core/store/request.h"

struct realm;

enum {
    DECREES_MAX = 32, /* Under way on one shard. */
    /* How long one waits for a player who is travelling or leaving, or for another server. */
    DECREE_PATIENCE_MS = 5000,
    REMARK_BYTES_MAX = 255,
};

enum decree_type {
    DECREE_ANNOUNCE, /* `text` is the line. */
    /* Of an account. */
    DECREE_KICK, /* `text` is the reason, or empty. */
    DECREE_BAN,  /* The same, for `amount` seconds, or with 0 for good. */
    DECREE_UNBAN,
    DECREE_PASSWORD, /* `text` is the new one's hash. It must name the account itself. */
    /* Of a character. */
    DECREE_LOCATE,
    DECREE_TELEPORT, /* `text` is the map. */
    DECREE_GRANT,    /* `amount` items of the type `text`. */
    DECREE_RENAME,   /* `text` is the new name. */
    DECREE_DELETE,
};

enum activity {
    ACTIVITY_QUEUED,
    ACTIVITY_LOBBY,
    ACTIVITY_ENTERING,
    ACTIVITY_PLAYING,
    ACTIVITY_LINGERING, /* Its connection is gone, and it may still resume. */
    ACTIVITY_LEAVING,
};
enum { ACTIVITIES = ACTIVITY_LEAVING + 1 };

/* A session, as an operator sees it. */
struct player_report {
    enum activity activity;
    uint32_t shard;
    uint64_t account;
    /* The rest is zero until the character has been in the world. */
    uint64_t character, instance;
    char name[NAME_BYTES_MAX + 1];
    struct location location;
    uint16_t level;
    uint32_t health;
};

struct stack {
    uint64_t id;
    char type[LABEL_BYTES_MAX + 1];
    uint32_t count;
};

struct decree {
    /* Written by the caller. The texts are valid, and otherwise unchecked. */
    enum decree_type type;
    char name[FOLDED_BYTES_MAX + 1]; /* A character's, or with a `login` an account's, as stored. */
    enum account_kind login;
    char text[CHAT_BYTES_MAX + 1];
    uint32_t amount;
    bool has_tile; /* TELEPORT. Without one, the map's start. */
    struct cell tile;
    /* For whoever carries out EFFECT_ANSWER. */
    void (*answered)(struct decree *decree);

    /* Written by the core. */
    enum result result;
    char
        remark[REMARK_BYTES_MAX + 1]; /* The cause of a refusal, or a success's caveat, or empty. */
    uint64_t account, character;
    bool online;
    char server[SERVER_NAME_BYTES_MAX + 1]; /* That had it in play, in a pool. */
    struct player_report player;            /* LOCATE, if it is in play here. */
    struct location to;                     /* TELEPORT. */
    int64_t until_wall_ms;                  /* BAN. */
    /* The stacks that GRANT made or topped up, or that DELETE destroyed. */
    uint32_t stack_count;
    struct stack stacks[STORE_BATCH_OPS_MAX];
};

/* Borrows the decree until its EFFECT_ANSWER, which may come in this call, or until the realms are
 * freed. */
void realm_decree(struct realm *realm, struct decree *decree);

/* Visits the sessions that have an account or wait for one. One that is between two shards is on
 * neither. */
void realm_each_player(const struct realm *realm,
                       void (*visit)(void *context, const struct player_report *player),
                       void *context);

const char *activity_name(enum activity activity);
