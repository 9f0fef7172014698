#include "core/item/item.h"

#include <inttypes.h>
#include <string.h>

#include "core/state.h"

bool item_load(struct realm *realm, struct item *item, const struct record *record)
{
    const struct item_record *row = &record->item;
    const struct item_type *type = world_item_type(realm->world, row->type);
    if (!type) {
        realm->stats.unknown_items++;
        realm_log(realm, LOG_WARNING,
                  "item %" PRIu64 " stays in the store, unused: the world has no type \"%s\"",
                  row->id, row->type);
        return false;
    }
    *item = (struct item){.id = row->id,
                          .version = record->version,
                          .type = type,
                          .count = row->count,
                          .decays_wall_ms = row->decays_wall_ms};
    item_set_extra(item, row->extra, row->extra_size);
    return true;
}

struct record item_record(const struct item *item, const struct place *place, struct position at)
{
    struct record record = {
        .kind = RECORD_ITEM,
        .version = item->version,
        .item = {.id = item->id, .place = *place, .at = at, .count = item->count},
    };
    TEXT_COPY(record.item.type, item->type->label);
    record.item.decays_wall_ms = item->decays_wall_ms;
    record.item.extra_size = item->extra_size;
    if (item->extra) memcpy(record.item.extra, item->extra, item->extra_size);
    return record;
}

void item_set_extra(struct item *item, const void *bytes, size_t size)
{
    CHECK(size <= ITEM_EXTRA_BYTES_MAX);
    item->extra_size = (uint16_t)size;
    item->extra = size > 0 ? memcpy(memory_new(size, 1), bytes, size) : NULL;
}

bool item_alike(const struct item *a, const struct item *b)
{
    return a->type == b->type && a->type->stack_max > 1 && a->extra_size == b->extra_size &&
           (a->extra_size == 0 || memcmp(a->extra, b->extra, a->extra_size) == 0);
}

void item_free(struct item *item)
{
    free(item->extra);
}
