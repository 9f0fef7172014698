/* What a client sends, decoded and within the ranges of proto.txt. */
#pragma once

#include <stdint.h>

#include "core/base/text.h"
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
};

struct secret {
    uint8_t bytes[SECRET_BYTES];
};

struct request {
    enum request_type type;
    uint16_t epoch;    /* From WALK on. */
    uint16_t sequence; /* WALK, STOP, GO_TO: for the frame's ack. RESET_MAP, DROP, PICK_UP: for
                          the OUTCOME. */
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
        struct secret guest;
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
    };
};
