/* The records of one step of an instance. Each list of a sector is encoded when it is first asked
 * for, and then serves every viewer. */
#pragma once

#include "core/base/buffer.h"
#include "core/protocol/message.h"
#include "core/view/view.h"
#include "net/codec/frame.h"

/* Zero is ready. The buffer keeps the size of the largest step. */
struct records {
    const struct view *view;
    uint64_t stamp;
    struct buffer lists;
};

void records_begin(struct records *records, const struct view *view);

/* What each of these returns is good until the next call. None includes crossings. */

/* All that the step changed. */
struct span records_changes(struct records *records, struct sector *sector);

/* Only its spawns and despawns. */
struct span records_membership(struct records *records, struct sector *sector);

/* The motion and the fields that changed after the step `since`, which is the same for every call
 * with that slow pace. It must follow the step's spawns and crossings. */
struct span records_catch_up(struct records *records, struct sector *sector, uint32_t pace,
                             uint64_t since);

/* A spawn for everything in it. */
struct span records_refresh(struct records *records, struct sector *sector);

/* Appends one record, with the fields that go with a SPAWN or an ARRIVE. */
void record_add(struct buffer *out, enum update_op op, uint32_t slot, const struct entity *entity);

/* What has been added to the buffer since it was `offset` long. */
static inline struct encoding encoding_since(const struct records *records,
                                             const struct buffer *buffer, uint32_t offset)
{
    return (struct encoding){records->stamp, offset, buffer->size - offset};
}

static inline struct span encoding_span(const struct buffer *buffer, struct encoding encoding)
{
    return (struct span){encoding.size ? buffer->bytes + encoding.offset : NULL, encoding.size};
}
