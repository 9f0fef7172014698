/* Mutes. One is the account's, so that another character does not escape it, and is stored. A
 * session reads its own before it first speaks, and again after any has changed. */
#pragma once

#include <stdint.h>

#include "core/base/list.h"

enum { MUTE_ORDERS_MAX = 256, MUTE_SECONDS_MAX = 50 * 365 * 24 * 3600 };

struct realm;

struct mutes {
    uint64_t revision; /* From 1. It rises whenever any may have changed. */
    struct list orders;
    uint32_t order_count;
};

void mutes_init(struct realm *realm);
void mutes_free(struct realm *realm);

/* Mutes the account of the character with this name, wherever it is, or with 0 seconds lets it
 * speak again. The outcome is logged. False if the name cannot be one, or too many are under way.
 */
bool mutes_order(struct realm *realm, const char *name, uint32_t seconds);

/* Whether this realm is still storing a mute of that character. */
bool mutes_impend(const struct realm *realm, const char *name);

void mutes_changed(struct realm *realm);
