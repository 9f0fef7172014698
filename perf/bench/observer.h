/* The part of a sampled bot that keeps a full view: it has that view checked, and times the inputs
 * of the other bots in it. */
#pragma once

#include "perf/bench/bot.h"

struct observer *observer_new(struct bot *bot);
void observer_free(struct observer *observer);

/* Takes every event of its bot. */
void observer_see(struct observer *observer, const struct wr_event *event);

struct position observer_reckon(const struct wr_entity *entity, uint32_t tick);

/* Counts each input that it has yet to see, with its age so far. */
void observer_time_unseen(struct observer *observer);
