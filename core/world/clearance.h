/* Room to walk. Headings and velocities are coarse, so a walker strays from the line that it means
 * to follow, and a route must keep its distance from walls. Heights are ignored. */
#pragma once

#include "core/world/terrain.h"

/* Twice what a route promises, which the slowest walkers use nearly all of. */
enum { CLEARANCE_UNITS = TILE_UNITS / 4 };

/* Whether no blocked tile comes within CLEARANCE_UNITS of the line, on either axis. */
bool clearance_along(const struct terrain *terrain, struct position from, struct position to);

/* A point of the same tile, near `at`, that is clear of all other tiles. It lies along an axis or a
 * diagonal from `at`: those headings are exact, so a walker cannot stray between the two. */
struct position clearance_inset(struct position at);
