/* Creatures that leave a zone's home. One that is awake is handed over past the margin or to be
 * saved, and one that is asleep at once, so that a sector which nobody watches has only its owner's
 * creatures. The dead stay where they are. */
#pragma once

#include "core/creature/npc.h"
#include "core/zone/border.h"

/* The cargo of ERRAND_MIGRANT. Its luggage follows it. */
struct migrant {
    struct creature creature; /* It is on no list, and its `npc` only says whether it has one. */
    struct npc npc;
    bool awake;
};

/* After any change of a creature's sector. */
void migration_note(struct creature *creature);

/* Hands over those that are due. Returns whether one has to wait. */
bool migration_review(struct realm *realm, struct zone *zone);

void migration_receive(struct realm *realm, struct zone *zone, struct span cargo);
