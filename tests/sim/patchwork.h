/* The zones of one cut map, gathered from all of a server's shards, and what is between them. */
#pragma once

#include "core/creature/creature.h"
#include "core/zone/border.h"

struct rig;

struct patchwork {
    const struct rig *server;
    const struct map *map;
    uint64_t id;
    uint32_t count;
    struct instance *zones[ZONES_MAX];
    ARRAY(const struct parcel *) parcels; /* Drafts, and those in the mail that are unread. */
};

/* Calls `inspect` with each whose zones all exist, which while a map opens or closes they do not.
 * Returns the first answer that is not NULL. */
const char *patchworks_inspect(const struct rig *server,
                               const char *(*inspect)(const struct patchwork *patchwork));

/* NULL if the server has no such zone. */
struct instance *patchwork_zone(const struct rig *server, uint64_t id, uint32_t number);

/* The creature in an ERRAND_MIGRANT, and its NPC or NULL. */
const struct creature *patchwork_migrant(const struct parcel *parcel, const struct errand *errand);
const struct npc *patchwork_migrant_npc(const struct parcel *parcel, const struct errand *errand);

/* NOLINTBEGIN(bugprone-macro-parentheses): `errand` is the name being declared. */
#define ERRAND_EACH(errand, parcel)                                                                \
    for (const struct errand *errand = (parcel)->errands.items;                                    \
         errand && errand < (parcel)->errands.items + (parcel)->errands.count; errand++)
/* NOLINTEND(bugprone-macro-parentheses) */
