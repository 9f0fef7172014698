/* What a client reports as it happens. Part of client.h. */
#pragma once

#include "worldring/types.h"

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
