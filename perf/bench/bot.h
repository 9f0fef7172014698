/* One player: it logs in, and then acts on a schedule that no reply can delay. */
#pragma once

#include "perf/bench/walker.h"
#include "perf/bench/wire.h"

/* What a bot does at a time of its own. */
enum chore { CHORE_TURN, CHORE_AVOID_EDGE, CHORE_CHECK_VIEW, CHORE_TRAVEL, CHORES };

struct bot {
    struct swarm *swarm;
    uint32_t index;
    struct link link;
    struct observer *observer; /* NULL unless it keeps a view. */
    struct random random;
    uint64_t due_us[CHORES];
    bool entered, leaving;
    struct {
        bool begun, measured;
        char to[WR_LABEL_BYTES_MAX + 1];
    } journey;
    struct walker walker;
    struct inputs inputs;
};

void bot_init(struct bot *bot, struct swarm *swarm, uint32_t index, bool observes);
void bot_free(struct bot *bot);

void bot_log_in(struct bot *bot);
void bot_log_out(struct bot *bot);

/* For an observer: from `from_us` on, has its view checked at random times. */
void bot_start_checks(struct bot *bot, uint64_t from_us);

/* Counts each input that has yet to be acknowledged, with its age so far. */
void bot_time_unacknowledged(struct bot *bot);

/* Does every chore that is due, however late. */
void bot_act(struct bot *bot, uint64_t now_us);
