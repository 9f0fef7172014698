/* A storm or a stampede: the bots that are not residents, all arriving at the window's start. */
#pragma once

#include "perf/bench/bot.h"

/* Each settles the fate of a bot that is on its way, and ignores any other. */
void rush_see_frame(struct bot *bot);
void rush_fail(struct bot *bot);

/* How many have neither arrived nor failed. */
uint32_t rush_left(const struct swarm *swarm);
