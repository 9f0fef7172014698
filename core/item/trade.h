/* An exchange between two players of one instance. Nothing is held until both have accepted the
 * same revision, and then all of it is one deal. */
#pragma once

#include "core/instance/player.h"

/* Each is an action of a player in an instance. proto.txt has their checks. */
enum result trade_open(struct realm *realm, struct player *player, const struct request *request);
enum result trade_offer(struct realm *realm, struct player *player, const struct request *request);
enum result trade_accept(struct realm *realm, struct player *player, const struct request *request);
enum result trade_cancel(struct realm *realm, struct player *player, const struct request *request);

/* Withdraws the player's invitation, and cancels its trade unless that is being stored. */
void trade_abandon(struct realm *realm, struct player *player);

/* Only when the realm is freed, for each of its players. */
void trade_free(struct player *player);
