/* The Worldring client library. docs/sdk.md is its manual, and proto.txt gives the rules.
 *
 * A `wr_client` speaks the protocol and keeps a live view of the world. It has no socket and no
 * clock: give it the bytes that arrive, and send the bytes that it gives. `wr_socket`, at the end,
 * does that over TCP for programs without an event loop of their own.
 *
 * A client belongs to one thread at a time, and clients share nothing. Text is valid UTF-8, but may
 * hold control characters. `now_us` is microseconds on any one monotonic clock. */
#pragma once

#include "worldring/events.h"
#include "worldring/types.h"

#ifdef __cplusplus
extern "C" {
#endif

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
