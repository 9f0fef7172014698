#include "core/space/motion.h"
#include "net/codec/codec.h"
#include "sdk/c/entity.h"
#include "sdk/c/state.h"

/* Exists while it has a bound slot. */
struct sector {
    uint32_t key;
    struct list entities;
};

/* The block being applied. */
struct scope {
    struct wr_client *client;
    uint32_t sector_key, tick;
};

/* A sector coordinate has 15 bits. */
static uint32_t sector_key(struct cell sector)
{
    return (uint32_t)(uint16_t)sector.x << 16 | (uint16_t)sector.y;
}

static uint64_t slot_key(uint32_t sector, uint32_t slot)
{
    return (uint64_t)sector << 32 | slot;
}

static void raise_update(struct wr_client *client, enum wr_event_type type,
                         const struct entity *entity, uint32_t tick)
{
    wr_client_raise(client, &(struct wr_event){.type = type, .update = {&entity->shown, tick}});
}

static void unbind(struct wr_view *view, struct entity *entity)
{
    struct sector *sector = entity->sector;
    if (!sector) return;
    table_remove(&view->by_slot, slot_key(sector->key, entity->slot));
    entity->sector = NULL;
    list_remove(&entity->link);
    list_append(&view->unbound, &entity->link);
    if (list_empty(&sector->entities))
        pool_give(&view->sector_pool, table_remove(&view->sectors, sector->key));
}

/* The slot must be free. */
static void bind(struct wr_view *view, struct entity *entity, uint32_t key, uint32_t slot)
{
    unbind(view, entity);
    struct sector *sector = table_get(&view->sectors, key);
    if (!sector) {
        sector = pool_take(&view->sector_pool);
        sector->key = key;
        list_init(&sector->entities);
        table_put(&view->sectors, key, sector);
    }
    entity->sector = sector;
    entity->slot = slot;
    list_remove(&entity->link);
    list_append(&sector->entities, &entity->link);
    table_put(&view->by_slot, slot_key(key, slot), entity);
}

static void unbind_sector(struct wr_view *view, uint32_t key)
{
    for (struct sector *sector; (sector = table_get(&view->sectors, key));)
        unbind(view, CONTAINER_OF(sector->entities.next, struct entity, link));
}

static void unbind_all(struct wr_view *view)
{
    struct entity *entity;
    TABLE_EACH (entity, &view->by_id) unbind(view, entity);
}

static void delete_unbound(struct wr_client *client)
{
    struct wr_view *view = &client->view;
    for (struct list *link; (link = list_pop(&view->unbound));) {
        struct entity *entity = CONTAINER_OF(link, struct entity, link);
        table_remove(&view->by_id, entity->shown.id);
        raise_update(client, WR_EVENT_DESPAWN, entity, view->tick);
        wr_fields_free(view, entity);
        pool_give(&view->entity_pool, entity);
    }
}

static bool is_at(const struct wr_entity *entity, uint32_t tick, struct position at)
{
    struct wr_position reckoned = wr_entity_position(entity, tick);
    return reckoned.x == at.x && reckoned.y == at.y && reckoned.z == at.z;
}

/* Each of the next three returns whether it told anything new. */
static bool set_state(struct wr_entity *entity, const struct update *update, uint32_t tick)
{
    bool same = entity->heading == update->heading && entity->speed == update->speed &&
                is_at(entity, tick, update->at);
    entity->origin = wr_position_from(update->at);
    entity->origin_tick = tick;
    entity->heading = update->heading;
    entity->speed = update->speed;
    return !same;
}

static bool set_text(char *out, struct span text)
{
    bool same = strlen(out) == text.size && memcmp(out, text.bytes, text.size) == 0;
    memcpy(out, text.bytes, text.size);
    out[text.size] = '\0';
    return !same;
}

static bool set_identity(struct wr_entity *entity, const struct update *update)
{
    bool changed = entity->kind != update->kind || entity->count != update->count;
    entity->kind = update->kind;
    entity->count = update->count;
    changed |= set_text(entity->type, update->type);
    changed |= set_text(entity->name, update->name);
    return changed;
}

static void steer(struct wr_entity *entity, const struct update *update, uint32_t tick)
{
    entity->origin = wr_entity_position(entity, tick - 1);
    entity->origin_tick = tick - 1;
    entity->heading = update->heading;
    if (update->op == UPDATE_PACE) entity->speed = update->speed;
}

/* SPAWN and ARRIVE. Returns false if the view has no room. */
static bool admit(const struct scope *scope, const struct update *update, struct entity *occupant)
{
    struct wr_client *client = scope->client;
    struct wr_view *view = &client->view;
    struct entity *entity = table_get(&view->by_id, update->id);
    bool fresh = !entity, stranger = fresh && update->op == UPDATE_ARRIVE;

    if (stranger || (occupant && occupant != entity)) client->stats.anomalies++;
    if (occupant) unbind(view, occupant);
    if (stranger || (entity && (int32_t)(scope->tick - entity->bound_tick) < 0)) return true;

    if (fresh) {
        if (view->by_id.count == WR_ENTITIES_MAX) return false;
        entity = pool_take(&view->entity_pool);
        entity->shown.id = update->id;
        table_put(&view->by_id, update->id, entity);
    }
    bind(view, entity, scope->sector_key, update->slot);
    entity->bound_tick = scope->tick;

    bool changed = set_state(&entity->shown, update, scope->tick);
    if (update->op == UPDATE_SPAWN) changed |= set_identity(&entity->shown, update);
    if (update->op == UPDATE_SPAWN && !fresh) wr_fields_doubt(view, entity);
    if (fresh || changed)
        raise_update(client, fresh ? WR_EVENT_SPAWN : WR_EVENT_CHANGE, entity, scope->tick);
    return true;
}

/* Returns NULL, or how the server is at fault. */
static const char *apply_update(const struct scope *scope, const struct update *update)
{
    struct wr_client *client = scope->client;
    struct entity *entity =
        table_get(&client->view.by_slot, slot_key(scope->sector_key, update->slot));
    if (update->op == UPDATE_SPAWN || update->op == UPDATE_ARRIVE)
        return admit(scope, update, entity) ? NULL : "too many entities";

    if (!entity) {
        /* A DESPAWN may follow the SPAWN of the same id in an earlier block. */
        if (update->op != UPDATE_DESPAWN) client->stats.anomalies++;
    } else if (update->op == UPDATE_DESPAWN) {
        unbind(&client->view, entity);
    } else if (update->op == UPDATE_FIELD) {
        return wr_fields_set(client, entity, update, scope->tick);
    } else if (update->op == UPDATE_PLACE) {
        if (set_state(&entity->shown, update, scope->tick))
            raise_update(client, WR_EVENT_CHANGE, entity, scope->tick);
    } else {
        steer(&entity->shown, update, scope->tick);
        raise_update(client, WR_EVENT_CHANGE, entity, scope->tick);
    }
    return NULL;
}

static const char *apply_blocks(struct wr_client *client, const struct frame *frame)
{
    struct reader blocks = {.bytes = frame->blocks.bytes, .size = frame->blocks.size};
    for (struct block block; block_read(&blocks, &block);) {
        struct scope scope = {client, sector_key(block.sector), frame->tick - block.age};
        if (block.refresh) unbind_sector(&client->view, scope.sector_key);

        struct reader updates = {.bytes = block.updates.bytes, .size = block.updates.size};
        for (struct update update; update_read(&updates, block.sector, &update);) {
            const char *fault = apply_update(&scope, &update);
            if (fault) return fault;
        }
        if (updates.failed) return "a malformed record";
    }
    return blocks.failed ? "a malformed block" : NULL;
}

const char *wr_view_apply(struct wr_client *client, const struct frame *frame)
{
    client->view.tick = frame->tick;
    client->view.tier = frame->tier;
    client->view.complete = !frame->partial;
    if (client->options.skip_view) return NULL;
    if (frame->reset) unbind_all(&client->view);
    const char *fault = apply_blocks(client, frame);
    wr_fields_settle(client);
    delete_unbound(client);
    return fault;
}

const char *wr_view_compare(struct wr_client *client, uint32_t tick, struct span truth,
                            uint32_t stale)
{
    struct wr_view *view = &client->view;
    struct wr_event event = {.type = WR_EVENT_VIEW_CHECKED, .check = {.tick = tick}};
    event.check.positions = truth.size / TRUTH_ENTITY_BYTES - stale;
    event.check.extra = view->by_id.count;
    view->checks++;

    struct reader reader = {.bytes = truth.bytes, .size = truth.size};
    for (; reader.at < reader.size; event.check.entities++) {
        struct position at;
        struct entity *entity = table_get(&view->by_id, truth_read(&reader, &at));
        if (reader.failed) return "a position out of range";
        /* An id listed twice must not make up for one that is not listed. */
        if (!entity || entity->last_check == view->checks) {
            event.check.missing++;
            continue;
        }
        entity->last_check = view->checks;
        event.check.extra--;
        if (event.check.entities < event.check.positions && !is_at(&entity->shown, tick, at))
            event.check.misplaced++;
    }
    event.check.differences = event.check.missing + event.check.extra + event.check.misplaced;
    wr_client_raise(client, &event);
    return NULL;
}

void wr_view_init(struct wr_view *view)
{
    *view = (struct wr_view){.entity_pool = POOL_OF(struct entity),
                             .sector_pool = POOL_OF(struct sector),
                             .field_pool = POOL_OF(struct field)};
    list_init(&view->unbound);
}

void wr_view_clear(struct wr_client *client)
{
    client->view.tier = 0;
    client->view.complete = false;
    unbind_all(&client->view);
    delete_unbound(client);
}

void wr_view_free(struct wr_view *view)
{
    table_free(&view->by_id);
    table_free(&view->by_slot);
    table_free(&view->sectors);
    pool_free(&view->entity_pool);
    pool_free(&view->sector_pool);
    pool_free(&view->field_pool);
    free(view->doubted.items);
}

uint32_t wr_view_tick(const struct wr_client *client)
{
    return client->view.tick;
}

unsigned wr_view_tier(const struct wr_client *client)
{
    return client->view.tier;
}

bool wr_view_complete(const struct wr_client *client)
{
    return client->view.complete;
}

size_t wr_view_count(const struct wr_client *client)
{
    return client->view.by_id.count;
}

const struct wr_entity *wr_view_find(const struct wr_client *client, uint64_t id)
{
    const struct entity *entity = table_get(&client->view.by_id, id);
    return entity ? &entity->shown : NULL;
}

const struct wr_entity *wr_view_self(const struct wr_client *client)
{
    return client->known.has_character ? wr_view_find(client, client->known.character.id) : NULL;
}

const struct wr_entity *wr_view_next(const struct wr_client *client, uint32_t *cursor)
{
    const struct entity *entity = table_next(&client->view.by_id, cursor);
    return entity ? &entity->shown : NULL;
}

struct wr_position wr_entity_position(const struct wr_entity *entity, uint32_t tick)
{
    struct position origin = {entity->origin.x, entity->origin.y, entity->origin.z};
    struct velocity velocity = motion_velocity(entity->heading, entity->speed);
    return wr_position_from(motion_reckon(origin, velocity, (int32_t)(tick - entity->origin_tick)));
}
