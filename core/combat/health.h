/* Health, death, experience and levels. */
#pragma once

#include "core/instance/instance.h"

/* Damages or heals a unit that fights, and tells those who see it. Does nothing to any other, or to
 * a player who has left. `source` and `spell` may be NULL. Nobody is removed, whoever dies.
 * For a reflection, its owner is asked to. */
void health_change(struct realm *realm, struct unit *unit, int32_t change, struct unit *source,
                   const struct spell *spell);

/* Says nothing but the new figure. A `health` above 0 also raises a dead player. */
void health_set(struct unit *unit, uint32_t health);

/* Once a second. */
void health_regenerate(struct realm *realm, struct player *player);

/* Works out a player's most health, power and armor from its level and what it wears. */
void health_reckon_player(struct realm *realm, struct player *player);

/* The same for one that has just been read. It gains any level that a crash kept from being saved.
 */
void health_load_player(struct realm *realm, struct player *player, uint64_t saved_experience);

void health_add_experience(struct realm *realm, struct player *player, uint64_t amount);
void health_announce_progress(struct realm *realm, const struct player *player);
