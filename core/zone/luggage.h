/* Takes a player or a creature out of one zone and puts it into another, in mid-stride and in
 * mid-cast. Its luggage is what it has in the first zone's pools and Lua state, as bytes. */
#pragma once

#include "core/zone/border.h"

enum { MISSED_SECONDS_MAX = 2 };

/* Appends it to `out`, and leaves the unit with no route and no cast. */
void luggage_pack(struct realm *realm, struct unit *unit, struct buffer *out);

/* Takes a packed unit out of the grid, and leaves its reflection in its place. */
void luggage_hand_over(struct realm *realm, struct unit *unit, uint32_t heir, struct span luggage);

/* For a unit that has just been put into the grid. Returns how many ticks it has missed, which the
 * caller has it walk. */
uint32_t luggage_unpack(struct realm *realm, struct unit *unit, struct span luggage);

/* Which doors were open where it was packed. */
const bool *luggage_doors(struct span luggage);
