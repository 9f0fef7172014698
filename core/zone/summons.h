/* A creature's death at the hands of another zone's player. Its handlers can change only what this
 * zone owns, so they wait a moment while the killer is fetched. */
#pragma once

#include "core/zone/zone.h"

enum { SUMMONS_MS_MAX = 1000 };

/* Returns how many milliseconds the corpse must last: 0 if there is no need to wait, or no hope. */
uint32_t summons_begin(struct realm *realm, struct unit *victim, struct entity *killer);

/* In each step, and in the chores of a deserted zone: tells the scripts of those that are over, and
 * asks again for the rest. */
void summons_step(struct realm *realm, struct zone *zone);
