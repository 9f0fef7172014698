/* Carries out an intent, one tick at a time. */
#pragma once

#include "core/instance/instance.h"

/* Replaces the unit's intent. Setting out interrupts a cast that needs it to stand. */
void movement_intend(struct realm *realm, struct unit *unit, struct intent intent);

void movement_go_to(struct realm *realm, struct unit *unit, struct position goal);
void movement_stop(struct realm *realm, struct unit *unit);

/* Moves it one tick's walk at most. The intent becomes INTENT_STAND on arrival, and at a wall that
 * it cannot get round. */
void movement_step(struct realm *realm, struct unit *unit);

/* Puts it somewhere at once, standing. The sector must be open. */
void movement_place(struct realm *realm, struct unit *unit, struct position to);

/* Tells the scripts that it has moved, from somewhere in that sector. */
void movement_announce(struct realm *realm, const struct unit *unit, struct cell from);

static inline bool movement_idle(const struct unit *unit)
{
    return unit->walker.intent.kind == INTENT_STAND;
}
