/* A simulated player. It finds its own way into the world, and there does one behaviour after
 * another. It knows the world's names, and otherwise only what the protocol tells it. */
#pragma once

#include "tests/rig/bot.h"
#include "tests/sim/sim.h"

struct action {
    uint16_t sequence;
    enum tally tally; /* Counted if it succeeds. */
};

struct client {
    uint32_t number;
    struct bot *bot;
    struct wr_client *sdk;
    uint64_t turn_ms, stalled_until_ms;

    /* entry.c */
    uint32_t identity; /* Whose account it logs in to. */
    struct wr_session resumable;
    struct rig *resumable_at;
    struct wr_handoff token; /* To show on its next connection, unless the port is 0. */
    enum way { WAY_AFRESH, WAY_RESUME, WAY_TOKEN, WAY_TRIED } way; /* In, on this connection. */
    enum tally login; /* The kind that it last tried. */
    bool asking;      /* A request before the world awaits its answer. */
    uint32_t place;   /* In the login queue, or 0. */
    bool registers, listed;
    uint64_t character;
    uint32_t characters;

    bool leaving; /* What it sent after LOGOUT would get no answer, so it sends nothing. */
    ARRAY(struct action) actions; /* That await their outcomes. */

    /* In this epoch. An input is a sequence number, or -1. */
    int input, input_before_check;
    bool checking; /* Its view. */

    const struct behaviour *behaviour; /* NULL between two. */
    uint32_t steps;                    /* Of that behaviour so far. */
    uint64_t target;                   /* The behaviour's own. It starts at 0. */
    uint64_t inviter;
    uint64_t invited_to[BAND_KINDS];
    bool at_portal;

    /* Once the faults have stopped. */
    int stop_sequence;
    uint16_t stop_epoch;
    bool settled;
    bool turned_away; /* Its last transition was refused since then, because the map was full. */
};

extern struct client *clients; /* As many as the options say. */

void clients_open(void);
void clients_step(void);
void clients_free(void);

/* Notes an action that has just been made, or refused by the SDK: `client_act(client,
 * TALLY_drops, wr_drop(...))`. */
void client_act(struct client *client, enum tally tally, int sequence);

#define ACT(client, tally, request, ...)                                                           \
    (TRACE("client %u: %s", (client)->number, #request),                                           \
     client_act(client, TALLY_##tally, request((client)->sdk, ##__VA_ARGS__)))

#define STEER(client, request, ...) ((client)->input = request((client)->sdk, ##__VA_ARGS__))

/* NULL unless it is in the world and sees itself. */
const struct wr_entity *client_self(const struct client *client);

/* The time by its server's clock. */
uint64_t client_now_us(const struct client *client);

/* Where it reckons the entity to be. */
struct position client_locate(const struct client *client, const struct wr_entity *entity);

/* Stops reading, or sending, or both. */
void client_stall(struct client *client, uint64_t until_ms);

/* Loses its connection, with or without the server's being told. */
void client_vanish(struct client *client);

/* Connects anew as the other, who may well be playing. */
void client_intrude(struct client *client, const struct client *other);

/* Likewise, with the last token that the other was given, be it used or not. */
void client_steal_token(struct client *client, const struct client *other);

/* Logs out or hangs up, and stays away for a while. */
void client_leave(struct client *client, uint32_t away_ms);

/* Ends a stall. */
void client_recover(struct client *client);

/* For the end of a run. Each is one step: towards the world, or towards standing still there. */
void client_return(struct client *client);
void client_stand(struct client *client);

/* What it is still waiting for, or NULL. */
const char *client_awaits(const struct client *client);

/* entry.c: the connection, the next request on the way into the world, and the answers to those. */
void entry_connect(struct client *client);
void entry_step(struct client *client);
void entry_hear(struct client *client, const struct wr_event *event);
