/* Sends one message, encoded once, to the players in an area, whichever zone has them. `except`
 * may be NULL. */
#pragma once

#include "core/instance/instance.h"
#include "core/protocol/message.h"

void broadcast_tiles(struct realm *realm, const struct instance *instance, struct position centre,
                     uint32_t range_tiles, const struct message *message,
                     const struct player *except);

void broadcast_sectors(struct realm *realm, const struct instance *instance, struct cell centre,
                       uint16_t radius, const struct message *message, const struct player *except);

/* To whoever has `at` in view. */
void broadcast_view(struct realm *realm, const struct instance *instance, struct position at,
                    const struct message *message, const struct player *except);

/* To its own players alone. */
void broadcast_instance(struct realm *realm, const struct instance *instance,
                        const struct message *message);

/* To those that an ERRAND_SHOW names. */
struct errand;
void broadcast_errand(struct realm *realm, const struct instance *instance,
                      const struct errand *errand, struct span cargo);
