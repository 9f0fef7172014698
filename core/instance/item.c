#include "core/instance/item.h"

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
    *item =
        (struct item){.id = row->id, .version = record->version, .type = type, .count = row->count};
    if (row->extra_size > 0) {
        item->extra_size = row->extra_size;
        item->extra = memcpy(memory_new(row->extra_size, 1), row->extra, row->extra_size);
    }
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
    record.item.extra_size = item->extra_size;
    if (item->extra) memcpy(record.item.extra, item->extra, item->extra_size);
    return record;
}

void item_free(struct item *item)
{
    free(item->extra);
}
