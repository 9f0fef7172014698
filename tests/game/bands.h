/* For tests of parties and guilds. Each runs the rig until it is done. */
#pragma once

#include "tests/game/scene.h"

/* The outcome of a request that has just been made, once its news has spread. */
unsigned band_outcome(struct bot *bot, int made);

#define BAND_ASK(bot, verb, ...) band_outcome(bot, wr_band_##verb((bot)->client, __VA_ARGS__))

/* Invites and accepts, both of which must succeed. */
void band_recruit(struct bot *inviter, enum wr_band_kind kind, struct bot *guest);

/* 0 if the bot knows of none. */
uint64_t band_of(const struct bot *bot, enum wr_band_kind kind);

/* As the bot knows it, by name: "Ann:3 Bob:1- ", with each rank, and '-' for offline. */
const char *band_roster(const struct bot *bot, enum wr_band_kind kind);

#define assert_roster(bot, kind, text) assert_string_equal(band_roster(bot, kind), text)
