/* A deal that puts rows into another zone's sector. That zone reads the sector, holds it and sets
 * room aside. The deal's own zone then commits for both, and tells the other how it went. So each
 * side holds its own, and the rows are shown once, by the sector's owner. */
#pragma once

#include "core/item/deal.h"
#include "core/zone/border.h"

/* The deal's side. deal_booked() gives the answer. */
void booking_ask(struct realm *realm, struct deal *deal, struct plot plot);

/* For one that was granted, before the deal is applied. */
void booking_check_out(struct realm *realm, const struct deal *deal, struct plot plot, bool stored);

/* The sector's side. */
void booking_receive(struct realm *realm, struct zone *zone, uint32_t from,
                     const struct errand *errand);
void booking_end(struct realm *realm, struct zone *zone, const struct errand *errand,
                 struct span rows);
void bookings_free(struct zone *zone);
