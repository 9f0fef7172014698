/* An instance's sectors and the items and NPCs that are stored in them: when they are read, held
 * and evicted.
 *
 * A sector is read once however many want it, and only a ready sector takes commits. A sector with
 * a commit under way is held. So a read never races a write, and eviction has nothing to save. A
 * sector outside a zone's home is never read, and counts as ready. */
#pragma once

#include "core/instance/instance.h"

struct ground_item {
    struct entity entity;
    struct item item;
    struct timer decay;
};

/* Embedded in whatever waits for a sector. Called once, with RESULT_OK if the sector is ready. */
struct sector_waiter {
    struct list link;
    void (*ready)(struct realm *realm, struct sector_waiter *waiter, enum result result);
};

void ground_init(struct realm *realm, struct instance *instance, const struct seat *seat);
void ground_free(struct realm *realm, struct instance *instance);

/* Before freeing an instance whose reads will still be answered. */
void ground_disown_reads(const struct instance *instance);

/* A player went from one sector to another; NULL is outside the instance. Starts the reads around
 * `to`, nearest first, and lets go of what is now out of the load radius. Only sectors `within`
 * count. */
void ground_watch(struct realm *realm, struct instance *instance, const struct cell *from,
                  const struct cell *to, struct rect within);

/* For a sector that is held and not ready. The waiter is called when its read has ended. */
void ground_await(struct realm *realm, struct sector *sector, struct sector_waiter *waiter);

/* Returns the sector, creating it if need be. One that nobody watches is evicted in time. */
struct sector *ground_open(struct realm *realm, struct instance *instance, struct cell cell);

/* After a creature has left the sector, which may have been kept for its sake. */
void ground_left(struct realm *realm, struct sector *sector);

/* Whether the sector may store that many more rows. Loot has more room, so that litter cannot deny
 * it. */
bool ground_has_room(const struct realm *realm, const struct sector *sector, uint32_t rows);
bool ground_has_room_for_loot(const struct realm *realm, const struct sector *sector,
                              uint32_t rows);

/* Deletes some of the items whose time is up. */
void ground_decay(struct realm *realm, struct instance *instance);

void ground_hold(struct sector *sector);
void ground_release(struct realm *realm, struct sector *sector);

/* NULL unless the id is an item on this instance's ground. */
struct ground_item *ground_find(const struct instance *instance, uint64_t id);

/* Shows a stored item or NPC, and counts its row. Scripts hear of an NPC by that hook. */
void ground_add_row(struct realm *realm, struct instance *instance, const struct record *row,
                    enum hook hook);

/* Both pass on what the item owns. */
void ground_put(struct realm *realm, struct instance *instance, struct item item,
                struct position at);
struct item ground_take(struct realm *realm, struct instance *instance, struct ground_item *lying);
