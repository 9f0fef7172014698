/* A login server and some game servers, on SCENE. */
#pragma once

#include "tests/game/scene.h"
#include "tests/rig/cluster.h"

struct fleet {
    struct cluster *cluster;
    struct rig *login, **games;
};

/* Not yet started, so that settings can be changed. Free its cluster. */
struct fleet fleet_new(uint32_t games);
struct fleet fleet_start(uint32_t games);

/* From not connected, through the login server, to the first frame. */
struct bot *fleet_join(struct fleet fleet, const char *name);
void fleet_play(struct fleet fleet, struct bot *bot);

/* Logs in at the login server, and is given a token that it does not use. */
struct wr_handoff fleet_take_token(struct fleet fleet, struct bot *bot);

/* The same, with the login server told that only this game server is fit. */
struct wr_handoff fleet_take_token_for(struct fleet fleet, struct bot *bot, struct rig *game);
void fleet_play_on(struct fleet fleet, struct bot *bot, struct rig *game);

/* The first does not wait. The second returns the result of the login. */
void bot_show_token(struct bot *bot, struct rig *game, const struct wr_handoff *handoff);
unsigned bot_redeem(struct bot *bot, struct rig *game, const struct wr_handoff *handoff);

/* How many of its characters stand in an instance, on all servers that are up. */
uint32_t fleet_copies(struct fleet fleet, uint64_t account);

uint64_t bot_account(const struct bot *bot);
struct record stored_hold(const struct bot *bot);
