/* What one zone asks of another. An errand for an entity follows it from zone to zone for a short
 * while, and is carried out by its owner, at most once. */
#pragma once

#include "core/zone/border.h"

enum { ORDER_BYTES_MAX = 4096, ERRAND_LIFE_MS = 2000 };

/* For the zone `to`. Returns the errand's parcel, to whose cargo the caller may add. */
struct parcel *errand_send(struct realm *realm, struct zone *zone, uint32_t to,
                           struct errand errand, struct span cargo);

/* For the owner of a player or a creature, which may be its own zone. False if it was dropped. */
bool errand_pursue(struct realm *realm, struct entity *target, struct errand errand,
                   struct span cargo);

/* Has the owner of a reflection call scripts_obey() with the bytes. False if the border is full. */
bool errand_order(struct realm *realm, struct entity *reflection, struct span order);

/* Has a message shown to the player behind a reflection. Calls that follow each other with one
 * `broadcast` number share an errand. */
void errand_show(struct realm *realm, struct entity *reflection, uint64_t broadcast,
                 struct errand errand, const struct message *message);

/* A variable of the map has been stored. Each other shard that has zones of it will call
 * playbook_doubt() soon, once for any number of these. */
void errand_variables_changed(struct realm *realm, struct zone *zone);

/* Every other zone will hear how the doors stand. */
void errand_doors_changed(struct realm *realm, struct zone *zone);

/* For border.c: what those two have left owed, and what a parcel asks. */
void errand_add_owed(struct border *border);
void errands_run(struct realm *realm, struct zone *zone, const struct parcel *parcel);
