/* The Worldring client library. docs/sdk.md is its manual, and proto.txt gives the rules.
 *
 * A `wr_client` speaks the protocol and keeps a live view of the world. It has no socket and no
 * clock: give it the bytes that arrive, and send the bytes that it gives. `wr_socket`, at the end,
 * does that over TCP for programs without an event loop of their own.
 *
 * A client belongs to one thread at a time, and clients share nothing. Text is valid UTF-8, but may
 * hold control characters. `now_us` is microseconds on any one monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WR_TILE_UNITS = 1024,
    WR_SECRET_BYTES = 16,
    /* Sizes of text leave the terminator out. */
    WR_LABEL_BYTES_MAX = 63,
    WR_NAME_BYTES_MAX = 64,
    WR_HOST_BYTES_MAX = 253,
    WR_TITLE_BYTES_MAX = 127,
    WR_DESCRIPTION_BYTES_MAX = 511,
    WR_ITEM_DATA_BYTES_MAX = 256,
    WR_GAME_BYTES_MAX = 512,
    WR_CHAT_BYTES_MAX = 255,
    WR_FIELD_BYTES_MAX = 127,
    WR_TRADE_ITEMS_MAX = 16, /* In one offer. */
    WR_MENU_CHOICES_MAX = 32,
    WR_CHOICE_CLOSE = 255,
    /* A server that sends more than these is dropped with WR_CLOSE_BAD_SERVER. */
    WR_ENTITIES_MAX = 1 << 19,
    WR_ENTITY_FIELDS_MAX = 16,
    WR_VIEW_FIELDS_MAX = 1 << 20,
    WR_ITEMS_MAX = 1 << 13,
    WR_PURSES_MAX = 64,
    WR_PORTALS_MAX = 1 << 16,
    WR_DOORS_MAX = 1 << 10,
    WR_MEMBERS_MAX = 500,
    /* Unsent bytes at which requests fail with WR_ERROR_BACKLOG. */
    WR_OUTPUT_BYTES_MAX = 64 << 10,
};

/* Of gold and of experience. */
#define WR_AMOUNT_MAX ((UINT64_C(1) << 53) - 1)

/* Codes. A later server may send others, so fields hold them as plain integers. */

enum wr_result {
    WR_OK,
    WR_MAP_NOT_FOUND,
    WR_NOT_NEAR_PORTAL,
    WR_LEVEL_TOO_LOW,
    WR_LEVEL_TOO_HIGH,
    WR_FULL,
    WR_BUSY,
    WR_DISK_FULL,
    WR_DAMAGED,
    WR_STORE_FAILED,
    WR_NOT_ALLOWED,
    WR_BAD_CREDENTIALS,
    WR_EXPIRED,
    WR_THROTTLED,
    WR_BAD_NAME,
    WR_NAME_TAKEN,
    WR_WEAK_PASSWORD,
    WR_NOT_FOUND,
    WR_TOO_FAR,
    WR_STALE,
    WR_DEAD,
    WR_BAD_TARGET,
    WR_OUT_OF_SIGHT,
    WR_COOLING_DOWN,
    WR_INTERRUPTED,
    WR_NOT_ENOUGH,
    WR_CHANGED,
    WR_CANCELLED,
    WR_SCRIPT_FAILED,
    WR_NO_SERVER,
    WR_IN_PLAY,
    WR_MUTED,
    WR_OFFLINE,
    WR_NOT_MEMBER,
    WR_ALREADY_MEMBER,
};

enum wr_close_reason {
    WR_CLOSE_LOGGED_OUT,
    WR_CLOSE_MALFORMED,
    WR_CLOSE_OVERSIZED,
    WR_CLOSE_OUT_OF_ORDER,
    WR_CLOSE_FLOODING,
    WR_CLOSE_BAD_VERSION,
    WR_CLOSE_LOGIN_TIMEOUT,
    WR_CLOSE_IDLE_TIMEOUT,
    WR_CLOSE_SLOW_READER,
    WR_CLOSE_SERVER_FULL,
    WR_CLOSE_REPLACED,
    WR_CLOSE_SHUTDOWN,
    WR_CLOSE_ADDRESS_FULL,
    WR_CLOSE_BUSY,
    WR_CLOSE_HANDED_OFF, /* Never raised: the client has stopped reading at the HANDOFF. */
    WR_CLOSE_KICKED,     /* The detail of these two is for the player to read. */
    WR_CLOSE_BANNED,
    /* The library's own, which are never on the wire. */
    WR_CLOSE_LOST = 256, /* The connection ended without a CLOSE. */
    WR_CLOSE_BAD_SERVER, /* The server broke the protocol or a limit. */
};

enum wr_method {
    WR_METHOD_LOGIN = 1,
    WR_METHOD_REGISTER = 2,
    WR_METHOD_TICKET = 4,
    WR_METHOD_GUEST = 8,
};

enum wr_map_kind { WR_MAP_TOWN, WR_MAP_PRIVATE, WR_MAP_OPEN };
enum wr_entity_kind { WR_ENTITY_PLAYER, WR_ENTITY_CREATURE, WR_ENTITY_ITEM };
enum wr_trade_state { WR_TRADE_INVITED, WR_TRADE_OPEN, WR_TRADE_ENDED };
enum wr_band_kind { WR_PARTY = 1, WR_GUILD };
enum wr_rank { WR_RANK_NONE, WR_RANK_MEMBER, WR_RANK_OFFICER, WR_RANK_LEADER };

/* The names of proto.txt, or "unknown". */
const char *wr_result_name(unsigned result);
const char *wr_close_reason_name(unsigned reason);

/* What the server describes. */

/* In units. */
struct wr_position {
    int32_t x, y, z;
};

struct wr_server {
    uint16_t version;
    uint8_t tick_hz, send_hz;
    uint8_t methods; /* Bits of wr_method. */
    uint16_t idle_timeout_s, resume_s;
    char world[WR_TITLE_BYTES_MAX + 1];
};

/* What wr_resume() needs. Guard it like a password. */
struct wr_session {
    uint64_t account;
    uint8_t secret[WR_SECRET_BYTES];
};

/* Where the character goes on. */
struct wr_handoff {
    char host[WR_HOST_BYTES_MAX + 1]; /* A name, or an address without brackets. */
    uint16_t port;
    uint8_t token[WR_SECRET_BYTES]; /* Guard it like a password. */
};

struct wr_character {
    uint64_t id; /* Also its id as an entity. */
    uint16_t level;
    char name[WR_NAME_BYTES_MAX + 1];
    char map[WR_LABEL_BYTES_MAX + 1];
};

struct wr_map {
    uint64_t instance;
    uint16_t epoch;
    uint8_t kind;                     /* A wr_map_kind. */
    uint8_t view_radius;              /* In sectors. */
    int32_t left, top, right, bottom; /* In tiles, half-open. */
    struct wr_position arrival;       /* Where the player came in, facing `heading`. */
    uint8_t heading;
    uint16_t speed; /* The player's when walking, in units a tick. */
    char name[WR_LABEL_BYTES_MAX + 1];
    char title[WR_TITLE_BYTES_MAX + 1];
    char description[WR_DESCRIPTION_BYTES_MAX + 1];
};

/* To use it, the player must be both within the radius and in the rectangle. */
struct wr_portal {
    struct wr_position at;
    uint32_t radius; /* In units. */
    char map[WR_LABEL_BYTES_MAX + 1];
    int32_t left, top, right, bottom; /* In tiles, half-open. */
};

struct wr_door {
    int32_t left, top, right, bottom; /* In tiles, half-open. */
    bool open;
    char name[WR_LABEL_BYTES_MAX + 1];
};

struct wr_light {
    uint8_t level;      /* 0 is dark. */
    uint16_t minute;    /* Of the game's day, at `since_us`. */
    uint32_t minute_ms; /* How long one really takes. */
    uint64_t since_us;
};

struct wr_progress {
    uint16_t level;
    uint64_t experience;
    uint64_t next_experience; /* 0 at the top level. */
};

struct wr_item {
    uint64_t id;
    uint32_t count;
    char container[WR_LABEL_BYTES_MAX + 1]; /* "bag", "equipment" or "bank". Empty in a trade. */
    char type[WR_LABEL_BYTES_MAX + 1];
    uint16_t data_size;
    uint8_t data[WR_ITEM_DATA_BYTES_MAX]; /* The game's own. */
};

/* The gold in one container. */
struct wr_purse {
    uint64_t amount;
    char container[WR_LABEL_BYTES_MAX + 1];
};

struct wr_bank {
    bool open;
    uint16_t slots;
};

struct wr_offer {
    bool accepted; /* Its maker has accepted this revision of the trade. */
    uint64_t gold;
    uint8_t item_count;
    struct wr_item items[WR_TRADE_ITEMS_MAX];
};

struct wr_trade {
    uint8_t state; /* A wr_trade_state. */
    uint64_t partner;
    uint32_t revision;
    struct wr_offer mine, theirs;
};

struct wr_menu {
    uint16_t id;
    uint64_t speaker; /* An entity, or 0. */
    char text[WR_DESCRIPTION_BYTES_MAX + 1];
    uint8_t choice_count;
    char choices[WR_MENU_CHOICES_MAX][WR_TITLE_BYTES_MAX + 1];
};

struct wr_member {
    uint64_t id;  /* Its character's. */
    uint8_t rank; /* A wr_rank. */
    bool online;
    char name[WR_NAME_BYTES_MAX + 1];
};

/* A party or a guild. */
struct wr_band {
    uint8_t kind; /* A wr_band_kind. */
    uint64_t id;
    char name[WR_NAME_BYTES_MAX + 1]; /* Empty for a party. */
    const struct wr_member *members;  /* The player among them. */
    size_t member_count;
};

/* One of the game's own fields of an entity. */
struct wr_field {
    struct wr_field *next; /* With a higher number. */
    uint16_t number;
    uint8_t size; /* At least 1. */
    uint8_t value[WR_FIELD_BYTES_MAX];
};

/* Keeps its address from its WR_EVENT_SPAWN to the end of its WR_EVENT_DESPAWN. */
struct wr_entity {
    uint64_t id;
    struct wr_position origin; /* Where it was at `origin_tick`. See wr_entity_position(). */
    uint32_t origin_tick;
    uint16_t speed;  /* Units a tick. 0 is standing. */
    uint8_t heading; /* 256ths of a turn: 0 is +x, 64 is +y. */
    uint8_t kind;    /* A wr_entity_kind. */
    uint32_t count;
    /* These four are set just after its WR_EVENT_SPAWN. It is dead if it has a `health_max` and no
     * `health`; what cannot fight has neither. */
    uint32_t health, health_max;
    uint16_t level;
    struct wr_field *fields;
    char type[WR_LABEL_BYTES_MAX + 1];
    char name[WR_NAME_BYTES_MAX + 1];
};

/* Events. */

enum wr_channel {
    WR_CHANNEL_SAY,
    WR_CHANNEL_WHISPER,
    WR_CHANNEL_PARTY,
    WR_CHANNEL_GUILD,
    WR_CHANNEL_GLOBAL,
    WR_CHANNEL_SYSTEM,
};

const char *wr_channel_name(unsigned channel);
const char *wr_rank_name(unsigned rank);

enum wr_event_type {
    /* One for each message. The comment names the member of wr_event that is set. */
    WR_EVENT_WELCOME,      /* server */
    WR_EVENT_CLOSED,       /* closed. Once for each wr_client_open(), however it ends. */
    WR_EVENT_PONG,         /* pong */
    WR_EVENT_PROBE,        /* Already answered. */
    WR_EVENT_QUEUED,       /* place, from 1. The login waits, and LOGGED_IN is still to come. */
    WR_EVENT_HANDOFF,      /* handoff. LOGGED_IN, SELECTED and TRANSITION follow from there. */
    WR_EVENT_LOGGED_IN,    /* result; if ok, logged_in */
    WR_EVENT_CHARACTER,    /* character */
    WR_EVENT_LISTED,       /* result */
    WR_EVENT_CREATED,      /* result; if ok, character */
    WR_EVENT_SELECTED,     /* result; if ok, character */
    WR_EVENT_TRANSITION,   /* result; if ok, map, after a DESPAWN for all that was in view */
    WR_EVENT_PORTAL,       /* portal */
    WR_EVENT_FRAME,        /* frame, after the events of its entities */
    WR_EVENT_ITEM,         /* item */
    WR_EVENT_ITEM_GONE,    /* item, as it last was */
    WR_EVENT_OUTCOME,      /* result, sequence */
    WR_EVENT_EMOTED,       /* emoted */
    WR_EVENT_VIEW_CHECKED, /* check */
    WR_EVENT_DOOR,         /* door */
    WR_EVENT_REGION,       /* region: empty for none */
    WR_EVENT_LIGHT,        /* light */
    WR_EVENT_CASTING,      /* casting */
    WR_EVENT_CAST_ENDED,   /* result, cast_ended. The cast may be anyone's. */
    WR_EVENT_HIT,          /* hit */
    WR_EVENT_PROGRESS,     /* progress */
    WR_EVENT_GOLD,         /* gold */
    WR_EVENT_BANK,         /* bank */
    WR_EVENT_TRADE,        /* trade, once its items have come; result, if it has ended */
    WR_EVENT_MENU,         /* menu, once its choices have come */
    WR_EVENT_NOTICE,       /* notice */
    WR_EVENT_GAME,         /* game */
    WR_EVENT_CHAT,         /* chat */
    WR_EVENT_BAND,         /* band, once its members have come. An id of 0: the player is out. */
    WR_EVENT_MEMBER,       /* member: one is new or changed, or with WR_RANK_NONE has gone */
    WR_EVENT_INVITED,      /* invitation */
    WR_EVENT_DECLINED,     /* invitation */
    /* From within a frame, when the rest of the view may be only partly updated. */
    WR_EVENT_SPAWN,   /* update */
    WR_EVENT_CHANGE,  /* update: the entity has left its reckoned course, or is described anew */
    WR_EVENT_DESPAWN, /* update */
    WR_EVENT_VITALS,  /* update: its health, most health or level is new */
    WR_EVENT_FIELD,   /* field: one of the game's is new, or with size 0 is gone */
};

/* An event and what it points to last until the callback returns. Ignore unknown types. */
struct wr_event {
    enum wr_event_type type;
    uint8_t result; /* A wr_result. WR_OK for events that have none. */
    union {
        const struct wr_server *server;
        const struct wr_handoff *handoff;
        const struct wr_character *character;
        const struct wr_map *map;
        const struct wr_portal *portal;
        const struct wr_item *item;
        const struct wr_door *door;
        const struct wr_light *light;
        const struct wr_progress *progress;
        const struct wr_purse *gold;
        const struct wr_bank *bank;
        const struct wr_trade *trade;
        const struct wr_menu *menu;
        struct {
            uint8_t channel;  /* A wr_channel, or one of a later version. */
            uint64_t speaker; /* 0, with an empty name, for the system. */
            const char *name, *text;
        } chat;
        const struct wr_band *band;
        const char *region, *notice;
        uint16_t sequence;
        uint32_t place;
        struct {
            uint16_t reason; /* A wr_close_reason. */
            const char *detail;
        } closed;
        struct {
            uint32_t round_trip_us, tick;
        } pong;
        struct {
            uint64_t account;
            uint64_t character; /* Not 0 after a resume or a handoff: SELECTED follows. */
        } logged_in;
        struct {
            uint32_t tick;
            bool reset, has_ack;
            uint16_t ack;
        } frame;
        struct {
            uint64_t entity;
            uint16_t emote;
        } emoted;
        struct {
            uint64_t caster, target;
            uint32_t ticks; /* Until its release. */
            const char *spell;
        } casting;
        struct {
            uint64_t caster;
            uint32_t flight_ticks;
        } cast_ended;
        struct {
            uint64_t source, target; /* The source is 0 for a script or an item. */
            int32_t change;          /* Below 0 for damage. */
            uint32_t health;         /* What is left. */
            const char *spell;
        } hit;
        struct {
            const char *kind;
            const uint8_t *bytes;
            uint32_t size;
        } game;
        struct {
            const struct wr_band *band;
            const struct wr_member *member;
        } member;
        struct {
            uint8_t kind; /* A wr_band_kind. */
            uint64_t band;
            uint64_t character; /* Who invites, or declines. */
            const char *character_name, *band_name;
        } invitation;
        struct {
            uint32_t tick;
            uint32_t entities;    /* How many the server listed. */
            uint32_t positions;   /* How many of those were in sectors that are live or due. */
            uint32_t differences; /* The sum of the next three. */
            uint32_t missing, extra, misplaced;
        } check;
        struct {
            const struct wr_entity *entity; /* With its new heading and speed. */
            uint32_t tick;                  /* When it happened. */
        } update;
        struct {
            const struct wr_entity *entity;
            uint32_t tick, number, size;
            const uint8_t *value;
        } field;
    };
};

/* The client. */

struct wr_client;

struct wr_options {
    /* May be NULL. It may make requests and read the client's state. It must not call
     * wr_client_open(), _follow(), _receive(), _lost() or _free(), nor connect, pump or close the
     * socket. */
    void (*on_event)(void *context, struct wr_client *client, const struct wr_event *event);
    void *context;
    /* For load generators: pass over the blocks of frames. The view stays empty; ticks and
     * acknowledgements are still read. */
    bool skip_view;
};

enum wr_state {
    WR_STATE_CLOSED,
    WR_STATE_GREETED, /* May log in, even before WELCOME. */
    WR_STATE_LOBBY,
    WR_STATE_WORLD,
    WR_STATE_HANDED_OFF, /* Between two connections. See wr_client_follow(). */
};

/* A closed client. `options` is copied, and may be NULL. Running out of memory aborts. */
struct wr_client *wr_client_new(const struct wr_options *options);

/* Raises no events. NULL is allowed. */
void wr_client_free(struct wr_client *client);

/* Starts a connection by queueing HELLO. One that was still open counts as lost. All that was known
 * is forgotten, with a DESPAWN for each entity, except the session and the statistics. */
void wr_client_open(struct wr_client *client);

/* Takes the next bytes of the stream, split anywhere, and raises their events. Returns false once
 * the client is closed or handed off. */
bool wr_client_receive(struct wr_client *client, const void *bytes, size_t size, uint64_t now_us);

/* The bytes that wait to be sent, good until the next call that changes the client. Look after
 * requests and after wr_client_receive(). Then tell wr_client_sent() how many went. */
const uint8_t *wr_client_output(const struct wr_client *client, size_t *size);
void wr_client_sent(struct wr_client *client, size_t size);

/* Says that the transport has ended. Does nothing to a client that is already closed. */
void wr_client_lost(struct wr_client *client, const char *detail);

/* NULL except in WR_STATE_HANDED_OFF. Then drop the connection, without wr_client_lost(), and make
 * one to this address. If that fails, call wr_client_lost(). */
const struct wr_handoff *wr_client_handoff(const struct wr_client *client);

/* Starts that connection, as wr_client_open() does, and queues the login too. The character, the
 * map and the items stay readable until the new server replaces them. */
void wr_client_follow(struct wr_client *client);

enum wr_state wr_client_state(const struct wr_client *client);

/* Requests. Each queues its message and returns 0 or more, or queues nothing and returns one of
 * these. */

enum wr_error {
    WR_ERROR_STATE = -1,    /* Not allowed now: the wrong state, or an answer is still due. */
    WR_ERROR_ARGUMENT = -2, /* Text that is too long or not UTF-8, or a number out of range. */
    WR_ERROR_BACKLOG = -3,  /* WR_OUTPUT_BYTES_MAX are unsent. */
};

const char *wr_error_text(int error);

int wr_ping(struct wr_client *client, uint64_t now_us);
int wr_logout(struct wr_client *client);

int wr_register(struct wr_client *client, const char *name, const char *password);
int wr_login(struct wr_client *client, const char *name, const char *password);
int wr_login_ticket(struct wr_client *client, const char *ticket);
int wr_login_guest(struct wr_client *client, const uint8_t key[WR_SECRET_BYTES]);

/* For a token that another client was given. wr_client_follow() sends its own. */
int wr_login_token(struct wr_client *client, const uint8_t token[WR_SECRET_BYTES]);

/* On a new connection. NULL is this client's own last session. */
int wr_resume(struct wr_client *client, const struct wr_session *session);

int wr_list_characters(struct wr_client *client);
int wr_create_character(struct wr_client *client, const char *name);
int wr_select_character(struct wr_client *client, uint64_t character);

/* Inputs. Each returns its sequence, for a frame to acknowledge: 1, 2, and so on modulo 2^16. */
int wr_walk(struct wr_client *client, uint8_t heading);
int wr_stop(struct wr_client *client);
int wr_go_to(struct wr_client *client, int32_t x, int32_t y);

/* Actions. Each returns the sequence of its OUTCOME, counted apart from those of inputs. */
int wr_drop(struct wr_client *client, uint64_t item);
int wr_pick_up(struct wr_client *client, uint64_t item);
int wr_reset_map(struct wr_client *client, const char *map);
int wr_cast(struct wr_client *client, uint64_t target, const char *spell);
int wr_revive(struct wr_client *client);
int wr_interact(struct wr_client *client, uint64_t target);
int wr_use(struct wr_client *client, uint64_t item, uint64_t target);
int wr_move_item(struct wr_client *client, uint64_t item, const char *container);
int wr_split(struct wr_client *client, uint64_t item, uint32_t count);
int wr_merge(struct wr_client *client, uint64_t item, uint64_t into);
int wr_move_gold(struct wr_client *client, uint64_t amount, const char *container);
int wr_trade_open(struct wr_client *client, uint64_t target);
int wr_trade_offer(struct wr_client *client, uint64_t gold, const uint64_t *items, size_t count);
int wr_trade_cancel(struct wr_client *client);
int wr_game(struct wr_client *client, const char *kind, const void *bytes, size_t size);

/* Also answered by WR_EVENT_OUTCOME. A line has 1 to WR_CHAT_BYTES_MAX bytes, and no control
 * character. wr_chat() takes any channel but those of whispers and of the system. */
int wr_chat(struct wr_client *client, enum wr_channel channel, const char *line);
int wr_whisper(struct wr_client *client, const char *name, const char *line);

/* Give the revision that the player has been shown, which may not be the latest. */
int wr_trade_accept(struct wr_client *client, uint32_t revision);

/* `choice` counts from 0, or is WR_CHOICE_CLOSE. The client takes the menu as closed at once. */
int wr_choose(struct wr_client *client, uint16_t menu, uint8_t choice);

/* Parties and guilds. These are actions too. A party has an empty name, and inviting founds one if
 * need be. Giving WR_RANK_LEADER passes the lead on. */
int wr_band_found(struct wr_client *client, enum wr_band_kind kind, const char *name);
int wr_band_invite(struct wr_client *client, enum wr_band_kind kind, const char *character_name);
int wr_band_accept(struct wr_client *client, enum wr_band_kind kind, uint64_t band);
int wr_band_decline(struct wr_client *client, enum wr_band_kind kind, uint64_t band);
int wr_band_leave(struct wr_client *client, enum wr_band_kind kind);
int wr_band_kick(struct wr_client *client, enum wr_band_kind kind, uint64_t character);
int wr_band_rank(struct wr_client *client, enum wr_band_kind kind, uint64_t character,
                 enum wr_rank rank);
int wr_band_disband(struct wr_client *client, enum wr_band_kind kind);

int wr_enter_map(struct wr_client *client, const char *map);
int wr_emote(struct wr_client *client, uint16_t emote);

/* Answered by WR_EVENT_VIEW_CHECKED if the server allows checks. Not with `skip_view`. */
int wr_check_view(struct wr_client *client);

/* What the client knows. It stays readable after a close. A pointer is NULL until there is
 * something to know, and good until the next wr_client_receive() or wr_client_open(). */

const struct wr_server *wr_client_server(const struct wr_client *client);
const struct wr_session *wr_client_session(const struct wr_client *client);
const struct wr_character *wr_client_character(const struct wr_client *client);
const struct wr_map *wr_client_map(const struct wr_client *client);
const struct wr_portal *wr_client_portals(const struct wr_client *client, size_t *count);
const struct wr_door *wr_client_doors(const struct wr_client *client, size_t *count);
const struct wr_light *wr_client_light(const struct wr_client *client);
const struct wr_progress *wr_client_progress(const struct wr_client *client);

/* Empty for none, and never NULL. */
const char *wr_client_region(const struct wr_client *client);

/* The items of every container, the bank's too, oldest first. */
const struct wr_item *wr_client_items(const struct wr_client *client, size_t *count);
const struct wr_item *wr_client_item(const struct wr_client *client, uint64_t id);
uint64_t wr_client_gold(const struct wr_client *client, const char *container);

/* Each is NULL unless one is open. An invitation to trade is only an event. */
const struct wr_bank *wr_client_bank(const struct wr_client *client);
const struct wr_menu *wr_client_menu(const struct wr_client *client);
const struct wr_trade *wr_client_trade(const struct wr_client *client);

/* NULL unless the player is in one. An invitation is only an event. */
const struct wr_band *wr_client_band(const struct wr_client *client, enum wr_band_kind kind);

struct wr_ack {
    uint16_t sequence;
    uint32_t tick;
};

/* The last input acknowledged on this map. */
const struct wr_ack *wr_client_ack(const struct wr_client *client);

struct wr_time {
    uint32_t tick, into_tick_us;
};

/* The server's clock, as PONGs and frames have shown it. Zero before the first of either. */
struct wr_time wr_client_time(const struct wr_client *client, uint64_t now_us);

struct wr_stats {
    uint64_t bytes_received, bytes_sent, messages, frames;
    /* Records that a correct server never sends: one for an unbound slot (but for DESPAWN), an
     * ARRIVE of an unknown id, and a SPAWN or ARRIVE into another entity's slot. */
    uint64_t anomalies;
};

const struct wr_stats *wr_client_stats(const struct wr_client *client);

/* The view. */

/* The tick of the last frame. */
uint32_t wr_view_tick(const struct wr_client *client);

/* 0 while the whole view is live. Under the server's byte budget it may rise, and then the motion
 * and the fields of entities in far sectors come late: proto.txt has the table. */
unsigned wr_view_tier(const struct wr_client *client);

/* Whether a frame has come since the last transition, and no more of its snapshot is to come. */
bool wr_view_complete(const struct wr_client *client);

size_t wr_view_count(const struct wr_client *client);
const struct wr_entity *wr_view_find(const struct wr_client *client, uint64_t id);
const struct wr_entity *wr_view_self(const struct wr_client *client);

/* Each entity in turn, in no order, and then NULL. Start with `*cursor` at 0. */
const struct wr_entity *wr_view_next(const struct wr_client *client, uint32_t *cursor);

/* Where the entity's present course has it at `tick`: exact at the last frame's tick, and from
 * then until a frame says otherwise. In a slow sector it is exact only at the due ticks. */
struct wr_position wr_entity_position(const struct wr_entity *entity, uint32_t tick);

/* NULL unless it is set. */
const struct wr_field *wr_entity_field(const struct wr_entity *entity, uint32_t number);

/* TCP, for POSIX systems. */

struct wr_socket;

/* Connects to "HOST:PORT" or "[IPV6]:PORT" and opens the client, which must outlive the socket. On
 * failure, returns NULL with the cause in `error`. A negative timeout is none. */
struct wr_socket *wr_socket_connect(struct wr_client *client, const char *address, int timeout_ms,
                                    char *error, size_t error_size);

/* Sends what it can, waits up to `timeout_ms` for bytes, and raises their events. It may return
 * early. It follows a handoff, and then blocks while it connects. The connection is lost unless the
 * new server answers within the timeout that it was made with, or 10 s if that is less. Returns
 * false once the client is closed. */
bool wr_socket_pump(struct wr_socket *socket, int timeout_ms);

/* For the caller's own poll(): wait for input, and for output while wr_client_output() has bytes.
 * Then pump with a timeout of 0. A handoff changes it, so ask again after each pump. */
int wr_socket_descriptor(const struct wr_socket *socket);

/* The server that it was last connected to, which is the one to resume at. */
const char *wr_socket_address(const struct wr_socket *socket);

/* Closes and frees the socket. Without a LOGOUT first, the session can be resumed. NULL is
 * allowed. */
void wr_socket_close(struct wr_socket *socket);

/* The clock that the socket gives its client. */
uint64_t wr_now_us(void);

#ifdef __cplusplus
}
#endif
