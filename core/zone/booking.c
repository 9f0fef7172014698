#include "core/zone/booking.h"

#include "core/creature/npc.h"
#include "core/state.h"
#include "core/zone/errand.h"

/* While its sector is being read. */
struct booking {
    struct sector_waiter waiter;
    struct list in_zone;
    struct sector *sector;
    uint32_t from;
    struct errand errand;
};

static struct parcel *tell_owner(struct realm *realm, const struct deal *deal, struct plot plot,
                                 struct errand errand)
{
    const struct instance *instance = deal->instance;
    errand.booking.sector = plot.sector->cell;
    errand.booking.rows = (uint32_t)plot.growth;
    return errand_send(realm, instance->zone, zone_of_sector(instance, plot.sector->cell), errand,
                       (struct span){0});
}

void booking_ask(struct realm *realm, struct deal *deal, struct plot plot)
{
    realm->stats.border_bookings++;
    tell_owner(realm, deal, plot,
               (struct errand){.kind = ERRAND_BOOK, .booking = {deal, .upkeep = deal->upkeep}});
}

static void add_row(struct parcel *parcel, struct record row)
{
    buffer_append(&parcel->cargo, &row, sizeof row);
    parcel->errands.items[parcel->errands.count - 1].cargo.size += sizeof row;
}

void booking_check_out(struct realm *realm, const struct deal *deal, struct plot plot, bool stored)
{
    struct parcel *parcel =
        tell_owner(realm, deal, plot, (struct errand){.kind = ERRAND_CHECK_OUT});
    for (uint32_t i = 0; stored && i < deal->items.count; i++) {
        const struct item_change *change = &deal->items.items[i];
        struct item item = change->item;
        item.version++;
        if (change->to.sector == plot.sector)
            add_row(parcel, item_record(&item, &deal->instance->ground, change->to.at));
    }
    for (uint32_t i = 0; stored && i < deal->npcs.count; i++) {
        const struct npc_change *change = &deal->npcs.items[i];
        if (change->version == VERSION_ABSENT &&
            cell_equal(position_sector(change->after.at), plot.sector->cell))
            add_row(parcel, npc_row_after(change));
    }
}

static enum result set_room_aside(struct realm *realm, struct sector *sector, uint32_t rows,
                                  bool upkeep)
{
    if (!(upkeep ? ground_has_room_for_loot : ground_has_room)(realm, sector, rows)) {
        realm->stats.sectors_full++;
        return RESULT_FULL;
    }
    if (!upkeep &&
        !(sector_has_room(realm, sector, rows) && instance_has_room(realm, sector->instance, rows)))
        return RESULT_FULL;
    sector->rows += rows;
    sector->incoming += rows;
    sector->instance->incoming += rows;
    return RESULT_OK;
}

static void let_go(struct realm *realm, struct sector *sector)
{
    sector->instance->zone->bookings--;
    ground_release(realm, sector);
}

static void answer(struct realm *realm, struct sector_waiter *waiter, enum result result)
{
    struct booking *booking = CONTAINER_OF(waiter, struct booking, waiter);
    struct sector *sector = booking->sector;
    struct errand errand = booking->errand;
    if (result == RESULT_OK)
        result = set_room_aside(realm, sector, errand.booking.rows, errand.booking.upkeep);
    errand.kind = ERRAND_BOOKED;
    errand.booking.result = result;
    errand_send(realm, sector->instance->zone, booking->from, errand, (struct span){0});
    if (result != RESULT_OK) let_go(realm, sector);
    list_remove(&booking->in_zone);
    free(booking);
}

void booking_receive(struct realm *realm, struct zone *zone, uint32_t from,
                     const struct errand *errand)
{
    struct booking *booking = NEW(struct booking);
    *booking =
        (struct booking){.waiter.ready = answer,
                         .sector = ground_open(realm, zone->instance, errand->booking.sector),
                         .from = from,
                         .errand = *errand};
    list_append(&zone->bookings_waiting, &booking->in_zone);
    zone->bookings++;
    ground_hold(booking->sector);
    if (booking->sector->state == SECTOR_READY)
        answer(realm, &booking->waiter, RESULT_OK);
    else
        ground_await(realm, booking->sector, &booking->waiter);
}

void booking_end(struct realm *realm, struct zone *zone, const struct errand *errand,
                 struct span rows)
{
    struct instance *instance = zone->instance;
    struct sector *sector = grid_sector(&instance->grid, errand->booking.sector);
    sector->rows -= errand->booking.rows;
    sector->incoming -= errand->booking.rows;
    instance->incoming -= errand->booking.rows;
    const struct record *row = (const void *)rows.bytes;
    for (uint32_t i = 0; i < rows.size / sizeof *row; i++)
        ground_add_row(realm, instance, &row[i], HOOK_CREATURE_SPAWN);
    let_go(realm, sector);
}

void bookings_free(struct zone *zone)
{
    LIST_EACH_SAFE (link, &zone->bookings_waiting)
        free(CONTAINER_OF(link, struct booking, in_zone));
}
