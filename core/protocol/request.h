/* What a client sends, decoded and within the ranges of proto.txt. */
#pragma once

#include <stdint.h>

#include "core/base/text.h"
#include "core/protocol/band.h"
#include "core/protocol/codes.h"

enum request_type {
    REQUEST_HELLO = 0x01,
    REQUEST_PING = 0x02,
    REQUEST_LOGOUT = 0x03,

    REQUEST_REGISTER = 0x10,
    REQUEST_LOGIN = 0x11,
    REQUEST_LOGIN_TICKET = 0x12,
    REQUEST_LOGIN_GUEST = 0x13,
    REQUEST_RESUME = 0x14,
    REQUEST_LOGIN_TOKEN = 0x15,

    REQUEST_LIST_CHARACTERS = 0x18,
    REQUEST_CREATE_CHARACTER = 0x19,
    REQUEST_SELECT_CHARACTER = 0x1a,

    REQUEST_WALK = 0x20,
    REQUEST_STOP = 0x21,
    REQUEST_GO_TO = 0x22,
    REQUEST_ENTER_MAP = 0x23,
    REQUEST_RESET_MAP = 0x24,
    REQUEST_DROP = 0x25,
    REQUEST_PICK_UP = 0x26,
    REQUEST_EMOTE = 0x27,
    REQUEST_CHECK_VIEW = 0x28,
    REQUEST_CAST = 0x29,
    REQUEST_REVIVE = 0x2a,
    REQUEST_INTERACT = 0x2b,
    REQUEST_CHOOSE = 0x2c,
    REQUEST_USE = 0x2d,
    REQUEST_MOVE_ITEM = 0x2e,
    REQUEST_SPLIT = 0x2f,
    REQUEST_MERGE = 0x30,
    REQUEST_MOVE_GOLD = 0x31,
    REQUEST_TRADE_OPEN = 0x32,
    REQUEST_TRADE_OFFER = 0x33,
    REQUEST_TRADE_ACCEPT = 0x34,
    REQUEST_TRADE_CANCEL = 0x35,
    REQUEST_GAME = 0x36,

    REQUEST_CHAT = 0x40,

    REQUEST_FOUND = 0x48,
    REQUEST_INVITE = 0x49,
    REQUEST_ACCEPT = 0x4a,
    REQUEST_DECLINE = 0x4b,
    REQUEST_LEAVE = 0x4c,
    REQUEST_KICK = 0x4d,
    REQUEST_RANK = 0x4e,
    REQUEST_DISBAND = 0x4f,
};

struct secret {
    uint8_t bytes[SECRET_BYTES];
};

/* One of the game's own messages, in either direction. */
struct game_message {
    char kind[LABEL_BYTES_MAX + 1];
    uint16_t size;
    uint8_t bytes[GAME_BYTES_MAX];
};

struct band_request {
    uint8_t kind, rank;
    uint64_t id;                   /* ACCEPT, DECLINE: the band. KICK, RANK: the character. */
    char name[NAME_BYTES_MAX + 1]; /* FOUND: the guild's. INVITE: the character's. */
};

struct request {
    enum request_type type;
    uint16_t epoch;    /* From WALK to GAME. */
    uint16_t sequence; /* WALK, STOP, GO_TO: for the frame's ack. An action: for the OUTCOME. */
    union {
        struct {
            uint16_t version_min, version_max;
        } hello;
        uint32_t ping;
        struct {
            char name[NAME_BYTES_MAX + 1];
            char password[PASSWORD_BYTES_MAX + 1];
        } login; /* Also REGISTER. */
        char ticket[TICKET_BYTES_MAX + 1];
        struct secret guest, token;
        struct {
            uint64_t account;
            struct secret secret;
        } resume;
        char name[NAME_BYTES_MAX + 1]; /* CREATE_CHARACTER. */
        uint64_t character;            /* SELECT_CHARACTER. */
        uint8_t heading;               /* WALK. */
        struct {
            int32_t x, y;
        } go_to;
        char map[LABEL_BYTES_MAX + 1]; /* ENTER_MAP, RESET_MAP. */
        uint64_t item;                 /* DROP, PICK_UP. */
        uint16_t emote;
        struct {
            uint64_t target;
            char spell[LABEL_BYTES_MAX + 1];
        } cast;
        uint64_t target; /* INTERACT, TRADE_OPEN. */
        struct {
            uint16_t menu;
            uint8_t choice;
        } choose;
        struct {
            uint64_t item, target;
        } use;
        struct {
            uint64_t item;
            char container[LABEL_BYTES_MAX + 1];
        } move_item;
        struct {
            uint64_t item;
            uint32_t count;
        } split;
        struct {
            uint64_t item, into;
        } merge;
        struct {
            uint64_t amount;
            char container[LABEL_BYTES_MAX + 1];
        } move_gold;
        struct {
            uint64_t gold;
            uint8_t count;
            uint64_t items[TRADE_ITEMS_MAX];
        } offer;
        struct {
            uint8_t channel;
            char to[NAME_BYTES_MAX + 1]; /* Empty, except in a whisper. */
            char text[CHAT_BYTES_MAX + 1];
        } chat;
        uint32_t revision; /* TRADE_ACCEPT. */
        struct game_message game;
        struct band_request band;
    };
};

/* Whether an OUTCOME answers it. */
static inline bool request_is_action(enum request_type type)
{
    return type >= REQUEST_RESET_MAP && type != REQUEST_EMOTE && type != REQUEST_CHECK_VIEW;
}

static inline bool request_is_of_band(enum request_type type)
{
    return type >= REQUEST_FOUND && type <= REQUEST_DISBAND;
}
