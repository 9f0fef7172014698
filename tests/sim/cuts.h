/* How a run cuts the open maps of a built-in world into zones. A user's world keeps its own cut. */
#pragma once

#include <stdbool.h>

/* Before any server starts. */
void cuts_choose(void);

/* After a server has ended: may cut anew each map that no server has. */
void cuts_change(void);

/* Whether a map may be cut at any time in this run. */
bool cuts_are_possible(void);
