/* For tests of chat: what each bot has heard. */
#pragma once

#include "tests/game/scene.h"

/* Lifts the rate of lines, on a rig that has not started. */
void talk_freely(struct rig *rig);

/* Joins, and notes from then on what it hears. The notes go with talk_forget(). */
struct bot *talk_join(struct rig *rig, const char *name);
void talk_listen(struct bot *bot);
void talk_forget(void);

/* Each runs until the outcome, and returns it. */
unsigned talk_say(struct bot *bot, enum wr_channel channel, const char *line);
unsigned talk_whisper(struct bot *bot, const char *name, const char *line);

/* Runs for a few ticks and takes the notes: "CHANNEL NAME: TEXT; " for each line. */
const char *talk_heard(struct bot *bot);

/* Sends the bot's next number, counting from 1, and does not wait. */
void talk_count(struct bot *bot, enum wr_channel channel);

/* Fails unless the notes have each number that the speaker had accepted, once and in order. */
void talk_assert_counted(const struct bot *hearer, const struct bot *speaker, uint32_t at_least);

#define assert_heard(bot, text) assert_string_equal(talk_heard(bot), text)
