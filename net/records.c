#include "net/records.h"

#include "net/append.h"

static struct span span_of_text(const char *text)
{
    return (struct span){(const uint8_t *)text, (uint32_t)strlen(text)};
}

static void add_field(struct buffer *out, uint32_t slot, uint32_t number, struct span value)
{
    struct writer writer = append_begin(out, 3 * VARINT_BYTES_MAX + value.size);
    update_write(&writer, &(struct update){
                              .op = UPDATE_FIELD, .slot = slot, .field = number, .value = value});
    append_end(out, &writer);
}

static void add_vitals(struct buffer *out, uint32_t slot, const struct vitals *vitals)
{
    uint8_t bytes[3 * VARINT_BYTES_MAX];
    struct writer value = {.bytes = bytes, .capacity = sizeof bytes};
    write_varint(&value, vitals->health);
    write_varint(&value, vitals->health_max);
    write_varint(&value, vitals->level);
    add_field(out, slot, FIELD_VITALS, (struct span){bytes, (uint32_t)value.size});
}

/* After a spawn, all that are set. Otherwise those that the step changed. */
static void add_fields(struct buffer *out, uint32_t slot, const struct entity *entity, bool spawned)
{
    if (spawned ? entity->vitals.health_max > 0 : entity->shown.changed & VITALS_BIT)
        add_vitals(out, slot, &entity->vitals);
    for (uint32_t i = 0; i < entity->fields.count; i++) {
        const struct field *field = &entity->fields.items[i];
        if (spawned ? field->size > 0 : entity->shown.changed >> i & 1)
            add_field(out, slot, field->number, (struct span){field->bytes, field->size});
    }
}

void record_add(struct buffer *out, enum update_op op, uint32_t slot, const struct entity *entity)
{
    struct update update = {.op = op, .slot = slot};
    if (op != UPDATE_DESPAWN) {
        update.heading = entity->heading;
        update.speed = entity->speed;
        update.at = entity->at;
        update.id = entity->id;
    }
    if (op == UPDATE_SPAWN) {
        update.kind = (uint8_t)entity->kind;
        update.count = entity->count;
        update.type = span_of_text(entity->type);
        update.name = span_of_text(entity->name);
    }
    struct writer writer = append_begin(out, UPDATE_BYTES_MAX);
    update_write(&writer, &update);
    append_end(out, &writer);
    if (op == UPDATE_SPAWN || op == UPDATE_ARRIVE)
        add_fields(out, slot, entity, op == UPDATE_SPAWN);
}

void records_begin(struct records *records, const struct view *view)
{
    records->view = view;
    records->stamp++;
    records->lists.size = 0;
}

static void add_change(struct buffer *out, const struct change *change)
{
    static const enum update_op ops[] = {
        [CHANGE_TURN] = UPDATE_TURN,       [CHANGE_PACE] = UPDATE_PACE,
        [CHANGE_PLACE] = UPDATE_PLACE,     [CHANGE_SPAWN] = UPDATE_SPAWN,
        [CHANGE_DESPAWN] = UPDATE_DESPAWN,
    };
    if (change->kind == CHANGE_FIELDS)
        add_fields(out, change->slot, change->entity, false);
    else
        record_add(out, ops[change->kind], change->slot, change->entity);
}

static struct span list_changes(struct records *records, const struct sector *sector,
                                struct encoding *list, bool all)
{
    if (!view_changed(records->view, sector)) return (struct span){0};
    if (list->stamp != records->stamp) {
        uint32_t offset = records->lists.size;
        for (const struct change *change = view_change(records->view, sector->first_change); change;
             change = view_change(records->view, change->next))
            if (all || change->kind == CHANGE_SPAWN || change->kind == CHANGE_DESPAWN)
                add_change(&records->lists, change);
        *list = encoding_since(records, &records->lists, offset);
    }
    return encoding_span(&records->lists, *list);
}

struct span records_changes(struct records *records, struct sector *sector)
{
    return list_changes(records, sector, &sector->changes, true);
}

struct span records_membership(struct records *records, struct sector *sector)
{
    return list_changes(records, sector, &sector->membership, false);
}

/* Nothing remembers which fields were unset, but a SPAWN clears them all. */
static void add_catch_up(struct buffer *out, const struct entity *entity, uint64_t since)
{
    uint32_t slot = entity->shown.slot;
    if (entity->history.fields_step > since) {
        record_add(out, UPDATE_SPAWN, slot, entity);
        return;
    }
    if (entity->history.motion_step > since) record_add(out, UPDATE_PLACE, slot, entity);
    if (entity->history.vitals_step > since) add_vitals(out, slot, &entity->vitals);
}

struct span records_catch_up(struct records *records, struct sector *sector, uint32_t pace,
                             uint64_t since)
{
    struct encoding *list = &sector->catch_ups[pace - 1];
    if (list->stamp != records->stamp) {
        uint32_t offset = records->lists.size;
        for (int kind = 0; kind < ENTITY_KINDS; kind++)
            LIST_EACH (link, &sector->entities[kind])
                add_catch_up(&records->lists, CONTAINER_OF(link, struct entity, in_sector), since);
        *list = encoding_since(records, &records->lists, offset);
    }
    return encoding_span(&records->lists, *list);
}

struct span records_refresh(struct records *records, struct sector *sector)
{
    if (sector->refresh.stamp != records->stamp) {
        uint32_t offset = records->lists.size;
        for (int kind = 0; kind < ENTITY_KINDS; kind++)
            LIST_EACH (link, &sector->entities[kind]) {
                const struct entity *entity = CONTAINER_OF(link, struct entity, in_sector);
                record_add(&records->lists, UPDATE_SPAWN, entity->shown.slot, entity);
            }
        sector->refresh = encoding_since(records, &records->lists, offset);
    }
    return encoding_span(&records->lists, sector->refresh);
}
