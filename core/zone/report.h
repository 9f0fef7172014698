/* Tells a zone's neighbours of what it owns in their bands. Like clients, they reckon: an entity
 * that walks straight within one sector costs nothing. */
#pragma once

#include "core/zone/border.h"

/* An entity as it is now, but for the name and the fields. */
struct glimpse report_glimpse(struct entity *entity, const struct instance *instance,
                              enum glimpse_kind kind);

/* Whatever has been touched since the view was last published. */
void report_changes(struct zone *zone);

/* Makes the border's draft a refresh. */
void report_all(struct border *border);

/* The next report of the entity begins a new term. */
void report_anew(struct entity *entity);

/* For an entity that leaves: for good, or for the zone `heir`. */
void report_gone(struct zone *zone, struct entity *entity);
void report_passed(struct zone *zone, struct entity *entity, uint32_t heir);
