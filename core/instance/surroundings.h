/* What a player is told of the place around it: regions, light and doors. */
#pragma once

#include "core/instance/instance.h"

/* For a new instance. */
void surroundings_init(struct instance *instance);
void surroundings_free(struct instance *instance);

/* Once a step. */
void surroundings_step(struct realm *realm, struct instance *instance);

/* After a TRANSITION. */
void surroundings_announce(struct realm *realm, struct player *player);

/* After a crossing from a zone in which the doors stood so. */
void surroundings_resume(struct realm *realm, struct player *player, const bool *doors_open);

/* After a change of tile. Scripts hear of exits up the old chain of regions to the shared ancestor,
 * and then of entries down the new one. */
void surroundings_update(struct realm *realm, struct player *player);
void surroundings_leave(struct realm *realm, struct player *player);

/* The minute of the game's day. */
uint16_t surroundings_minute(const struct realm *realm);

/* `door` is an index of the map's. */
void door_set(struct realm *realm, struct instance *instance, uint32_t door, bool open);

/* What another zone says of it. */
void door_follow(struct realm *realm, struct instance *instance, uint32_t door, bool open,
                 uint64_t stamp);
