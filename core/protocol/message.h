/* What the server sends, before encoding. Codes are bytes, since a later version may add some. */
#pragma once

#include "core/protocol/request.h"
#include "core/space/position.h"

enum message_type {
    MESSAGE_WELCOME = 0x81,
    MESSAGE_CLOSE = 0x82,
    MESSAGE_PONG = 0x83,
    MESSAGE_PROBE = 0x84,

    MESSAGE_LOGGED_IN = 0x90,
    MESSAGE_CHARACTER = 0x91,
    MESSAGE_LISTED = 0x92,
    MESSAGE_CREATED = 0x93,
    MESSAGE_SELECTED = 0x94,
    MESSAGE_QUEUED = 0x95,
    MESSAGE_HANDOFF = 0x98,

    MESSAGE_TRANSITION = 0xa0,
    MESSAGE_PORTAL = 0xa1,
    MESSAGE_FRAME = 0xa2,
    MESSAGE_ITEM = 0xa3,
    MESSAGE_ITEM_GONE = 0xa4,
    MESSAGE_OUTCOME = 0xa5,
    MESSAGE_EMOTED = 0xa6,
    MESSAGE_VIEW_TRUTH = 0xa7,
    MESSAGE_DOOR = 0xa8,
    MESSAGE_REGION = 0xa9,
    MESSAGE_LIGHT = 0xaa,
    MESSAGE_CASTING = 0xab,
    MESSAGE_CAST_ENDED = 0xac,
    MESSAGE_HIT = 0xad,
    MESSAGE_PROGRESS = 0xae,
    MESSAGE_GOLD = 0xaf,
    MESSAGE_BANK = 0xb0,
    MESSAGE_TRADE = 0xb1,
    MESSAGE_TRADE_ITEM = 0xb2,
    MESSAGE_MENU = 0xb3,
    MESSAGE_CHOICE = 0xb4,
    MESSAGE_NOTICE = 0xb5,
    MESSAGE_GAME = 0xb6,

    MESSAGE_HEARD = 0xc0,

    MESSAGE_BAND = 0xc8,
    MESSAGE_MEMBER = 0xc9,
    MESSAGE_INVITED = 0xca,
    MESSAGE_DECLINED = 0xcb,
};

/* Borrowed bytes. */
struct span {
    const uint8_t *bytes;
    uint32_t size;
};

struct transition {
    uint16_t epoch;
    uint64_t instance;
    struct position at;
    uint8_t heading;
    uint16_t speed;
    uint8_t kind, view_radius;
    struct rect bounds; /* In tiles. */
    char map[LABEL_BYTES_MAX + 1];
    char title[TITLE_BYTES_MAX + 1];
    char description[DESCRIPTION_BYTES_MAX + 1];
};

struct frame {
    uint32_t tick;
    bool reset, has_ack;
    uint16_t ack;
    struct span blocks;
    bool partial; /* More of the snapshot is to come. */
    uint8_t tier;
};

/* BAND, MEMBER, INVITED and DECLINED each use some of these. */
struct band_message {
    uint8_t kind, rank;
    bool online;
    uint16_t member_count;
    uint64_t id, character;
    char name[NAME_BYTES_MAX + 1], character_name[NAME_BYTES_MAX + 1];
};

struct message {
    enum message_type type;
    /* LOGGED_IN, LISTED, CREATED, SELECTED, TRANSITION and OUTCOME. Except in OUTCOME, the other
     * fields are on the wire only with RESULT_OK. */
    uint8_t result;
    union {
        struct {
            uint16_t version;
            uint8_t tick_hz, send_hz, methods;
            uint16_t idle_timeout_s, resume_s;
            char world[TITLE_BYTES_MAX + 1];
        } welcome;
        struct {
            uint8_t reason;
            char detail[TITLE_BYTES_MAX + 1];
        } close;
        struct {
            uint32_t ping, tick;
            uint16_t into_tick_ms;
        } pong;
        struct {
            uint64_t account;
            struct secret secret;
            uint64_t character;
        } logged_in;
        uint32_t place; /* QUEUED. 1 is the front. */
        struct {
            char host[HOST_BYTES_MAX + 1];
            uint16_t port;
            struct secret token;
        } handoff;
        struct {
            uint64_t id;
            uint16_t level;
            char name[NAME_BYTES_MAX + 1];
            char map[LABEL_BYTES_MAX + 1];
        } character; /* Also CREATED and SELECTED. */
        struct transition transition;
        struct {
            struct position at;
            uint32_t radius;
            char map[LABEL_BYTES_MAX + 1];
            struct rect tiles;
        } portal;
        struct frame frame;
        struct {
            uint64_t id;
            uint32_t count;
            char container[LABEL_BYTES_MAX + 1];
            char type[LABEL_BYTES_MAX + 1];
            uint16_t data_size;
            uint8_t data[ITEM_DATA_BYTES_MAX];
            bool theirs; /* TRADE_ITEM, which has no container. */
        } item;
        uint64_t item_gone;
        uint16_t outcome; /* The request's sequence. */
        struct {
            uint64_t entity;
            uint16_t emote;
        } emoted;
        struct {
            uint32_t tick;
            struct span entities; /* TRUTH_ENTITY_BYTES each. */
            uint32_t stale;       /* How many, at the end, are in slow sectors that are not due. */
        } truth;
        struct {
            struct rect tiles;
            bool open;
            char name[LABEL_BYTES_MAX + 1];
        } door;
        char region[LABEL_BYTES_MAX + 1];
        struct {
            uint8_t level;
            uint16_t minute;
            uint32_t minute_ms;
        } light;
        struct {
            uint64_t caster, target;
            uint32_t ticks;
            char spell[LABEL_BYTES_MAX + 1];
        } casting;
        struct {
            uint64_t caster;
            uint8_t result;
            uint32_t flight_ticks;
        } cast_ended;
        struct {
            uint64_t source, target;
            int32_t change; /* Of health: below 0 for damage. */
            uint32_t health;
            char spell[LABEL_BYTES_MAX + 1];
        } hit;
        struct {
            uint16_t level;
            uint64_t experience, next_experience;
        } progress;
        struct {
            uint64_t amount;
            char container[LABEL_BYTES_MAX + 1];
        } gold;
        struct {
            bool open;
            uint16_t slots;
        } bank;
        struct {
            uint8_t state, result;
            uint64_t partner;
            uint32_t revision;
            bool accepted, they_accepted;
            uint64_t gold, their_gold;
            uint8_t item_count; /* Of both sides. */
        } trade;
        struct {
            uint16_t id;
            uint64_t speaker;
            uint8_t choice_count;
            char text[DESCRIPTION_BYTES_MAX + 1];
        } menu;
        struct {
            uint8_t channel;
            uint64_t speaker;
            char name[NAME_BYTES_MAX + 1];
            char text[CHAT_BYTES_MAX + 1];
        } heard;
        char choice[TITLE_BYTES_MAX + 1];
        char notice[DESCRIPTION_BYTES_MAX + 1];
        struct game_message game;
        struct band_message band;
    };
};
