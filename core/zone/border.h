/* The way from one zone to another: parcels, in order, a few at a time.
 *
 * When too many have yet to come back, the border is shut. Glimpses are then not kept, and a
 * refresh stands in for them once it opens. Nobody is handed over. Errands wait, up to a limit for
 * those that may be dropped; the creatures and deals that exist bound the rest. */
#pragma once

#include "core/zone/parcel.h"
#include "core/zone/zone.h"

enum { BORDER_PARCELS_MAX = 16, BORDER_DRAFT_BYTES_MAX = 2 << 20 };

struct border {
    struct zone *zone;
    uint32_t to;
    struct rect band; /* That zone's. */
    struct parcel *draft, *spares;
    uint32_t parcels_out;
    uint64_t heard_ms; /* When the last came back. */
    struct list in_due;
    bool refresh_owed, doors_owed, variables_owed;
    uint64_t broadcast; /* The one that the draft's last errand shows. */
};

void borders_init(struct zone *zone);
void borders_free(struct zone *zone);

/* Whether someone may be handed over: the border is open, and that zone has just shown that it
 * runs. If there has been nothing to tell it, this sends an empty parcel, to find out for the next
 * call. */
bool border_knock(struct realm *realm, struct border *border);

/* The parcel to add to. It will be sent with the zone's next chores. */
struct parcel *border_draft(struct border *border);

size_t border_draft_bytes(const struct border *border);

void borders_send(struct realm *realm, struct zone *zone);

/* MAIL_PARCEL and MAIL_PARCEL_BACK. */
void border_receive(struct realm *realm, struct parcel *parcel);
void border_take_back(struct realm *realm, struct parcel *parcel);
