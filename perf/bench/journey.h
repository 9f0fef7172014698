/* A bot's trips through the first portal of its map. */
#pragma once

#include "perf/bench/bot.h"

void journey_begin(struct bot *bot, uint64_t due_us);

/* These two are for a journey that has begun. The first takes its TRANSITION. */
void journey_end(struct bot *bot, const struct wr_event *event);
void journey_abandon(struct bot *bot);

/* Takes the first frame after a handoff. */
void journey_land(struct bot *bot);
