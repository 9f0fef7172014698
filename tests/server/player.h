/* Clients of the C library, connected to the server. They last until the end of the test. */
#pragma once

#include "tests/server/server.h"

enum { EVENT_TYPES = WR_EVENT_FIELD + 1, HEARD_BYTES = 1024 };

struct player {
    struct wr_client *client;
    int socket;                 /* -1 once closed. */
    bool deaf;                  /* It still writes, but reads nothing. */
    struct wr_socket *follower; /* Owns the socket of one that follows handoffs. */

    unsigned events[EVENT_TYPES]; /* How many of each have come. */
    uint8_t results[EVENT_TYPES]; /* Of the last of each. */
    uint64_t offered;             /* The character last listed or created. */
    uint16_t close_reason;
    uint32_t differences;      /* Found by the last check of the view. */
    size_t snapshot_size;      /* The entities in this map's first frame; 0 until it comes. */
    struct wr_handoff handoff; /* The last. */
    uint64_t invited_to;       /* The band of the last invitation. */
    char heard[HEARD_BYTES];   /* The first lines of chat, each followed by a newline. */
};

void players_free(void);

struct player *player_connect(void);

/* To that address instead, by the library's own socket, which follows handoffs. */
struct player *player_connect_following(const char *address);

/* Drops the connection without logging out. */
void player_hang_up(struct player *player);

/* Sends what the player has queued, without waiting for anything. */
void player_flush(struct player *player);

/* Takes the status of a request just made, waits for the event that answers it, and returns the
 * result of that. */
unsigned player_answer(struct player *player, int status, enum wr_event_type type);

/* As the guest whose key is made from `name`. Returns the result. */
unsigned player_log_in(struct player *player, const char *name);

/* From the lobby to the first frame, creating the account's character if it has none. */
void player_play(struct player *player, const char *name);

/* Connects, logs in and plays. The same name is the same character. */
struct player *player_join(const char *name);

/* The same, with a small receive buffer. */
struct player *player_join_narrowly(const char *name);

/* Each of these waits until the server has done it. */
void player_enter(struct player *player, const char *map);
void player_go_to(struct player *player, int32_t tile_x, int32_t tile_y);
uint64_t player_drop(struct player *player); /* The first item in the bag. Returns its id. */
void player_pick_up(struct player *player, uint64_t item);
void player_log_out(struct player *player);

uint64_t player_id(const struct player *player);
const struct wr_map *player_map(const struct player *player);
bool player_sees(const struct player *player, uint64_t entity);
bool player_sees_at(const struct player *player, uint64_t entity, int32_t tile_x, int32_t tile_y);
bool player_carries(const struct player *player, uint64_t item);
size_t player_item_count(const struct player *player);

void assert_stands(const struct player *player, const char *map, int32_t tile_x, int32_t tile_y);
void assert_view_exact(struct player *player);
void assert_closed(const struct player *player, enum wr_close_reason reason);

/* It can still commit, and its view is right. */
void assert_plays_on(struct player *player);
