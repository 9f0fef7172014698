/* Turns what happened in an instance into changes, listed by sector, once a step.
 *
 * Between steps the game moves entities freely and only touches them here. Publishing compares each
 * touched entity with what clients reckon, so whatever happened in between becomes at most one
 * change of motion and one of fields in each sector, and walking straight becomes none. */
#pragma once

#include "core/space/sector.h"

enum change_kind {
    /* The same for every viewer. */
    CHANGE_TURN,
    CHANGE_PACE,
    CHANGE_PLACE,
    CHANGE_SPAWN,
    CHANGE_DESPAWN,
    CHANGE_FIELDS,
    /* The two ends of a crossing. What a viewer gets depends on whether it sees `other`. */
    CHANGE_ENTER,
    CHANGE_LEAVE,
};

struct change {
    enum change_kind kind;
    uint32_t slot;
    uint32_t next; /* In the same list: an index plus one, or 0. */
    struct cell other;
    struct sector *sector;
    const struct entity *entity; /* NULL in CHANGE_DESPAWN. */
};

struct vacancy {
    struct sector *sector;
    uint32_t slot;
};

/* Owned by one instance. Its arrays are bounded by the number of entities. */
struct view {
    uint64_t step;
    struct list touched;
    ARRAY(struct vacancy) vacancies; /* Of entities removed since the last step. */
    ARRAY(struct change) changes;    /* Of the last step. Good until the instance next changes. */
};

/* One client's side of the last step. */
struct viewer {
    struct conn *conn;         /* NULL once it has hung up. */
    struct rect before, after; /* The sectors in view. */
    bool fresh;                /* It has just arrived, and knows nothing. */
    bool crossed;              /* With `fresh`: from another zone, whose entities it still has. */
    bool early;                /* Another zone has given it this tick's frame. */
    bool ack_due;              /* The step applied the input numbered `ack`. */
    uint16_t ack;
};

void view_init(struct view *view);
void view_free(struct view *view);

/* For an entity that was added, changed sector, or may have departed from its reckoning. */
static inline void view_touch(struct view *view, struct entity *entity)
{
    if (!list_linked(&entity->touched)) list_append(&view->touched, &entity->touched);
}

static inline void view_touch_vitals(struct view *view, struct entity *entity)
{
    entity->changed |= VITALS_BIT;
    view_touch(view, entity);
}

/* An empty value unsets the field. False if the entity has ENTITY_FIELDS_MAX others, counting those
 * unset since the last step. */
bool view_set_field(struct view *view, struct entity *entity, uint16_t number, const void *bytes,
                    size_t size);

/* Frees its fields. The entity may be freed at once. */
void view_remove(struct view *view, struct entity *entity);

/* For an empty sector that nobody has in view, before it is freed. */
void view_forget(struct view *view, const struct sector *sector);

void view_publish(struct view *view, uint32_t tick);

static inline bool view_changed(const struct view *view, const struct sector *sector)
{
    return sector->changed_step == view->step;
}

/* Follows `first_change` or `first_crossing` of a sector that changed, or a change's `next`. */
static inline const struct change *view_change(const struct view *view, uint32_t link)
{
    return link ? &view->changes.items[link - 1] : NULL;
}
