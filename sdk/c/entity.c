#include "sdk/c/entity.h"

#include "sdk/c/state.h"

struct vitals {
    uint32_t health, health_max;
    uint16_t level;
};

static struct field *field_of(struct wr_field *shown)
{
    return CONTAINER_OF(shown, struct field, shown);
}

static void set_vitals(struct wr_client *client, struct entity *entity, struct vitals vitals,
                       uint32_t tick)
{
    struct wr_entity *shown = &entity->shown;
    entity->vitals_in_doubt = false;
    if (shown->health == vitals.health && shown->health_max == vitals.health_max &&
        shown->level == vitals.level)
        return;
    shown->health = vitals.health;
    shown->health_max = vitals.health_max;
    shown->level = vitals.level;
    RAISE(client, .type = WR_EVENT_VITALS, .update = {shown, tick});
}

/* A later server may add to the end. */
static bool read_vitals(struct span value, struct vitals *vitals)
{
    *vitals = (struct vitals){0};
    if (value.size == 0) return true;
    struct reader reader = {.bytes = value.bytes, .size = value.size};
    vitals->health = read_varint(&reader, UINT32_MAX);
    vitals->health_max = read_varint(&reader, UINT32_MAX);
    vitals->level = (uint16_t)read_varint(&reader, UINT16_MAX);
    return !reader.failed;
}

/* Returns the link to that field, or to where it would be. */
static struct wr_field **link_to(struct entity *entity, uint32_t number)
{
    struct wr_field **link = &entity->shown.fields;
    while (*link && (*link)->number < number) link = &(*link)->next;
    return link;
}

static void unset(struct wr_client *client, struct entity *entity, struct wr_field **link,
                  uint32_t tick)
{
    struct wr_field *field = *link;
    *link = field->next;
    RAISE(client, .type = WR_EVENT_FIELD,
          .field = {&entity->shown, tick, field->number, 0, field->value});
    pool_give(&client->view.field_pool, field_of(field));
}

/* Returns how many are left. */
static uint32_t unset_doubted(struct wr_client *client, struct entity *entity)
{
    uint32_t left = 0;
    for (struct wr_field **link = &entity->shown.fields; *link;) {
        if (field_of(*link)->in_doubt) {
            unset(client, entity, link, entity->bound_tick);
        } else {
            link = &(*link)->next;
            left++;
        }
    }
    return left;
}

static bool make_room(struct wr_client *client, struct entity *entity)
{
    uint32_t count = 0;
    for (const struct wr_field *each = entity->shown.fields; each; each = each->next) count++;
    if (count == WR_ENTITY_FIELDS_MAX) count = unset_doubted(client, entity);
    return count < WR_ENTITY_FIELDS_MAX && client->view.field_pool.used < WR_VIEW_FIELDS_MAX;
}

/* Returns false if there is no room. */
static bool set_game_field(struct wr_client *client, struct entity *entity, uint32_t number,
                           struct span value, uint32_t tick)
{
    struct wr_field **link = link_to(entity, number);
    bool known = *link && (*link)->number == number;
    if (value.size == 0) {
        if (known) unset(client, entity, link, tick);
        return true;
    }
    if (!known) {
        if (!make_room(client, entity)) return false;
        link = link_to(entity, number); /* Making room may have freed the one before. */
        struct field *fresh = pool_take(&client->view.field_pool);
        fresh->shown.number = (uint16_t)number;
        fresh->shown.next = *link;
        *link = &fresh->shown;
    }
    struct wr_field *field = *link;
    field_of(field)->in_doubt = false;
    if (field->size == value.size && memcmp(field->value, value.bytes, value.size) == 0)
        return true;
    field->size = (uint8_t)value.size;
    memcpy(field->value, value.bytes, value.size);
    RAISE(client, .type = WR_EVENT_FIELD,
          .field = {&entity->shown, tick, number, field->size, field->value});
    return true;
}

const char *wr_fields_set(struct wr_client *client, struct entity *entity,
                          const struct update *update, uint32_t tick)
{
    if (update->field == FIELD_VITALS) {
        struct vitals vitals;
        if (!read_vitals(update->value, &vitals)) return "malformed vitals";
        set_vitals(client, entity, vitals, tick);
    } else if (update->field >= FIELD_GAME_MIN) {
        if (!set_game_field(client, entity, update->field, update->value, tick))
            return "too many fields";
    }
    return NULL;
}

void wr_fields_doubt(struct wr_view *view, struct entity *entity)
{
    entity->vitals_in_doubt = true;
    for (struct wr_field *each = entity->shown.fields; each; each = each->next)
        field_of(each)->in_doubt = true;
    if (!entity->doubted) *ARRAY_PUSH(&view->doubted) = entity;
    entity->doubted = true;
}

void wr_fields_settle(struct wr_client *client)
{
    struct wr_view *view = &client->view;
    for (uint32_t i = 0; i < view->doubted.count; i++) {
        struct entity *entity = view->doubted.items[i];
        entity->doubted = false;
        if (entity->vitals_in_doubt)
            set_vitals(client, entity, (struct vitals){0}, entity->bound_tick);
        unset_doubted(client, entity);
    }
    view->doubted.count = 0;
}

void wr_fields_free(struct wr_view *view, struct entity *entity)
{
    for (struct wr_field *field; (field = entity->shown.fields);) {
        entity->shown.fields = field->next;
        pool_give(&view->field_pool, field_of(field));
    }
}

const struct wr_field *wr_entity_field(const struct wr_entity *entity, uint32_t number)
{
    const struct wr_field *field = entity->fields;
    while (field && field->number != number) field = field->next;
    return field;
}
