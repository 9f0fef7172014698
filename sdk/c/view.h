/* A client's table of entities, kept by the rules of section 8 of proto.txt. */
#pragma once

#include <worldring/client.h>

#include "core/base/list.h"
#include "core/base/pool.h"
#include "core/base/table.h"
#include "core/protocol/message.h"

/* Slots are hashed rather than indexed, so that memory follows the number of entities, whatever
 * slots and sectors a server names. */
struct wr_view {
    struct table by_id, by_slot, sectors;
    struct list unbound;            /* Empty between frames. */
    ARRAY(struct entity *) doubted; /* The same. Each entity is in it at most once. */
    struct pool entity_pool, sector_pool, field_pool;
    uint32_t tick;
    uint32_t checks;
    uint8_t tier;
    bool complete;
};

void wr_view_init(struct wr_view *view);

/* The view must be empty. */
void wr_view_free(struct wr_view *view);

/* Despawns every entity. */
void wr_view_clear(struct wr_client *client);

/* Each returns NULL, or how the server is at fault. The view is consistent either way. */
const char *wr_view_apply(struct wr_client *client, const struct frame *frame);
const char *wr_view_compare(struct wr_client *client, uint32_t tick, struct span truth,
                            uint32_t stale);
