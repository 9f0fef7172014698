/* The inside of a session, shared by the files of this folder.
 *
 * One rule orders everything: a session that awaits an answer is neither freed nor moved. Whatever
 * must come after its commits, such as a journey or its end, is only noted, and session_settle()
 * takes it up when nothing is awaited. */
#pragma once

#include "core/band/ties.h"
#include "core/instance/instance.h"
#include "core/session/session.h"
#include "core/state.h"

enum stage {
    STAGE_GREETED,
    STAGE_LOGGING_IN,
    STAGE_LOBBY,
    STAGE_ANSWERING, /* Listing or creating characters. */
    STAGE_ENTERING,  /* From selecting a character until it arrives. */
    STAGE_WORLD,     /* With no connection, it only keeps its seat. */
};

enum { TOKEN_LIFE_MS = 10000, BOUNCES_MAX = 3 };

/* An account's hold_record, as last read or written. */
struct hold {
    uint64_t version;
    uint32_t incarnation;
};

/* The version of an account's sanction that a login found, or 0. */
struct clearance {
    uint64_t account, version;
};

/* Reserve a seat, store the move, and only then make it. */
struct journey {
    enum { JOURNEY_NONE, JOURNEY_PLANNED, JOURNEY_SEATED, JOURNEY_STORED, JOURNEY_ELSEWHERE } stage;
    struct whereabouts to; /* A login server leaves it to the game server. */
    uint32_t server;       /* With JOURNEY_ELSEWHERE. */
    uint64_t asked_ms;     /* For a seat, last. */
    struct seat seat;      /* None if the session's own seat serves. */
    uint64_t company;      /* As in a token. */
    bool revives;
    bool vetted;     /* See passage_vet(). */
    uint32_t delays; /* Deals that it has waited for. */
};

struct crossing {
    struct detour *detours; /* In the order asked. They count among its actions. */
    uint64_t rested_ms;     /* When its allowance of those is whole again. */
    bool thinned;
    uint32_t summoner;
    uint64_t summoned_until_ms;

    /* Between two zones. A journey within a map has only the luggage. */
    struct buffer luggage;
    bool seamless;
    uint32_t zone;
    uint64_t autosave_ms;
};

struct session {
    uint64_t id;
    struct conn *conn; /* NULL once disconnected. */
    enum stage stage;
    uint16_t epoch;
    bool ending;
    struct player player;

    uint32_t awaited; /* Answers from the store, the hashing threads and other shards. */
    enum close_reason end_reason;
    char *farewell; /* What an operator says of that, or NULL. */
    struct timer
        timer; /* Autosave while connected, and after that the end of the time to resume. */
    uint64_t disconnected_ms, next_emote_ms;

    uint64_t address;
    struct secret secret;
    struct login *login; /* In STAGE_LOGGING_IN. */
    bool resuming;
    struct clearance clearance;
    uint64_t account, party; /* `account` is set while the directory has it as the holder. */

    struct token token;        /* What its client is given if it is handed off. */
    struct token_record *pass; /* The token that it came with, until it arrives. */
    int64_t shown_wall_ms;     /* When it showed that. */
    enum result turned_back;   /* Why it did not get where that led. It is told on arrival. */
    struct hold hold;
    struct timer pause; /* Awaited, between two tries at what another server has. */
    uint32_t paused_ms; /* In all, for this entry or this journey. */

    struct character_record character; /* As stored. Creation keeps its draft here. */
    uint64_t character_version;
    bool owns_character; /* The store says that this server has it in play. */
    bool saving, save_due;
    struct seat seat;
    struct whereabouts last; /* With a seat, while the player is in no instance. */
    struct journey journey;
    struct proceeding *escort; /* The decree that waits for that journey, or NULL. */
    struct crossing crossing;

    struct hearer hearer;
    struct speaker speaker;
    struct ties ties;

    uint32_t action_count;
    struct timer nudge; /* Awaited, so that the rules can have it settle once they are done. */
    bool revived;
};

static inline bool session_is_leaving(const struct session *session)
{
    return session->ending || !session->conn;
}

/* session.c */
struct session_ref session_ref(const struct realm *realm, const struct session *session);
void session_send(struct realm *realm, const struct session *session,
                  const struct message *message);
void session_reply(struct realm *realm, const struct session *session, enum message_type type,
                   enum result result);
void session_store(struct realm *realm, struct session *session, struct store_request *request,
                   void (*done)(struct realm *realm, struct store_request *request));
struct whereabouts session_whereabouts(const struct session *session);
void session_withdraw(struct realm *realm, struct session *session);
void session_arm_timer(struct realm *realm, struct session *session);
void session_free(struct session *session);

/* Calls `fire`, which must call session_answered(), a little later. False if the session has waited
 * long enough. */
bool session_pause(struct realm *realm, struct session *session,
                   void (*fire)(void *realm, struct timer *timer));

/* As session_end(), for a caller that will have it settle. */
void session_mark_end(struct realm *realm, struct session *session, enum close_reason reason);

/* Each of these three may free or move the session, so it is the last thing that a caller does. */
void session_settle(struct realm *realm, struct session *session);
void session_answered(struct realm *realm, struct session *session);
void session_end(struct realm *realm, struct session *session, enum close_reason reason);

/* login.c */
struct login *login_begin(struct session *session);
void login_refuse(struct realm *realm, struct session *session, enum result result);
void login_claim_as(struct realm *realm, struct session *session, struct clearance clearance);
void login_by_password(struct realm *realm, struct session *session, const struct request *request);
void login_vouched(struct realm *realm, struct session *session, enum result verdict,
                   enum account_kind kind, const char *name);
void login_resume(struct realm *realm, struct session *session, const struct request *request);
void login_attempted(struct realm *realm, struct session *session, const struct mail *mail);
void login_hashed(struct realm *realm, struct hash_job *job);
void login_claimed(struct realm *realm, struct session *session, const struct mail *mail);
void login_queued(struct realm *realm, struct session *session, const struct mail *mail);
void login_abandon(struct realm *realm, struct session *session);
void login_free(struct login *login);

/* lobby.c */
void lobby_list(struct realm *realm, struct session *session);
void lobby_create(struct realm *realm, struct session *session, const char *name);
void lobby_select(struct realm *realm, struct session *session, uint64_t character);
void lobby_read_character(struct realm *realm, struct session *session);
void lobby_refuse_entry(struct realm *realm, struct session *session, enum result result);
void lobby_announce_entry(struct realm *realm, struct session *session);

/* save.c */
enum save_kind { SAVE_PROGRESS, SAVE_JOURNEY, SAVE_LAST };
struct location location_of(struct whereabouts whereabouts);
struct record save_record(const struct realm *realm, const struct session *session,
                          enum save_kind kind);
void save_character(struct realm *realm, struct session *session, enum save_kind kind);
struct whereabouts save_placement(struct realm *realm, const struct character_record *character);

/* journey.c */
uint64_t journey_owner(const struct session *session, const struct group *group);
void journey_request(struct realm *realm, struct session *session, const char *map);
void journey_plan(struct session *session, struct whereabouts to);
enum result journey_revive(struct realm *realm, struct player *player,
                           const struct request *request);
void journey_advance(struct realm *realm, struct session *session);
void journey_reserved(struct realm *realm, struct session *session, const struct mail *mail);
void journey_stored(struct realm *realm, struct session *session, enum result result);
void journey_refuse(struct realm *realm, struct session *session, enum result result);
void journey_abandon(struct realm *realm, struct session *session);

/* Moves a session that awaits nothing, and is in no instance, to a shard. */
void journey_send(struct realm *realm, struct session *session, uint32_t shard);
void journey_land(struct realm *realm, struct session *session);

/* crossing.c */

/* RESULT_OK if the action can begin here. RESULT_PENDING if it will once the player has gone to its
 * target, and otherwise its refusal. */
enum result crossing_detour(struct realm *realm, struct session *session,
                            const struct request *request);

/* Begins or refuses each that has no more reason to wait. */
void crossing_end_detours(struct realm *realm, struct session *session);

/* Moves the session if its player should change zone, and can. */
void crossing_consider(struct realm *realm, struct session *session);
void crossing_land(struct realm *realm, struct session *session);
void crossing_free(struct crossing *crossing);

/* sanction.c */

/* Marks the session's end if the row, which was just read, calls for that. */
void sanction_enforce(struct realm *realm, struct session *session, const struct record *row);
void sanction_review(struct realm *realm, struct session *session);

/* hold.c. The first two lead to lobby_read_character() or lobby_refuse_entry(). */
void hold_read(struct realm *realm, struct session *session);
void hold_await(struct realm *realm, struct session *session);
void hold_put(struct store_request *batch, uint64_t account, struct hold was, uint32_t incarnation);
void hold_wanted(struct realm *realm, const struct mail *mail);

/* handoff.c */
bool handoff_may_go_to(const struct pool_member *member);
bool handoff_has_room(const struct realm *realm, const struct pool_member *member);
bool handoff_may_bounce(const struct session *session);
void handoff_plan(struct realm *realm, struct session *session, const struct pool_member *member);
void handoff_advance(struct realm *realm, struct session *session);

/* token.c. The first two set the journey's destination, if the session's token gives one: where it
 * leads, and after that where the character came from. */
bool token_lead(struct realm *realm, struct session *session);
bool token_turn_back(struct realm *realm, struct session *session);
void token_forget(struct session *session);
void tokens_sweep(struct realm *realm);

/* usher.c and drain.c. Each finds another server for the session, or else turns it away. */
void usher_in(struct realm *realm, struct session *session);
void drain_divert(struct realm *realm, struct session *session);

/* action.c */
void action_request(struct realm *realm, struct session *session, const struct request *request);
enum result action_begin(struct realm *realm, struct player *player, const struct request *request);
void action_reset_done(struct realm *realm, struct session *session, const struct mail *mail);

/* host.c */
static inline struct session *session_of_player(const struct player *player)
{
    return CONTAINER_OF(player, struct session, player);
}

void session_nudge(struct realm *realm, struct session *session);
