/* One player: it logs in, and then acts on a schedule that no reply can delay. */
#pragma once

#include "perf/bench/hunt.h"
#include "perf/bench/visit.h"
#include "perf/bench/walker.h"
#include "perf/bench/wire.h"

/* What a bot does at a time of its own. */
enum chore {
    CHORE_TURN,
    CHORE_AVOID_EDGE,
    CHORE_CHECK_VIEW,
    CHORE_TRAVEL,
    CHORE_MOVE_ITEM,
    CHORE_CAST,
    CHORE_STEP_OUT,
    CHORE_STEP_IN,
    CHORES,
};

enum churn { CHURN_NONE, CHURN_LEAVING, CHURN_RETURNING };

enum { TROUBLES_SAID_MAX = 5 };

struct bot {
    struct swarm *swarm;
    uint32_t index;
    struct link link;
    struct observer *observer; /* NULL unless it keeps a view. */
    struct ledger *ledger;     /* NULL unless it loots. */
    uint64_t character;
    struct random random;
    uint64_t due_us[CHORES];
    bool entered, leaving;
    bool rushing; /* It has yet to arrive in a storm or a stampede. */
    bool stalls;  /* It stops reading once it has. */
    bool in_town; /* That of --town. */
    bool landed;  /* It has had a frame on this map, the first of them at `landed_tick`. */
    uint32_t landed_tick;
    enum churn churn;
    struct {
        uint64_t checks; /* The answers to its view checks. */
        uint64_t framed; /* All else, as of its last frame. An answer may be half read later. */
        uint64_t before; /* The same, at the window's start. */
    } bytes;
    struct {
        bool begun, measured, made_one;
        bool handed_off; /* Until its first frame at the other server. */
        uint32_t owed;   /* Trips to the map where it begins. */
        uint64_t due_us;
        char to[WR_LABEL_BYTES_MAX + 1];
    } journey;
    struct visit visit;
    struct hunter hunter;
    struct walker walker;
    struct inputs inputs;
};

void bot_init(struct bot *bot, struct swarm *swarm, uint32_t index, bool observes);
void bot_free(struct bot *bot);

/* NEVER cancels the chore. */
void bot_schedule(struct bot *bot, enum chore chore, uint64_t due_us);

void bot_cancel_chores(struct bot *bot);

/* Cancels every chore, and writes off the inputs that are on their way. */
void bot_rest(struct bot *bot);

/* From half of `mean_us` to one and a half times it. */
uint64_t bot_draw_around(struct bot *bot, uint64_t mean_us);

/* Schedules its first portal and its first move. */
void bot_begin_errands(struct bot *bot, uint64_t now_us);

/* For an observer: from `from_us` on, has its view checked at random times. */
void bot_start_checks(struct bot *bot, uint64_t from_us);

/* Counts each input that has yet to be acknowledged, with its age so far. */
void bot_time_unacknowledged(struct bot *bot);

/* Does every chore that is due, however late. */
void bot_act(struct bot *bot, uint64_t now_us);
