/* What a view must hold, by brute force, for clients that check theirs. */
#include "net/append.h"
#include "net/codec/codec.h"
#include "net/frames.h"

static void add_entry(struct buffer *out, uint64_t id, struct position at)
{
    struct writer writer = append_begin(out, TRUTH_ENTITY_BYTES);
    truth_write(&writer, id, at);
    append_end(out, &writer);
}

struct span frames_truth(struct frames *frames, const struct player *player)
{
    const struct instance *instance = frames->instance;
    struct rect view = rect_around(position_sector(player->unit.entity.at), instance->view_radius);
    frames->own.size = 0;
    const struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities)
        if (rect_contains(rect_clip(view, instance->sectors), position_sector(entity->at)))
            add_entry(&frames->own, entity->id, entity->at);
    return (struct span){frames->own.bytes, frames->own.size};
}

/* Copies those whose sectors are due, or those whose sectors are not. Returns how many. */
static uint32_t select_entries(struct frames *frames, struct span entries,
                               const struct outlook *outlook, bool due)
{
    uint32_t count = 0;
    for (struct reader reader = {.bytes = entries.bytes, .size = entries.size};
         reader.at < reader.size && !reader.failed;) {
        struct position at;
        uint64_t id = truth_read(&reader, &at);
        struct cell sector = position_sector(at);
        if (due != pace_due(outlook_pace(outlook, sector), sector, frames->instance->view.step,
                            frames->tick_hz))
            continue;
        add_entry(&frames->scratch, id, at);
        count++;
    }
    return count;
}

struct span frames_sort_truth(struct frames *frames, struct span entries,
                              const struct outlook *outlook, uint32_t *stale)
{
    *stale = 0;
    if (outlook_all_live(outlook)) return entries;
    frames->scratch.size = 0;
    select_entries(frames, entries, outlook, true);
    *stale = select_entries(frames, entries, outlook, false);
    return (struct span){frames->scratch.bytes, frames->scratch.size};
}
