/* A bot's way in and out: tickets, the lobby, churn, and every kind of close. */
#pragma once

#include "perf/bench/bot.h"

void door_log_in(struct bot *bot);

/* For good. */
void door_log_out(struct bot *bot);

/* The two chores of --churn. */
void door_step_out(struct bot *bot, uint64_t due_us);
void door_step_in(struct bot *bot, uint64_t now_us);

/* Takes LOGGED_IN, CREATED and SELECTED. */
void door_on_answer(struct bot *bot, const struct wr_event *event);
void door_on_closed(struct bot *bot, uint16_t reason, const char *detail);
