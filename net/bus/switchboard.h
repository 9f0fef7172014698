/* Links in memory, for several servers on one thread. */
#pragma once

#include "net/bus/link.h"

enum { SWITCHBOARD_BACKLOG_MAX = 4096 }; /* For one link to receive. The rest is lost. */

struct switchboard;

struct switchboard *switchboard_new(uint64_t seed);

/* After its links have been closed. */
void switchboard_free(struct switchboard *board);

struct link *switchboard_link(struct switchboard *board);

/* The time of the calls that follow. It never goes back. */
void switchboard_set_time(struct switchboard *board, uint64_t now_ms);

/* An outage of every link, or of one. What was on its way to them is lost. */
void switchboard_set_down(struct switchboard *board, bool down);
void switchboard_cut(struct link *link, bool cut);

/* What the link sends from now on takes a random time within these bounds, 0 at first, to each
 * receiver. It stays in order. */
void switchboard_delay(struct link *link, uint32_t least_ms, uint32_t most_ms);
