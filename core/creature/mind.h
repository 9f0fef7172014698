/* What a living creature does by itself: it wanders, takes a target, chases and strikes it, and
 * past its leash gives up and goes home. */
#pragma once

#include "core/creature/creature.h"

void mind_wake(struct realm *realm, struct creature *creature);
void mind_sleep(struct creature *creature);

/* Every tick while it has a target, and otherwise when `think_tick` is due. */
void mind_step(struct realm *realm, struct creature *creature);

/* It fights back, unless it is going home. If it has a target already, the attacker is next. */
void mind_provoke(struct realm *realm, struct creature *creature, struct unit *attacker);

/* False if it cannot attack that one. */
bool mind_attack(struct realm *realm, struct creature *creature, struct unit *target);

/* It goes home, deaf to attacks, and is whole again when it gets there. */
void mind_give_up(struct realm *realm, struct creature *creature);

/* Each makes that its home. Placing fails on a wall, and where creature_may_enter() says no. */
void mind_go_to(struct realm *realm, struct creature *creature, struct position goal);
bool mind_place(struct realm *realm, struct creature *creature, struct position to);
