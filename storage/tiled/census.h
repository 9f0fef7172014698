/* The names that maps use, so that one in world.json that none of them has can be told of. */
#pragma once

#include "storage/tiled/settings.h"

enum census_list {
    CENSUS_TILE_LAYERS,
    CENSUS_OBJECT_LAYERS,
    CENSUS_TYPES, /* Of the objects in the layers that are read. */
    CENSUS_SKIPPED_TYPES,
    CENSUS_PROPERTIES, /* Of those objects, and of tiles. */
    CENSUS_LISTS,
};

/* Zero is empty. It holds no more names than its maps' files do. */
struct census {
    json_t *lists[CENSUS_LISTS]; /* Each is NULL, or a count by name, in the order first met. */
};

/* Returns whether the name is new to that list. */
bool census_count(struct census *census, enum census_list list, const char *name);

/* Takes in the names of `part`. Their counts then mean nothing. */
void census_merge(struct census *whole, const struct census *part);

/* Warns of each name in a "tiled" object that matches nothing. The object may be absent. `among`
 * says what the census is of. */
void census_check(const struct census *census, struct node tiled, const char *among);

void census_free(struct census *census);
