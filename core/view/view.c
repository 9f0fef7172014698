#include "core/view/view.h"

#include <string.h>

void view_init(struct view *view)
{
    *view = (struct view){.step = 1};
    list_init(&view->touched);
}

void view_free(struct view *view)
{
    free(view->vacancies.items);
    free(view->changes.items);
}

static struct field *field_for(struct entity *entity, uint16_t number)
{
    struct field *spare = NULL;
    for (uint32_t i = 0; i < entity->fields.count; i++) {
        struct field *field = &entity->fields.items[i];
        if (field->number == number) return field;
        if (field->size == 0 && !(entity->changed >> i & 1)) spare = field;
    }
    if (!spare && entity->fields.count < ENTITY_FIELDS_MAX) spare = ARRAY_PUSH(&entity->fields);
    if (spare) *spare = (struct field){.number = number};
    return spare;
}

bool view_set_field(struct view *view, struct entity *entity, uint16_t number, const void *bytes,
                    size_t size)
{
    CHECK(size <= FIELD_BYTES_MAX);
    struct field *field = field_for(entity, number);
    if (!field) return size == 0;
    if (field->size == size && memcmp(field->bytes, bytes, size) == 0) return true;
    field->size = (uint8_t)size;
    memcpy(field->bytes, bytes, size);
    entity->changed |= 1U << (field - entity->fields.items);
    view_touch(view, entity);
    return true;
}

void view_remove(struct view *view, struct entity *entity)
{
    free(entity->fields.items);
    memset(&entity->fields, 0, sizeof entity->fields);
    entity->changed = 0;
    list_remove(&entity->touched);
    if (!entity->shown.sector) return;
    *ARRAY_PUSH(&view->vacancies) = (struct vacancy){entity->shown.sector, entity->shown.slot};
    entity->shown.sector = NULL;
}

void view_forget(struct view *view, const struct sector *sector)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < view->vacancies.count; i++)
        if (view->vacancies.items[i].sector != sector)
            view->vacancies.items[kept++] = view->vacancies.items[i];
    view->vacancies.count = kept;

    /* An instance that has stopped stepping may never have shown that someone left the sector. */
    LIST_EACH (link, &view->touched) {
        struct entity *entity = CONTAINER_OF(link, struct entity, touched);
        if (entity->shown.sector == sector) entity->shown.sector = NULL;
    }
}

static uint32_t slot_take(struct sector *sector)
{
    if (sector->free_slots.count > 0) return sector->free_slots.items[--sector->free_slots.count];
    return sector->slot_count++;
}

static void slot_give(struct sector *sector, uint32_t slot)
{
    *ARRAY_PUSH(&sector->free_slots) = slot;
    if (sector->free_slots.count == sector->slot_count)
        sector->free_slots.count = sector->slot_count = 0;
}

static struct change *add_change(struct view *view, struct sector *sector, enum change_kind kind,
                                 uint32_t slot, const struct entity *entity)
{
    if (!view_changed(view, sector)) {
        sector->changed_step = view->step;
        sector->first_change = sector->first_crossing = 0;
    }
    uint32_t *first = kind >= CHANGE_ENTER ? &sector->first_crossing : &sector->first_change;
    struct change *change = ARRAY_PUSH(&view->changes);
    *change = (struct change){
        .kind = kind, .slot = slot, .next = *first, .sector = sector, .entity = entity};
    *first = view->changes.count;
    return change;
}

static void publish_new_sector(struct view *view, struct entity *entity)
{
    struct sector *from = entity->shown.sector, *to = entity->sector;
    uint32_t slot = slot_take(to);
    if (from) {
        add_change(view, from, CHANGE_LEAVE, entity->shown.slot, entity)->other = to->cell;
        add_change(view, to, CHANGE_ENTER, slot, entity)->other = from->cell;
    } else {
        add_change(view, to, CHANGE_SPAWN, slot, entity);
        entity->history.vitals_step = entity->history.fields_step = 0; /* Another view's. */
    }
    entity->history.motion_step = 0; /* Every viewer is told where it is. */
    entity->shown.sector = to;
    entity->shown.slot = slot;
}

/* The shortest record, if any, after which clients reckon the entity where it is. */
static void publish_motion(struct view *view, struct entity *entity, uint32_t tick)
{
    struct position before = motion_reckon(entity->shown.at, entity->shown.velocity,
                                           (int32_t)(tick - 1 - entity->shown.tick));
    enum change_kind kind;
    if (!position_equal(entity->at, motion_reckon(before, entity->velocity, 1)))
        kind = CHANGE_PLACE;
    else if (entity->speed != entity->shown.speed)
        kind = CHANGE_PACE;
    else if (entity->heading != entity->shown.heading)
        kind = CHANGE_TURN;
    else
        return;
    add_change(view, entity->sector, kind, entity->shown.slot, entity);
    entity->history.motion_step = view->step;
}

static void publish_fields(struct view *view, struct entity *entity)
{
    add_change(view, entity->sector, CHANGE_FIELDS, entity->shown.slot, entity);
    if (entity->changed & VITALS_BIT) entity->history.vitals_step = view->step;
    if (entity->changed & ~(uint32_t)VITALS_BIT) entity->history.fields_step = view->step;
}

void view_publish(struct view *view, uint32_t tick)
{
    view->step++;
    view->changes.count = 0;

    for (uint32_t i = 0; i < view->vacancies.count; i++) {
        struct vacancy vacancy = view->vacancies.items[i];
        add_change(view, vacancy.sector, CHANGE_DESPAWN, vacancy.slot, NULL);
    }
    view->vacancies.count = 0;

    for (struct list *link; (link = list_pop(&view->touched));) {
        struct entity *entity = CONTAINER_OF(link, struct entity, touched);
        if (entity->shown.sector == entity->sector) {
            publish_motion(view, entity, tick);
            if (entity->changed) publish_fields(view, entity);
        } else {
            publish_new_sector(view, entity);
        }
        entity->shown.changed = entity->changed;
        entity->changed = 0;
        entity->shown.tick = tick;
        entity->shown.at = entity->at;
        entity->shown.velocity = entity->velocity;
        entity->shown.speed = entity->speed;
        entity->shown.heading = entity->heading;
    }

    /* Only now, so that no slot has two meanings in one step and records need no order. */
    for (uint32_t i = 0; i < view->changes.count; i++) {
        const struct change *change = &view->changes.items[i];
        if (change->kind == CHANGE_DESPAWN || change->kind == CHANGE_LEAVE)
            slot_give(change->sector, change->slot);
    }
}
