/* Gives each viewer its frame for a step, and decides when it is sent. */
#include "net/codec/codec.h"
#include "net/conn.h"

enum {
    /* About 3 ms of sends. A larger instance spreads the rest over the slices that follow. */
    SENDS_PER_SLICE = 400,
    BYTES_PER_SEND = 4096, /* This many more cost about as much as another send. */
    /* Once a step has built this much of snapshots, other arrivals wait for the next. */
    SNAPSHOT_BYTES_PER_STEP = 1 << 20,
    CAUGHT_UP_DIVISOR = 8, /* Of the backlog at which a client fell behind. */
    FRAME_OVERHEAD_BYTES_MAX = 32,
};

static void queue_frame(struct shard *shard, struct conn *conn, const struct frame *frame)
{
    size_t room = frame->blocks.size + FRAME_OVERHEAD_BYTES_MAX;
    struct writer writer = {.bytes = buffer_reserve(&conn->queued, room), .capacity = room};
    frame_encode(&writer, frame);
    CHECK(!writer.failed);
    conn->queued.size += (uint32_t)writer.size;
    shard->stats.frames++;
}

static void queue_truth(struct shard *shard, struct conn *conn, const struct player *player)
{
    conn->truth_wanted = false;
    if (!session_in_epoch(conn->session, conn->truth_epoch)) return;
    struct message message = {
        .type = MESSAGE_VIEW_TRUTH,
        .truth = {(uint32_t)player->unit.instance->tick, frames_truth(&shard->frames, player)}};
    size_t room = message.truth.entities.size + FRAME_OVERHEAD_BYTES_MAX;
    struct writer writer = {.bytes = buffer_reserve(&conn->queued, room), .capacity = room};
    message_encode(&writer, &message);
    CHECK(!writer.failed);
    conn->queued.size += (uint32_t)writer.size;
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

/* Returns whether it was a snapshot. */
static bool deliver(struct shard *shard, struct conn *conn, const struct player *player,
                    uint32_t *snapshot_bytes)
{
    const struct viewer *viewer = &player->viewer;
    conn->ack_owed = viewer->ack_due || (conn->ack_owed && (!viewer->fresh || viewer->crossed));
    conn->needs_snapshot |= viewer->fresh;
    if (!keeps_up(shard, conn)) return false;
    if (conn->needs_snapshot && *snapshot_bytes >= SNAPSHOT_BYTES_PER_STEP) {
        shard->stats.snapshots_deferred++;
        return false;
    }

    struct frame frame = {
        .tick = (uint32_t)player->unit.instance->tick,
        .reset = conn->needs_snapshot,
        .has_ack = conn->ack_owed,
        .ack = viewer->ack,
        .blocks = conn->needs_snapshot ? frames_snapshot(&shard->frames, player)
                                       : frames_changes(&shard->frames, player),
    };
    if (frame.blocks.size > 0 || frame.has_ack) queue_frame(shard, conn, &frame);
    if (frame.reset) {
        conn->snapshot_left = conn_backlog(conn);
        *snapshot_bytes += frame.blocks.size;
        shard->stats.snapshots++;
    }
    conn->ack_owed = conn->needs_snapshot = false;
    if (conn->truth_wanted) queue_truth(shard, conn, player);
    return frame.reset;
}

void delivery_step(struct shard *shard, const struct instance *instance)
{
    uint32_t tick_hz = shard->game->tick_hz;
    shard->stats.steps++;
    uint64_t late_ms = shard->io->now(shard->io).ms - instance_step_due_ms(instance, tick_hz);
    shard->stats.steps_late += late_ms > STEP_LATE_MS;
    shard->load.late_ms = MAX(shard->load.late_ms, late_ms);

    uint32_t slices = 1000 / tick_hz / SLICE_MS;
    uint32_t per_slice = MAX(SENDS_PER_SLICE, instance->players.count / slices + 1);
    uint64_t slice_ms = shard->now.ms - shard->now.ms % SLICE_MS;
    uint32_t sends = 0, snapshot_bytes = 0;

    frames_begin(&shard->frames, instance);
    for (uint32_t i = 0; i < instance->players.count; i++) {
        const struct player *player = instance->players.items[i];
        struct conn *conn = player->viewer.conn;
        if (!conn || conn->closing || player->viewer.early) continue;
        bool snapshot = deliver(shard, conn, player, &snapshot_bytes);

        /* When sends are rarer than ticks, clients take turns, which keeps the load level. */
        bool its_turn = shard->ticks_per_send == 1 ||
                        (instance->tick + (uint32_t)conn->socket) % shard->ticks_per_send == 0;
        if (conn->queued.size == 0 || conn->lagging || !(its_turn || snapshot)) continue;
        conn_flush_at(shard, conn, slice_ms + (uint64_t)(sends / per_slice % slices) * SLICE_MS);
        sends += 1 + conn->queued.size / BYTES_PER_SEND;
    }
}
