#include "net/frames.h"

#include "net/append.h"

/* What a body takes its viewers from, and to. */
struct shift {
    struct rect before, after;
    const struct outlook *was, *now;
};

static void add_block_header(struct buffer *out, const struct sector *sector, bool refresh,
                             uint32_t size)
{
    struct writer writer = append_begin(out, BLOCK_HEADER_BYTES_MAX);
    block_write_header(
        &writer, &(struct block){.sector = sector->cell, .refresh = refresh, .updates.size = size});
    append_end(out, &writer);
}

static void add_span(struct buffer *out, struct span span)
{
    buffer_append(out, span.bytes, span.size);
}

static uint64_t last_due(const struct frames *frames, uint32_t pace, struct cell sector)
{
    return pace_last_due(pace, sector, frames->instance->view.step, frames->tick_hz);
}

/* Whether the viewer has the entity that comes from there, with its fields as they were. */
static bool knows(const struct frames *frames, const struct shift *shift,
                  const struct entity *entity, struct cell from)
{
    if (!rect_contains(shift->before, from)) return false;
    if (outlook_all_live(shift->was)) return true;
    return !outlook_owes(shift->was, from) &&
           MAX(entity->history.vitals_step, entity->history.fields_step) <=
               last_due(frames, outlook_pace(shift->was, from), from);
}

/* A crossing is a move to whoever sees both ends, and otherwise a spawn or a despawn. */
static void list_crossings(struct frames *frames, const struct sector *sector,
                           const struct shift *shift)
{
    const struct view *view = frames->records.view;
    struct buffer *out = &frames->scratch;
    out->size = 0;
    if (!view_changed(view, sector)) return;
    for (const struct change *change = view_change(view, sector->first_crossing); change;
         change = view_change(view, change->next)) {
        if (change->kind == CHANGE_ENTER) {
            bool known = knows(frames, shift, change->entity, change->other);
            record_add(out, known ? UPDATE_ARRIVE : UPDATE_SPAWN, change->slot, change->entity);
        } else if (!rect_contains(shift->after, change->other)) {
            record_add(out, UPDATE_DESPAWN, change->slot, NULL);
        }
    }
}

/* Its records are `first`, and then what has been put in the scratch buffer. */
static void add_block(struct frames *frames, struct buffer *out, const struct sector *sector,
                      struct span first)
{
    struct buffer *rest = &frames->scratch;
    if (first.size + rest->size == 0) return;
    add_block_header(out, sector, false, first.size + rest->size);
    add_span(out, first);
    buffer_append(out, rest->bytes, rest->size);
}

static void add_live(struct frames *frames, struct buffer *out, struct sector *sector,
                     const struct shift *shift)
{
    if (!view_changed(frames->records.view, sector)) return;
    list_crossings(frames, sector, shift);
    add_block(frames, out, sector, records_changes(&frames->records, sector));
}

/* For any sector that stays in view. One that is owed is like a slow one that is never due. */
static void add_paced(struct frames *frames, struct buffer *out, struct sector *sector,
                      const struct shift *shift)
{
    struct records *records = &frames->records;
    struct cell cell = sector->cell;
    uint32_t was = outlook_pace(shift->was, cell), now = outlook_pace(shift->now, cell);
    bool due = !outlook_owes(shift->now, cell) &&
               (now < was || pace_due(now, cell, records->view->step, frames->tick_hz));
    if (due && was == PACE_LIVE) {
        add_live(frames, out, sector, shift);
        return;
    }
    list_crossings(frames, sector, shift);
    if (due)
        add_span(&frames->scratch,
                 records_catch_up(records, sector, was, last_due(frames, was, cell)));
    add_block(frames, out, sector, records_membership(records, sector));
}

static void add_refresh(struct frames *frames, struct buffer *out, struct sector *sector)
{
    struct span records = records_refresh(&frames->records, sector);
    add_block_header(out, sector, true, records.size);
    add_span(out, records);
}

/* Whether a client that was told of the sector's comings and goings may have anything there. */
static bool may_be_held(const struct frames *frames, const struct sector *sector)
{
    return sector_population(sector) > 0 || view_changed(&frames->instance->view, sector);
}

static void add_sector(struct frames *frames, struct buffer *out, struct sector *sector,
                       const struct shift *shift)
{
    struct cell cell = sector->cell;
    if (!rect_contains(shift->before, cell)) {
        if (sector_population(sector) > 0 && !outlook_owes(shift->now, cell))
            add_refresh(frames, out, sector);
    } else if (outlook_owes(shift->was, cell) && !outlook_owes(shift->now, cell)) {
        if (may_be_held(frames, sector)) add_refresh(frames, out, sector);
    } else if (shift->was->tier > 0 || view_changed(frames->records.view, sector)) {
        add_paced(frames, out, sector, shift);
    }
}

/* Every sector that is or just was in view exists, since it is or just was watched. */
static void add_body(struct frames *frames, struct buffer *out, const struct shift *shift)
{
    const struct grid *grid = &frames->instance->grid;
    struct rect before = shift->before, after = shift->after;
    frames->bodies_built++;
    if (rect_equal(before, after) && outlook_all_live(shift->was) && outlook_all_live(shift->now)) {
        RECT_EACH (cell, after) add_live(frames, out, grid_sector(grid, cell), shift);
        return;
    }
    RECT_EACH (cell, after) add_sector(frames, out, grid_sector(grid, cell), shift);
    RECT_EACH (cell, before) {
        if (rect_contains(after, cell)) continue;
        const struct sector *sector = grid_sector(grid, cell);
        if (may_be_held(frames, sector)) add_block_header(out, sector, true, 0);
    }
}

/* What is left of a ration for the sectors that are owed, which are offered nearest first. */
struct purse {
    uint32_t allowed, spent;
    bool shut;
};

static bool affords(struct frames *frames, struct purse *purse, struct sector *sector, bool own)
{
    if (sector_population(sector) == 0) return true;
    if (purse->shut && !own) return false;
    uint32_t size = records_refresh(&frames->records, sector).size;
    if (purse->spent > 0 && purse->spent + size > purse->allowed) {
        purse->shut = true;
        return false;
    }
    purse->spent += size;
    return true;
}

/* Notes in `now` what stays owed of `unpaid`, and returns the size of the rest. With no `was`, all
 * of it is owed. */
static uint32_t pay_nearest(struct frames *frames, struct rect unpaid, const struct outlook *was,
                            struct outlook *now, uint32_t allowed)
{
    struct purse purse = {.allowed = allowed, .shut = allowed == 0};
    for (int32_t ring = 0; ring <= frames->instance->view_radius; ring++) {
        struct rect within = rect_clip(rect_around(now->centre, ring), unpaid);
        RECT_EACH (cell, within) {
            if (outlook_ring(now, cell) < ring || (was && !outlook_owes(was, cell))) continue;
            if (!affords(frames, &purse, grid_sector(&frames->instance->grid, cell), ring == 0))
                outlook_owe(now, cell);
        }
    }
    return purse.spent;
}

static struct outlook outlook_from(const struct player *player, uint8_t tier)
{
    return (struct outlook){.tier = tier, .centre = position_sector(player->unit.entity.at)};
}

static struct span own_body(struct frames *frames, const struct shift *shift)
{
    frames->own.size = 0;
    add_body(frames, &frames->own, shift);
    return (struct span){frames->own.bytes, frames->own.size};
}

static struct encoding shared_body(struct frames *frames, const struct player *player,
                                   const struct outlook *outlook)
{
    struct encoding *body = &player->unit.entity.sector->bodies[outlook->tier];
    if (body->stamp != frames->records.stamp) {
        struct rect view = player->viewer.after;
        uint32_t offset = frames->shared.size;
        add_body(frames, &frames->shared, &(struct shift){view, view, outlook, outlook});
        *body = encoding_since(&frames->records, &frames->shared, offset);
    }
    return *body;
}

/* With everything live, sectors of a small map have the same view as each other too. */
static struct span live_body(struct frames *frames, const struct player *player,
                             const struct outlook *outlook)
{
    if (frames->instance->view.changes.count == 0) return (struct span){0};
    if (!rect_equal(player->viewer.after, frames->last_view)) {
        frames->last_view = player->viewer.after;
        frames->last_body = shared_body(frames, player, outlook);
    }
    return encoding_span(&frames->shared, frames->last_body);
}

/* For a viewer that has changed sector or tier, or is owed sectors. Kept out of line, so that
 * the others do not pay for its stack frame. */
__attribute__((noinline)) static struct body shifted_body(struct frames *frames,
                                                          const struct player *player,
                                                          struct outlook *outlook,
                                                          struct ration ration)
{
    const struct viewer *viewer = &player->viewer;
    struct outlook was = *outlook;
    *outlook = outlook_from(player, ration.tier);
    /* A sector that comes into view is never owed: whoever crosses into it must not vanish. */
    struct rect kept = rect_clip(viewer->before, viewer->after);
    uint32_t paid =
        was.partial ? pay_nearest(frames, kept, &was, outlook, ration.snapshot_bytes) : 0;
    struct shift shift = {viewer->before, viewer->after, &was, outlook};
    return (struct body){own_body(frames, &shift), paid};
}

struct body frames_changes(struct frames *frames, const struct player *player,
                           struct outlook *outlook, struct ration ration)
{
    if (ration.tier != outlook->tier || outlook->partial ||
        !rect_equal(player->viewer.before, player->viewer.after))
        return shifted_body(frames, player, outlook, ration);
    if (outlook->tier == 0) return (struct body){live_body(frames, player, outlook), 0};
    if (!cell_equal(position_sector(player->unit.entity.at), outlook->centre))
        return shifted_body(frames, player, outlook, ration);
    return (struct body){encoding_span(&frames->shared, shared_body(frames, player, outlook)), 0};
}

struct body frames_snapshot(struct frames *frames, const struct player *player,
                            struct outlook *outlook, struct ration ration)
{
    struct rect view = player->viewer.after;
    *outlook = outlook_from(player, ration.tier);
    pay_nearest(frames, view, NULL, outlook, ration.snapshot_bytes);
    struct span blocks =
        own_body(frames, &(struct shift){.after = view, .was = outlook, .now = outlook});
    return (struct body){blocks, blocks.size};
}

void frames_begin(struct frames *frames, const struct instance *instance, uint32_t tick_hz)
{
    frames->instance = instance;
    frames->tick_hz = tick_hz;
    records_begin(&frames->records, &instance->view);
    frames->shared.size = 0;
    frames->last_view = (struct rect){0};
}

void frames_free(struct frames *frames)
{
    buffer_free(&frames->records.lists);
    buffer_free(&frames->shared);
    buffer_free(&frames->own);
    buffer_free(&frames->scratch);
}
