/* A run's settings. */
#pragma once

#include "tests/rig/rig.h"

#define TICKET_KEY "a key that only the simulator signs with"

/* Each seed shrinks some of the limits until they are reached. A user's world stays as it is. */
void limits_choose(struct rig *rig, struct world *world);
