/* A client of the rig, on the C SDK. The rig serves it every slice, and frees it. */
#pragma once

#include <worldring/client.h>

#include "tests/rig/rig.h"
#include "tests/rig/tunnel.h"

enum { BOT_EVENT_TYPES = WR_EVENT_FIELD + 1, BOT_OPEN = -1 };

struct sighting {
    uint32_t spawns, despawns;
};

struct bot {
    struct rig *rig; /* The server that it dials. */
    struct wr_client *client;
    struct wire *wire; /* NULL while not connected. */
    char name[WR_NAME_BYTES_MAX + 1];
    uint32_t shard; /* That accepts its next connection. */
    uint64_t address;
    enum tunnel_kind transport; /* Of its next connection. */
    struct tunnel *tunnel;      /* Of its last. */
    bool deaf, mute;            /* It stops reading, or holds back what it would send. */
    bool stays_behind;          /* It does not follow a handoff. */
    struct wr_handoff handoff;  /* The last. */

    uint32_t events[BOT_EVENT_TYPES]; /* How many of each. */
    uint8_t results[BOT_EVENT_TYPES]; /* Of the last of each. */
    int close_reason;                 /* BOT_OPEN until this connection ends. */
    uint64_t created, listed;         /* The last character of each. */
    uint32_t resets;                  /* Frames with reset. */
    uint32_t differences;             /* Over all its view checks. */
    struct table sightings;

    void (*observe)(struct bot *bot, const struct wr_event *event); /* May be NULL. */
    void *context;
};

/* Not yet connected. The name is its guest key and its character's. */
struct bot *bot_new(struct rig *rig, const char *name);
void bot_free(struct bot *bot);
void bot_pump(struct bot *bot);

/* None of these five waits. */
void bot_connect(struct bot *bot);
void bot_dial(struct bot *bot, struct rig *server); /* Of its cluster. */
void bot_hang_up(struct bot *bot);
int bot_send_login(struct bot *bot);
void bot_send_raw(struct bot *bot, const void *bytes, size_t size);

/* The rest run the rig until they are done, and abort if that is never. */

/* Returns the result of the next event of a type. */
unsigned bot_await(struct bot *bot, enum wr_event_type type);

/* The same, for a request that has just been made: `bot_ask(bot, wr_list_characters(...), ...)`. */
unsigned bot_ask(struct bot *bot, int made, enum wr_event_type type);

/* Returns the reason. */
int bot_await_close(struct bot *bot);

/* Connects, logs in, and returns the character, which it creates the first time. */
uint64_t bot_enter_lobby(struct bot *bot);

/* From not connected to the first frame. */
void bot_play(struct bot *bot);
struct bot *bot_join(struct rig *rig, const char *name);
void bot_await_arrival(struct bot *bot);

void bot_log_out(struct bot *bot);

/* Each returns the result. The first two wait for the first frame too. */
unsigned bot_resume(struct bot *bot);
unsigned bot_enter(struct bot *bot, const char *map);
unsigned bot_drop(struct bot *bot, uint64_t item);
unsigned bot_pick_up(struct bot *bot, uint64_t item);

/* Walks towards the centre of a tile until it stops. */
void bot_go(struct bot *bot, int32_t tile_x, int32_t tile_y);

/* Returns how the view differs from the server's table, plus the records that made no sense. */
uint64_t bot_check(struct bot *bot);

/* What it knows now. */
uint64_t bot_id(const struct bot *bot);
uint64_t bot_instance(const struct bot *bot);
const char *bot_map(const struct bot *bot);
struct position bot_position(const struct bot *bot);
struct cell bot_tile(const struct bot *bot);
size_t bot_item_count(const struct bot *bot);
uint64_t bot_item(const struct bot *bot, size_t index);
bool bot_carries(const struct bot *bot, uint64_t item);
bool bot_sees(const struct bot *bot, uint64_t id);
struct sighting bot_sighting(const struct bot *bot, uint64_t id);
