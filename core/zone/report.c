#include "core/zone/report.h"

#include "core/zone/reflection.h"

struct glimpse report_glimpse(struct entity *entity, const struct instance *instance,
                              enum glimpse_kind kind)
{
    const struct unit *unit = unit_of(entity);
    return (struct glimpse){
        .kind = kind,
        .id = entity->id,
        .term = entity->told.term,
        .tick = unit ? unit_tick(unit) : instance->tick,
        .at = entity->at,
        .speed = entity->speed,
        .heading = entity->heading,
        .vitals = entity->vitals,
        .entity_kind = entity->kind,
        .count = entity->count,
        .type = entity->type,
    };
}

static void add(struct border *border, struct entity *entity, enum glimpse_kind kind, uint32_t heir)
{
    if (border->refresh_owed) return;
    struct parcel *draft = border_draft(border);
    struct glimpse glimpse = report_glimpse(entity, border->zone->instance, kind);
    glimpse.heir = heir;
    if (kind == GLIMPSE_WHOLE) {
        glimpse.name = parcel_stow(draft, entity->name, strlen(entity->name) + 1);
        glimpse.fields =
            parcel_stow(draft, entity->fields.items, entity->fields.count * sizeof(struct field));
    }
    *ARRAY_PUSH(&draft->glimpses) = glimpse;
}

static bool has_heard_of(const struct border *border, const struct entity *entity)
{
    return entity->told.state != TOLD_NOTHING && rect_contains(border->band, entity->told.sector);
}

static void report(struct zone *zone, struct entity *entity)
{
    bool is_news = entity->told.state != TOLD || entity->changed & ~(uint32_t)VITALS_BIT;
    for (uint32_t i = 0; i < zone->neighbours.count; i++) {
        struct border *border = zone->neighbours.items[i];
        bool known = has_heard_of(border, entity);
        if (rect_contains(border->band, entity->sector->cell))
            add(border, entity, known && !is_news ? GLIMPSE_CHANGE : GLIMPSE_WHOLE, 0);
        else if (known)
            add(border, entity, GLIMPSE_GONE, 0);
    }
    entity->told.state = TOLD;
    entity->told.sector = entity->sector->cell;
}

void report_changes(struct zone *zone)
{
    LIST_EACH (link, &zone->instance->view.touched) {
        struct entity *entity = CONTAINER_OF(link, struct entity, touched);
        if (!entity->reflected) report(zone, entity);
    }
}

/* By where each was last told of, since the next report goes on from there. */
void report_all(struct border *border)
{
    border_draft(border)->refresh = true;
    struct entity *entity;
    TABLE_EACH (entity, &border->zone->instance->grid.entities)
        if (!entity->reflected && has_heard_of(border, entity))
            add(border, entity, GLIMPSE_WHOLE, 0);
}

static void report_leaving(struct zone *zone, struct entity *entity, enum glimpse_kind kind,
                           uint32_t heir)
{
    for (uint32_t i = 0; i < zone->neighbours.count; i++)
        if (has_heard_of(zone->neighbours.items[i], entity))
            add(zone->neighbours.items[i], entity, kind, heir);
}

void report_anew(struct entity *entity)
{
    entity->told.term++;
    if (entity->told.state == TOLD) entity->told.state = TOLD_BY_ANOTHER;
}

void report_gone(struct zone *zone, struct entity *entity)
{
    report_leaving(zone, entity, GLIMPSE_GONE, 0);
    reflection_bid_farewell(zone, entity->id, entity->told.term);
    entity->told.state = TOLD_NOTHING;
}

/* The heir answers for all who have heard of it where it now is, this zone included. So those must
 * be the ones who have. */
void report_passed(struct zone *zone, struct entity *entity, uint32_t heir)
{
    if (list_linked(&entity->touched)) report(zone, entity);
    report_leaving(zone, entity, GLIMPSE_PASSED, heir);
    entity->told.state = TOLD_BY_ANOTHER;
}
