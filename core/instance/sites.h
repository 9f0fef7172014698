/* The instances that live on one shard. A site is all that share an id: one map, or the floors of a
 * dungeon. The directory decides when a site ends; it begins when someone first needs it. */
#pragma once

#include "core/base/list.h"
#include "core/base/pool.h"
#include "core/mail.h"

struct realm;

struct sites {
    struct table by_id; /* Each site's first floor. */
    struct pool sectors, ground_items, creatures, casts;
    uint32_t phases_given;

    /* Sectors waiting for their turn to be read: within a player's warm-up radius, and beyond. */
    struct list near_reads, far_reads;
    uint32_t reads_in_flight;
};

void sites_init(struct sites *sites);
void sites_free(struct realm *realm);

/* Returns the instance of `map` in the seat's copy, creating it if need be. */
struct instance *sites_open(struct realm *realm, const struct seat *seat, const struct map *map);

/* No seat in it is held, so it has no player and no commit under way. */
void sites_close(struct realm *realm, uint64_t id);
