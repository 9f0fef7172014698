/* The soak's bots stay for a few seconds at a time, and end each visit in the next of several ways,
 * whatever they are in the middle of. */
#pragma once

#include <worldring/client.h>

struct bot;

enum ending {
    ENDING_LOGOUT,
    ENDING_HANG_UP, /* Then it resumes. */
    ENDING_STALL,   /* It stops reading until it is dropped, and then resumes. */
    ENDING_RESET,   /* Then it logs in anew, over the session that waits for it. */
    ENDINGS,
};

/* Zero is before the first. */
struct visit {
    uint32_t number;
    enum ending ending;
    bool resumes;
    uint32_t shard;
};

/* Before it connects. */
void visit_begin(struct bot *bot);

/* Takes each TRANSITION that succeeds, before the bot does. */
void visit_arrive(struct bot *bot, const struct wr_map *map);

bool visit_is_at_home(const struct bot *bot);

/* The chore of stepping out. */
void visit_end(struct bot *bot);

/* Whether the bot is to come back after this close. If so, it is counted. */
bool visit_take_close(struct bot *bot, uint16_t reason);
