/* The inside of a client. */
#pragma once

#include "core/base/buffer.h"
#include "sdk/c/clock.h"
#include "sdk/c/view.h"

/* What one connection has told the client. */
struct wr_known {
    bool has_server, has_character, has_map, has_ack;
    struct wr_ack ack;
    struct wr_clock clock;
    struct wr_server server;
    struct wr_character character;
    struct wr_map map;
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
    ARRAY(struct wr_item) items;
    struct wr_session session;
};

static inline void wr_client_raise(struct wr_client *client, const struct wr_event *event)
{
    if (client->options.on_event) client->options.on_event(client->options.context, client, event);
}

void wr_client_close(struct wr_client *client, uint16_t reason, const char *detail);

/* Updates the client and raises the message's events. Returns NULL, or how the server is at fault.
 */
const char *wr_client_handle(struct wr_client *client, const struct message *message,
                             uint64_t now_us);

void wr_client_hello(struct wr_client *client);

static inline struct wr_position wr_position_from(struct position at)
{
    return (struct wr_position){at.x, at.y, at.z};
}
