/* The instances that live on one shard. A site is all that share an id: one map, the floors of a
 * dungeon, or this shard's zones of a map that is cut. The directory decides when a site ends; it
 * begins when someone first needs it. */
#pragma once

#include "core/base/list.h"
#include "core/base/pool.h"
#include "core/mail.h"

struct realm;

struct sites {
    struct table by_id; /* Each site's first floor. */
    struct pool sectors, ground_items, creatures, casts, reflections;
    uint32_t phases_given;
    uint64_t broadcasts;

    /* Parcels can outlive their zones. So for each cut map, the last copy that has ended. */
    uint64_t *ended_ids;
    struct list endings; /* Sites that wait for their zones to be still. */

    /* Sectors waiting for their turn to be read: within a player's warm-up radius, and beyond. */
    struct list near_reads, far_reads;
    uint32_t reads_in_flight;
};

void sites_init(struct realm *realm);
void sites_free(struct realm *realm);

/* Returns the instance of `map` in the seat's copy, creating it if need be. `zone` is 0 on a map
 * that is whole. NULL only for a zone whose copy has ended, and so never while a seat is held. */
struct instance *sites_open(struct realm *realm, const struct seat *seat, const struct map *map,
                            uint32_t zone);

/* MAIL_OPEN and MAIL_CLOSE. Each goes on round the shards that have zones of the copy. A copy
 * closes when no seat in it is held, so it has no player; only a zone may still have work to
 * finish. */
void sites_open_standing(struct realm *realm, const struct mail *mail);
void sites_close(struct realm *realm, const struct mail *mail);

bool sites_are_still(const struct realm *realm);
