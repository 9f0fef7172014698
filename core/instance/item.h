/* An item in memory, in a bag or on the ground. It mirrors a stored row, and changes only after
 * that row has. */
#pragma once

#include "core/store/record.h"
#include "core/world/world.h"

struct realm;

struct item {
    uint64_t id, version;
    const struct item_type *type;
    uint32_t count;
    bool held; /* A commit that moves it is under way. */
    uint16_t extra_size;
    uint8_t *extra; /* Owned. */
};

/* False, having reported it, if the world no longer has the item's type. The row stays stored. */
bool item_load(struct realm *realm, struct item *item, const struct record *record);

/* The item's row, were it at that place. */
struct record item_record(const struct item *item, const struct place *place, struct position at);

void item_free(struct item *item);
