/* An item in memory, in a container or on the ground. It mirrors a stored row, and changes only
 * after that row has. */
#pragma once

#include "core/store/record.h"
#include "core/world/world.h"

struct realm;

enum container { CONTAINER_BAG, CONTAINER_EQUIPMENT, CONTAINER_BANK };
enum { CONTAINERS = CONTAINER_BANK + 1 };

struct item {
    uint64_t id, version;
    const struct item_type *type;
    uint32_t count;
    enum container container; /* Unless it is on the ground. */
    int64_t decays_wall_ms;
    bool held; /* A deal that changes it is under way. */
    uint16_t extra_size;
    uint8_t *extra; /* Owned. */
};

/* False, having reported it, if the world no longer has the item's type. The row stays stored. */
bool item_load(struct realm *realm, struct item *item, const struct record *record);

/* The item's row, were it at that place. */
struct record item_record(const struct item *item, const struct place *place, struct position at);

/* Gives an item that has none a copy of the bytes. */
void item_set_extra(struct item *item, const void *bytes, size_t size);

/* Whether the two could share a stack. */
bool item_alike(const struct item *a, const struct item *b);

void item_free(struct item *item);
