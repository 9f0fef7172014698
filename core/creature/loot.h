/* What a dead creature leaves. */
#pragma once

#include "core/creature/creature.h"
#include "core/item/deal.h"

/* Adds what it owes, if anything: items where it lies, as many as the sector has room for, and gold
 * for its killer. The deal becomes one of upkeep. */
void loot_draw(struct realm *realm, struct creature *creature, struct deal *deal);

/* When loot that is dropped now decays. */
int64_t loot_decays_wall_ms(const struct realm *realm);

/* Gold for a killer of another zone: the first has its owner call the second. */
void loot_send(struct realm *realm, const struct instance *instance, struct bounty bounty);
void loot_pay(struct realm *realm, struct player *killer, int64_t gold);
