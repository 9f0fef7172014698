/* The limits and codes of the protocol, and what the server describes. Part of client.h. */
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

#ifdef __cplusplus
}
#endif
