/* What a player does with its own items and gold. */
#pragma once

#include "core/instance/player.h"

/* Each is an action of a living player in an instance. proto.txt has their checks. */
enum result handling_drop(struct realm *realm, struct player *player,
                          const struct request *request);
enum result handling_pick_up(struct realm *realm, struct player *player,
                             const struct request *request);
enum result handling_move(struct realm *realm, struct player *player,
                          const struct request *request);
enum result handling_split(struct realm *realm, struct player *player,
                           const struct request *request);
enum result handling_merge(struct realm *realm, struct player *player,
                           const struct request *request);
enum result handling_move_gold(struct realm *realm, struct player *player,
                               const struct request *request);
enum result handling_use(struct realm *realm, struct player *player, const struct request *request);

/* The bank is open while the player stays within reach of where it stood. */
void bank_open(struct realm *realm, struct player *player);
void bank_close(struct realm *realm, struct player *player);

/* An ITEM, or with another type a TRADE_ITEM. */
struct message handling_describe(const struct item *item);

void handling_announce_item(struct realm *realm, const struct player *player,
                            const struct item *item);
void handling_announce_gold(struct realm *realm, const struct player *player, enum container purse,
                            int64_t amount);
void handling_announce_all(struct realm *realm, struct player *player);
