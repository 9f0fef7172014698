/* The inside of a client. */
#pragma once

#include "core/base/buffer.h"
#include "sdk/c/clock.h"
#include "sdk/c/view.h"

/* What one connection has told the client. */
struct wr_known {
    bool has_server, has_character, has_map, has_ack, has_light, has_progress;
    struct wr_ack ack;
    struct wr_clock clock;
    struct wr_server server;
    struct wr_character character;
    struct wr_map map;
    struct wr_light light;
    struct wr_progress progress;
    struct wr_bank bank;
    char region[WR_LABEL_BYTES_MAX + 1];
};

struct wr_client {
    struct wr_options options;
    enum wr_state state;
    bool waiting; /* For the answer to a login or to a request of the lobby. */
    uint16_t last_input, last_action;
    struct buffer input; /* The start of a message. */
    struct buffer output;
    struct wr_stats stats;
    struct wr_view view;
    struct wr_known known;
    ARRAY(struct wr_portal) portals;
    ARRAY(struct wr_door) doors;
    ARRAY(struct wr_item) items;
    ARRAY(struct wr_purse) purses;
    struct wr_dealings *dealings; /* Large, so NULL until the first menu or trade. */
    struct wr_roster *rosters;    /* One for each kind of band, or NULL. */
    struct wr_session session;
    struct wr_handoff *handoff; /* In WR_STATE_HANDED_OFF. */
};

static inline bool wr_client_connected(const struct wr_client *client)
{
    return client->state != WR_STATE_CLOSED && client->state != WR_STATE_HANDED_OFF;
}

static inline void wr_client_raise(struct wr_client *client, const struct wr_event *event)
{
    if (client->options.on_event) client->options.on_event(client->options.context, client, event);
}

#define RAISE(client, ...) wr_client_raise(client, &(struct wr_event){__VA_ARGS__})

void wr_client_close(struct wr_client *client, uint16_t reason, const char *detail);

/* Updates the client and raises the message's events. Returns NULL, or how the server is at fault.
 */
const char *wr_client_handle(struct wr_client *client, const struct message *message,
                             uint64_t now_us);

/* The same, for the messages of play, and among those for menus and trades. */
const char *wr_play_handle(struct wr_client *client, const struct message *m, uint64_t now_us);
const char *wr_dealings_handle(struct wr_client *client, const struct message *message);

/* Forgets what a TRANSITION ends, but for the view. Raises no events. */
void wr_play_leave_map(struct wr_client *client);
void wr_dealings_end(struct wr_client *client);
void wr_dealings_close_menu(struct wr_client *client, uint16_t id);

const char *wr_bands_handle(struct wr_client *client, const struct message *message);
void wr_bands_forget(struct wr_client *client);

void wr_client_hello(struct wr_client *client);

/* Of an ITEM or a TRADE_ITEM. */
struct wr_item wr_item_from(const struct message *message);

static inline struct wr_position wr_position_from(struct position at)
{
    return (struct wr_position){at.x, at.y, at.z};
}
