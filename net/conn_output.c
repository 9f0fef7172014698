/* From messages to sent bytes. Two buffers swap: one is filled while the kernel has the other. */
#include <errno.h>

#include "net/codec/codec.h"
#include "net/conn.h"

enum { KEPT_BYTES = 1024 };

/* Returns whether there is anything to send. */
static bool fill_sending(struct shard *shard, struct conn *conn)
{
    if (conn->transport) {
        conn_wrap(shard, conn);
    } else if (conn->queued.size > 0) {
        struct buffer empty = conn->sending;
        conn->sending = conn->queued;
        conn->queued = empty;
    }
    conn->largest_send = MAX(conn->largest_send, conn->sending.size);
    return conn->sending.size > 0 && !conn->broken;
}

static void start_send(struct shard *shard, struct conn *conn)
{
    conn->flush_wanted = conn->send_pending || conn->moving;
    if (conn->flush_wanted || conn->broken) return;

    if (conn->sending.size > 0)
        conn->flush_wanted = true; /* What is queued goes after the rest of this. */
    else if (!fill_sending(shard, conn))
        return;
    conn->send_pending = true;
    conn->send_began_ms = shard->now.ms;
    shard->stats.sends++;
    shard->io->send(shard->io, conn, conn->socket, conn->sending.bytes + conn->sent,
                    conn->sending.size - conn->sent);
}

static void flush(void *context, struct timer *timer)
{
    start_send(context, CONTAINER_OF(timer, struct conn, flush));
}

/* Only ever brings a flush forward. 0 is at the end of this wake. */
void conn_flush_at(struct shard *shard, struct conn *conn, uint64_t due_ms)
{
    if (timer_armed(&conn->flush) && conn->flush.due_ms <= due_ms) return;
    conn->flush.fire = flush;
    wheel_arm(&shard->wheel, &conn->flush, due_ms);
}

/* Encoded on the stack, so that a connection's buffer grows only by what is really sent. */
void conn_queue(struct conn *conn, const struct message *message)
{
    uint8_t bytes[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    message_encode(&writer, message);
    CHECK(!writer.failed);
    conn_queue_bytes(conn, bytes, writer.size);
}

bool conn_accepts(struct shard *shard, struct conn *conn)
{
    if (conn->closing) return false;
    /* With no send pending the client has taken all so far, and this is only a burst of ours. */
    if (conn->send_pending && conn_debt(conn) > shard->settings->send_queue_bytes) {
        shard->stats.send_queues_full++;
        conn_close(shard, conn, CLOSE_SLOW_READER);
        return false;
    }
    return true;
}

void conn_send(struct shard *shard, struct conn *conn, const struct message *message)
{
    if (!conn_accepts(shard, conn)) return;
    conn_queue(conn, message);
    conn_flush_at(shard, conn, 0);
}

static void advance(struct conn *conn, uint32_t size)
{
    conn->sent += size;
    conn->snapshot_left -= MIN(size, conn->snapshot_left);
    if (conn->sent < conn->sending.size) return;
    conn->sent = conn->sending.size = 0;

    /* Most sends end before there is more to say, and then one buffer is all that is ever needed.
     */
    if (conn->queued.size == 0) {
        struct buffer spare = conn->queued;
        conn->queued = conn->sending;
        conn->sending = spare;
    }
}

void conn_sent(struct shard *shard, const struct completion *completion)
{
    struct conn *conn = completion->conn;
    conn->send_pending = false;
    if (completion->result > 0) {
        shard->stats.bytes_out += (uint32_t)completion->result;
        advance(conn, (uint32_t)completion->result);
    } else if (completion->result != -ECANCELED && completion->result != -ENOBUFS) {
        conn->broken = true;
        conn_lose(shard, conn);
    }
    if (conn->closing || conn->moving) conn_unsettle(shard, conn);
    if (conn->sending.size > 0 || conn->flush_wanted) start_send(shard, conn);
}

static void trim(struct buffer *buffer, uint32_t needed)
{
    if (buffer->size == 0 && buffer->capacity > MAX(KEPT_BYTES, 4 * needed)) buffer_free(buffer);
}

/* Gives back what a snapshot or a burst took. */
void conn_trim(struct conn *conn)
{
    trim(&conn->queued, conn->largest_send);
    trim(&conn->sending, conn->largest_send);
    trim(&conn->input, 0);
    conn->largest_send = 0;
}
