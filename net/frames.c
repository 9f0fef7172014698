#include "net/frames.h"

#include "net/codec/codec.h"
#include "net/codec/frame.h"

static struct writer open_writer(struct buffer *buffer, size_t room)
{
    return (struct writer){.bytes = buffer_reserve(buffer, room), .capacity = room};
}

static void close_writer(struct buffer *buffer, const struct writer *writer)
{
    CHECK(!writer->failed);
    buffer->size += (uint32_t)writer->size;
}

static struct span span_of_text(const char *text)
{
    return (struct span){(const uint8_t *)text, (uint32_t)strlen(text)};
}

static struct span span_of(const struct buffer *buffer, struct encoding encoding)
{
    return (struct span){encoding.size ? buffer->bytes + encoding.offset : NULL, encoding.size};
}

/* What has been added to the buffer since it was `offset` long. */
static struct encoding encoded_since(const struct frames *frames, const struct buffer *buffer,
                                     uint32_t offset)
{
    return (struct encoding){frames->stamp, offset, buffer->size - offset};
}

static void add_field(struct buffer *out, uint32_t slot, uint32_t number, struct span value)
{
    struct writer writer = open_writer(out, 3 * VARINT_BYTES_MAX + value.size);
    update_write(&writer, &(struct update){
                              .op = UPDATE_FIELD, .slot = slot, .field = number, .value = value});
    close_writer(out, &writer);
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

static void add_record(struct buffer *out, enum update_op op, uint32_t slot,
                       const struct entity *entity)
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
    struct writer writer = open_writer(out, UPDATE_BYTES_MAX);
    update_write(&writer, &update);
    close_writer(out, &writer);
    if (op == UPDATE_SPAWN || op == UPDATE_ARRIVE)
        add_fields(out, slot, entity, op == UPDATE_SPAWN);
}

static void add_block_header(struct buffer *out, const struct sector *sector, bool refresh,
                             uint32_t size)
{
    struct writer writer = open_writer(out, BLOCK_HEADER_BYTES_MAX);
    block_write_header(
        &writer, &(struct block){.sector = sector->cell, .refresh = refresh, .updates.size = size});
    close_writer(out, &writer);
}

static struct span common_records(struct frames *frames, struct sector *sector)
{
    static const enum update_op ops[] = {
        [CHANGE_TURN] = UPDATE_TURN,       [CHANGE_PACE] = UPDATE_PACE,
        [CHANGE_PLACE] = UPDATE_PLACE,     [CHANGE_SPAWN] = UPDATE_SPAWN,
        [CHANGE_DESPAWN] = UPDATE_DESPAWN,
    };
    if (sector->changes.stamp != frames->stamp) {
        const struct view *view = &frames->instance->view;
        uint32_t offset = frames->records.size;
        for (const struct change *change = view_change(view, sector->first_change); change;
             change = view_change(view, change->next)) {
            if (change->kind == CHANGE_FIELDS)
                add_fields(&frames->records, change->slot, change->entity, false);
            else
                add_record(&frames->records, ops[change->kind], change->slot, change->entity);
        }
        sector->changes = encoded_since(frames, &frames->records, offset);
    }
    return span_of(&frames->records, sector->changes);
}

/* A crossing is a move to whoever sees both ends, and otherwise a spawn or a despawn. */
static struct span crossing_records(struct frames *frames, const struct sector *sector,
                                    const struct viewer *viewer)
{
    const struct view *view = &frames->instance->view;
    struct buffer *out = &frames->crossings;
    out->size = 0;
    for (const struct change *change = view_change(view, sector->first_crossing); change;
         change = view_change(view, change->next)) {
        if (change->kind == CHANGE_ENTER)
            add_record(out,
                       rect_contains(viewer->before, change->other) ? UPDATE_ARRIVE : UPDATE_SPAWN,
                       change->slot, change->entity);
        else if (!rect_contains(viewer->after, change->other))
            add_record(out, UPDATE_DESPAWN, change->slot, NULL);
    }
    return (struct span){out->bytes, out->size};
}

static void add_changes(struct frames *frames, struct buffer *out, struct sector *sector,
                        const struct viewer *viewer)
{
    if (!view_changed(&frames->instance->view, sector)) return;
    struct span common = common_records(frames, sector);
    struct span crossings = crossing_records(frames, sector, viewer);
    if (common.size + crossings.size == 0) return;
    add_block_header(out, sector, false, common.size + crossings.size);
    buffer_append(out, common.bytes, common.size);
    buffer_append(out, crossings.bytes, crossings.size);
}

static void add_refresh(struct frames *frames, struct buffer *out, struct sector *sector)
{
    if (sector_population(sector) == 0) return;
    if (sector->refresh.stamp != frames->stamp) {
        uint32_t offset = frames->records.size;
        for (int kind = 0; kind < ENTITY_KINDS; kind++)
            LIST_EACH (link, &sector->entities[kind]) {
                const struct entity *entity = CONTAINER_OF(link, struct entity, in_sector);
                add_record(&frames->records, UPDATE_SPAWN, entity->shown.slot, entity);
            }
        sector->refresh = encoded_since(frames, &frames->records, offset);
    }
    struct span records = span_of(&frames->records, sector->refresh);
    add_block_header(out, sector, true, records.size);
    buffer_append(out, records.bytes, records.size);
}

/* Every sector that is or just was in view exists, since it is or just was watched. */
static void add_body(struct frames *frames, struct buffer *out, const struct viewer *viewer)
{
    const struct instance *instance = frames->instance;
    frames->bodies_built++;
    RECT_EACH (cell, viewer->after) {
        struct sector *sector = grid_sector(&instance->grid, cell);
        if (rect_contains(viewer->before, cell))
            add_changes(frames, out, sector, viewer);
        else
            add_refresh(frames, out, sector);
    }
    if (rect_equal(viewer->before, viewer->after)) return;
    RECT_EACH (cell, viewer->before) {
        if (rect_contains(viewer->after, cell)) continue;
        const struct sector *sector = grid_sector(&instance->grid, cell);
        if (sector_population(sector) > 0 || view_changed(&instance->view, sector))
            add_block_header(out, sector, true, 0);
    }
}

static struct span own_body(struct frames *frames, const struct viewer *viewer)
{
    frames->own.size = 0;
    add_body(frames, &frames->own, viewer);
    return (struct span){frames->own.bytes, frames->own.size};
}

struct span frames_changes(struct frames *frames, const struct player *player)
{
    const struct viewer *viewer = &player->viewer;
    if (frames->instance->view.changes.count == 0) return (struct span){0};
    if (!rect_equal(viewer->before, viewer->after)) return own_body(frames, viewer);

    /* On a small map, sectors have the same view as each other too. */
    if (rect_equal(viewer->after, frames->last_view))
        return span_of(&frames->shared, frames->last_body);

    struct sector *home = player->unit.entity.sector;
    if (home->body.stamp != frames->stamp) {
        uint32_t offset = frames->shared.size;
        add_body(frames, &frames->shared, viewer);
        home->body = encoded_since(frames, &frames->shared, offset);
    }
    frames->last_view = viewer->after;
    frames->last_body = home->body;
    return span_of(&frames->shared, home->body);
}

struct span frames_snapshot(struct frames *frames, const struct player *player)
{
    return own_body(frames, &(struct viewer){.after = player->viewer.after});
}

struct span frames_truth(struct frames *frames, const struct player *player)
{
    const struct instance *instance = frames->instance;
    struct rect view = rect_around(position_sector(player->unit.entity.at), instance->view_radius);
    frames->own.size = 0;
    const struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities) {
        if (!rect_contains(rect_clip(view, instance->sectors), position_sector(entity->at)))
            continue;
        struct writer writer = open_writer(&frames->own, TRUTH_ENTITY_BYTES);
        truth_write(&writer, entity->id, entity->at);
        close_writer(&frames->own, &writer);
    }
    return (struct span){frames->own.bytes, frames->own.size};
}

void frames_begin(struct frames *frames, const struct instance *instance)
{
    frames->instance = instance;
    frames->stamp++;
    frames->records.size = frames->shared.size = 0;
    frames->last_view = (struct rect){0};
}

void frames_free(struct frames *frames)
{
    buffer_free(&frames->records);
    buffer_free(&frames->shared);
    buffer_free(&frames->own);
    buffer_free(&frames->crossings);
}
