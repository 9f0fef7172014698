/* Gives each viewer its frame for a step, and decides when it is sent. */
#include "net/append.h"
#include "net/codec/codec.h"
#include "net/conn.h"

enum {
    /* About 3 ms of sends. A larger instance spreads the rest over the slices that follow. */
    SENDS_PER_SLICE = 400,
    BYTES_PER_SEND = 4096, /* This many more cost about as much as another send. */
    /* Once a step has built this much of snapshots and of catch-ups for faster tiers, the rest wait
     * for the next. */
    BULK_BYTES_PER_STEP = 1 << 20,
    SNAPSHOT_BYTES_PER_FRAME = 8 * 1024,
    CAUGHT_UP_DIVISOR = 8, /* Of the backlog at which a client fell behind. */
    FRAME_OVERHEAD_BYTES_MAX = 32,
    CONNS_PER_BATCH = 32,
};

/* Returns its size. */
static uint32_t queue_frame(struct shard *shard, struct conn *conn, const struct frame *frame)
{
    struct writer writer =
        append_begin(&conn->queued, frame->blocks.size + FRAME_OVERHEAD_BYTES_MAX);
    frame_encode(&writer, frame);
    shard->stats.frames++;
    return append_end(&conn->queued, &writer);
}

static void queue_truth(struct shard *shard, struct conn *conn, const struct player *player)
{
    conn->truth_wanted = false;
    if (!session_in_epoch(conn->session, conn->truth_epoch)) return;
    struct message message = {.type = MESSAGE_VIEW_TRUTH,
                              .truth.tick = (uint32_t)player->unit.instance->tick};
    message.truth.entities = frames_sort_truth(&shard->frames, frames_truth(&shard->frames, player),
                                               &conn->outlook, &message.truth.stale);
    struct writer writer =
        append_begin(&conn->queued, message.truth.entities.size + FRAME_OVERHEAD_BYTES_MAX);
    message_encode(&writer, &message);
    append_end(&conn->queued, &writer);
}

/* One snapshot at a time is exempt from the limits, so a second waits as if the client lagged. */
static bool keeps_up(struct shard *shard, struct conn *conn)
{
    if (conn->lagging) {
        conn->lagging = conn_backlog(conn) > shard->settings->lag_bytes / CAUGHT_UP_DIVISOR ||
                        conn->snapshot_left > 0;
        return !conn->lagging;
    }
    if (conn_debt(conn) <= shard->settings->lag_bytes &&
        !(conn->needs_snapshot && conn->snapshot_left > 0))
        return true;
    conn->lagging = conn->needs_snapshot = true;
    conn->lagged_ms = shard->now.ms;
    shard->stats.lags++;
    conn_flush_at(shard, conn, 0);
    return false;
}

/* What the step means for the client, which holds even if it is too far behind for a frame. */
static void take_note(struct conn *conn, const struct player *player)
{
    const struct viewer *viewer = &player->viewer;
    bool arrived = viewer->fresh && !viewer->crossed;
    conn->ack_owed = viewer->ack_due || (conn->ack_owed && !arrived);
    if (!viewer->fresh) return;
    conn->needs_snapshot = true;
    conn->view_empty |= arrived;
    conn->entity = player->unit.entity.id;
}

/* A new map is tried in the fastest tier that the client's debt allows. */
static uint8_t choose_tier(struct shard *shard, struct conn *conn, bool may_quicken)
{
    uint32_t budget = shard->settings->budget_bytes;
    if (budget == 0) return 0;
    budget_charge(&conn->budget, budget, conn->uncharged, shard->now.ms);
    conn->uncharged = 0;
    shard->stats.frames_over_budget += budget_broken(&conn->budget, budget);

    uint8_t was = conn->outlook.tier;
    uint8_t tier = budget_tier(&conn->budget, budget, conn->view_empty ? 0 : was, may_quicken);
    if (tier != was) session_note_thinned(conn->session, tier > 0);
    shard->stats.tiers_slowed += tier > was;
    shard->stats.tiers_quickened += tier < was;
    shard->stats.clients_thinned += tier > 0;
    shard->stats.clients_thinned -= was > 0;
    return tier;
}

/* A reset takes away whatever it does not repeat, so only a view that is empty is filled by parts.
 * Each part waits until the kernel has taken the last. */
static uint32_t snapshot_ration(const struct shard *shard, const struct conn *conn, bool has_room)
{
    if (conn->needs_snapshot && !conn->view_empty) return UINT32_MAX;
    if (!has_room || conn->snapshot_left > 0) return 0;
    uint32_t budget = shard->settings->budget_bytes;
    if (budget == 0) return SNAPSHOT_BYTES_PER_FRAME;
    return MIN(budget / shard->game->tick_hz + 1, SNAPSHOT_BYTES_PER_FRAME);
}

static struct body build_body(struct shard *shard, struct conn *conn, const struct player *player,
                              bool has_room)
{
    struct ration ration = {.tier = choose_tier(shard, conn, has_room)};
    if (conn->needs_snapshot || conn->outlook.partial)
        ration.snapshot_bytes = snapshot_ration(shard, conn, has_room);
    if (!conn->needs_snapshot)
        return frames_changes(&shard->frames, player, &conn->outlook, ration);

    struct body body = frames_snapshot(&shard->frames, player, &conn->outlook, ration);
    shard->stats.snapshots++;
    shard->stats.snapshots_spread += conn->outlook.partial;
    return body;
}

/* Returns whether it had some of a snapshot. */
static bool deliver(struct shard *shard, struct conn *conn, const struct player *player,
                    uint32_t *bulk_bytes)
{
    if (!keeps_up(shard, conn)) return false;
    bool has_room = *bulk_bytes < BULK_BYTES_PER_STEP;
    if (conn->needs_snapshot && !has_room) {
        shard->stats.snapshots_deferred++;
        return false;
    }

    uint8_t tier = conn->outlook.tier;
    bool partial = conn->outlook.partial;
    struct body body = build_body(shard, conn, player, has_room);
    struct frame frame = {
        .tick = (uint32_t)player->unit.instance->tick,
        .reset = conn->needs_snapshot,
        .has_ack = conn->ack_owed,
        .ack = player->viewer.ack,
        .blocks = body.blocks,
        .partial = conn->outlook.partial,
        .tier = conn->outlook.tier,
    };
    /* A change of zone repeats what the client has, so that snapshot is charged for. */
    uint32_t exempt_bytes =
        player->viewer.fresh && player->viewer.crossed ? 0 : body.snapshot_bytes;
    if (frame.blocks.size > 0 || frame.has_ack || frame.tier != tier || frame.partial != partial)
        conn->uncharged += queue_frame(shard, conn, &frame) - exempt_bytes;
    if (body.snapshot_bytes > 0) conn->snapshot_left = conn_backlog(conn);
    *bulk_bytes += frame.tier < tier ? body.blocks.size : body.snapshot_bytes;
    conn->ack_owed = conn->needs_snapshot = conn->view_empty = false;
    if (conn->truth_wanted && !frame.partial) queue_truth(shard, conn, player);
    return body.snapshot_bytes > 0;
}

static void measure_lateness(struct shard *shard, const struct instance *instance)
{
    uint64_t due_ms = instance_step_due_ms(instance, shard->game->tick_hz);
    uint64_t late_ms = shard->io->now(shard->io).ms - due_ms;
    shard->stats.steps++;
    shard->stats.steps_late += late_ms > STEP_LATE_MS;
    shard->load.late_ms = MAX(shard->load.late_ms, late_ms);
}

/* The connections have left the cache since the last step, and so have their buffers. Fetching a
 * batch at once costs little more than waiting for one. */
static void prefetch_conns(struct player *const *players, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct conn *conn = players[i]->viewer.conn;
        if (conn) memory_prefetch(conn, offsetof(struct conn, outlook.centre));
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct conn *conn = players[i]->viewer.conn;
        if (conn && conn->queued.bytes) memory_prefetch(conn->queued.bytes + conn->queued.size, 1);
    }
}

void delivery_step(struct shard *shard, const struct instance *instance)
{
    measure_lateness(shard, instance);
    uint32_t slices = 1000 / shard->game->tick_hz / SLICE_MS;
    uint32_t per_slice = MAX(SENDS_PER_SLICE, instance->players.count / slices + 1);
    uint64_t slice_ms = shard->now.ms - shard->now.ms % SLICE_MS;
    uint32_t sends = 0, bulk_bytes = 0;

    frames_begin(&shard->frames, instance, shard->game->tick_hz);
    for (uint32_t i = 0; i < instance->players.count; i++) {
        if (i % CONNS_PER_BATCH == 0)
            prefetch_conns(&instance->players.items[i],
                           MIN(CONNS_PER_BATCH, instance->players.count - i));
        const struct player *player = instance->players.items[i];
        struct conn *conn = player->viewer.conn;
        if (!conn || conn->closing || player->viewer.early) continue;
        take_note(conn, player);
        bool snapshot = deliver(shard, conn, player, &bulk_bytes);

        /* When sends are rarer than ticks, clients take turns, which keeps the load level. */
        bool its_turn = shard->ticks_per_send == 1 ||
                        (instance->tick + (uint32_t)conn->socket) % shard->ticks_per_send == 0;
        if (conn->queued.size == 0 || conn->lagging || !(its_turn || snapshot)) continue;
        conn_flush_at(shard, conn, slice_ms + (uint64_t)(sends / per_slice % slices) * SLICE_MS);
        sends += 1 + conn->queued.size / BYTES_PER_SEND;
    }
}
