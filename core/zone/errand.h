/* What one zone asks of another. An errand for an entity follows it from zone to zone for a short
 * while, and is carried out by its owner, at most once. */
#pragma once

#include "core/zone/zone.h"

enum { ORDER_BYTES_MAX = 4096 };

/* Has the owner of a reflection call scripts_obey() with the bytes. False if the border is full. */
bool errand_order(struct realm *realm, struct entity *reflection, struct span order);

/* A variable of the map has been stored. Each other shard that has zones of it will call
 * playbook_doubt() soon, once for any number of these. */
void errand_variables_changed(struct realm *realm, struct zone *zone);
