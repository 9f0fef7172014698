/* What the parts of a bot share. */
#pragma once

#include "tests/crash/bots/troupe.h"

/* bot.c */
bool bot_log_in(struct bot *bot, const char *address, char error[TROUBLE_BYTES]);
void bot_see(void *context, struct wr_client *client, const struct wr_event *event);
void bot_complain(struct bot *bot, const char *request, const char *answer);

/* Takes what an action returned. The OUTCOME will settle `move`, which may be NULL. */
void bot_await(struct bot *bot, int sequence, struct move *move);
void bot_settle(struct bot *bot, struct move *move, enum wr_result result);
void bot_travel(struct bot *bot, const char *map);

/* `container` is "bag" or "bank". */
struct place bot_container(const struct bot *bot, const char *container);
struct place bot_purse(const struct bot *bot, const char *container);
struct place bot_ground(const struct bot *bot);

/* survey.c: the next step of its survey. */
void survey_step(struct bot *bot);

/* errands.c: perhaps one request, chosen at random. */
void errands_step(struct bot *bot);

/* Up to BOT_DOOMED_MAX moves, however many are under way. */
void errands_insist(struct bot *bot);

/* One of the entries there that no move has claimed, at random, or NULL. */
struct entry *errands_pick(struct bot *bot, struct place place, enum holding_kind kind);
struct entry *errands_pick_to_drop(struct bot *bot);

/* barter.c */
void barter_begin(struct bot *bot, struct bot *partner);
void barter_see(struct bot *bot, const struct wr_event *event);

/* Ends its side of any trade as if it had been told so. */
void barter_end(struct bot *bot, enum wr_result result);

/* roam.c, in a pool only. The second is true if it has dealt with the event. */
void roam_step(struct bot *bot);
bool roam_see(struct bot *bot, const struct wr_event *event);
