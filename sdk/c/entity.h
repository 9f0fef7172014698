/* An entity of the view, and its fields.
 *
 * A SPAWN clears an entity's fields and is followed by those that are set. So that a refresh raises
 * events only for what has changed, the old ones are put in doubt instead, and those that the frame
 * has not repeated go at its end. */
#pragma once

#include "net/codec/frame.h"
#include "sdk/c/view.h"

struct entity {
    struct list link;      /* In its sector, or in the view's `unbound`. */
    struct sector *sector; /* NULL while unbound. */
    uint32_t slot;
    uint32_t bound_tick; /* Of its last SPAWN or ARRIVE. */
    uint32_t last_check;
    bool doubted; /* It is in the view's `doubted`. */
    bool vitals_in_doubt;
    struct wr_entity shown;
};

struct field {
    struct wr_field shown;
    bool in_doubt;
};

/* Applies a FIELD. Returns NULL, or how the server is at fault. */
const char *wr_fields_set(struct wr_client *client, struct entity *entity,
                          const struct update *update, uint32_t tick);

void wr_fields_doubt(struct wr_view *view, struct entity *entity);

/* Unsets all that is still in doubt. It must come before any entity is deleted. */
void wr_fields_settle(struct wr_client *client);

/* Raises no events. */
void wr_fields_free(struct wr_view *view, struct entity *entity);
