#include "core/zone/border.h"

#include "core/state.h"
#include "core/zone/booking.h"
#include "core/zone/errand.h"
#include "core/zone/reflection.h"
#include "core/zone/report.h"

enum { HEARD_LATELY_TICKS = 2, HEARD_LATELY_MS_MIN = 100 };

void borders_init(struct zone *zone)
{
    uint32_t count = cut_zones(zone->instance->map->cut);
    zone->borders = memory_new(count, sizeof *zone->borders);
    list_init(&zone->borders_due);
    for (uint32_t to = 0; to < count; to++) {
        struct border *border = &zone->borders[to];
        *border = (struct border){.zone = zone, .to = to, .band = zone_band(zone->instance, to)};
        if (to != zone->number && !rect_empty(rect_clip(border->band, zone->range)))
            *ARRAY_PUSH(&zone->neighbours) = border;
    }
}

void borders_free(struct zone *zone)
{
    for (uint32_t to = 0; to < cut_zones(zone->instance->map->cut); to++) {
        struct border *border = &zone->borders[to];
        parcel_free(border->draft);
        for (struct parcel *spare = border->spares, *next; spare; spare = next) {
            next = spare->next_spare;
            parcel_free(spare);
        }
    }
    free(zone->borders);
    free(zone->neighbours.items);
}

struct parcel *border_draft(struct border *border)
{
    if (border->draft) return border->draft;
    struct zone *zone = border->zone;
    struct parcel *draft = border->spares ? border->spares : NEW(struct parcel);
    border->spares = draft->next_spare;
    draft->seat = zone->seat;
    draft->map = zone->instance->map;
    draft->from = zone->number;
    draft->to = border->to;
    draft->refresh = false;
    draft->glimpses.count = draft->errands.count = draft->cargo.size = 0;
    list_append(&zone->borders_due, &border->in_due);
    return border->draft = draft;
}

size_t border_draft_bytes(const struct border *border)
{
    const struct parcel *draft = border->draft;
    return draft ? draft->errands.count * sizeof(struct errand) + draft->cargo.size : 0;
}

bool border_knock(struct realm *realm, struct border *border)
{
    uint32_t lately_ms =
        MAX(HEARD_LATELY_TICKS * 1000 / realm->settings->tick_hz, HEARD_LATELY_MS_MIN);
    if (border->heard_ms && realm->now.ms <= border->heard_ms + lately_ms)
        return border->parcels_out < BORDER_PARCELS_MAX && !border->refresh_owed;
    if (border->parcels_out > 0) return false;
    border_draft(border);
    zone_rouse(realm, border->zone);
    return false;
}

static void post(struct realm *realm, enum mail_type type, struct parcel *parcel, uint32_t zone)
{
    realm_post(realm, zone_shard(parcel->seat.instance, zone, realm->shards),
               (struct mail){.type = type, .parcel = parcel});
}

static void send_draft(struct realm *realm, struct border *border)
{
    if (border->refresh_owed) {
        border->refresh_owed = false;
        report_all(border);
        realm->stats.border_refreshes++;
    }
    errand_add_owed(border);
    realm->stats.border_parcels++;
    realm->stats.border_errands += border->draft->errands.count;
    post(realm, MAIL_PARCEL, border->draft, border->to);
    border->draft = NULL;
    border->parcels_out++;
    list_remove(&border->in_due);
}

void borders_send(struct realm *realm, struct zone *zone)
{
    LIST_EACH_SAFE (link, &zone->borders_due) {
        struct border *border = CONTAINER_OF(link, struct border, in_due);
        if (border->parcels_out < BORDER_PARCELS_MAX) {
            send_draft(realm, border);
        } else if (border->draft->glimpses.count > 0) {
            border->draft->glimpses.count = 0;
            border->refresh_owed = true;
        }
    }
}

void border_receive(struct realm *realm, struct parcel *parcel)
{
    struct instance *instance = sites_open(realm, &parcel->seat, parcel->map, parcel->to);
    parcel->unread = !instance;
    if (instance) {
        instance_keep_time(realm, instance);
        reflections_update(realm, instance->zone, parcel);
        errands_run(realm, instance->zone, parcel);
    }
    post(realm, MAIL_PARCEL_BACK, parcel, parcel->from);
}

void border_take_back(struct realm *realm, struct parcel *parcel)
{
    struct instance *instance = sites_open(realm, &parcel->seat, parcel->map, parcel->from);
    if (!instance) {
        parcel_free(parcel);
        return;
    }
    for (uint32_t i = 0; parcel->unread && i < parcel->errands.count; i++)
        if (parcel->errands.items[i].kind == ERRAND_BOOK)
            deal_booked(realm, parcel->errands.items[i].booking.deal, RESULT_BUSY);

    struct border *border = &instance->zone->borders[parcel->to];
    parcel->next_spare = border->spares;
    border->spares = parcel;
    border->heard_ms = realm->now.ms;
    if (border->parcels_out-- == BORDER_PARCELS_MAX) zone_rouse(realm, instance->zone);
}
