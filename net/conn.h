/* One client's socket. It belongs to one shard at a time, and moves whole.
 *
 * Closing and moving are only noted where they are decided. conn_settle() carries them out at a
 * point where nothing else is using the connection. */
#pragma once

#include "core/session/session.h"
#include "net/budget.h"
#include "net/state.h"
#include "net/transport/transport.h"

struct conn {
    /* What every frame touches comes first. */
    struct buffer queued;        /* Not yet given to the kernel. */
    struct buffer sending;       /* Lent to the kernel, from `sent` on, while `send_pending`. */
    struct transport *transport; /* NULL once it is known to be plain TCP. */
    uint32_t sent;
    uint32_t snapshot_left; /* The backlog up to a snapshot's end, which no limit counts. */
    uint32_t uncharged;     /* Queued since the budget was last charged. It wraps without one. */
    int socket;
    bool send_pending, flush_wanted;
    bool lagging, needs_snapshot, ack_owed, truth_wanted;
    bool closing; /* Nothing more is read or written, apart from what is queued. */
    bool moving;
    struct timer flush;
    uint64_t send_began_ms;
    uint32_t largest_send; /* Since the last check-up. */
    bool view_empty;       /* It has had no frame since its last TRANSITION. */
    struct outlook outlook;
    struct budget budget;
    uint64_t entity; /* Its player's id. */

    struct session *session; /* From HELLO on; NULL while moving, and once the core has let go. */
    struct buffer input;     /* Part of a request; or while moving, all that has come. */
    uint64_t heard_ms;
    uint64_t allowance; /* Thousandths of a request. */
    uint64_t allowance_ms;
    int32_t framing_bytes; /* Received, and not yet set against the allowance. */
    bool receiving, greeted, probed;

    bool admitted;   /* It counts as a connection, and not only as a socket. */
    bool resumable;  /* Closing, for a cause that lets its session be resumed. */
    bool input_done; /* The peer has sent its last byte. */
    bool finished;   /* So has the server. */
    bool broken;     /* Send no more, and close at once. */
    bool cancelled;  /* Its operations have been asked to end. */
    uint16_t truth_epoch;
    uint32_t discarded;
    uint64_t address, opened_ms, lagged_ms, closed_ms;
    uint64_t turn_asked_ms; /* While `in_handshakes`. */
    struct address_count *address_count;
    uint32_t destination; /* While moving, like `traveller`. */
    struct session *traveller;

    struct timer checkup;
    struct list in_shard, in_unsettled; /* The second also serves for the shard's newcomers. */
    struct list in_pending, in_handshakes;
};

/* conn.c */
struct conn *conn_open(struct shard *shard, int socket, uint64_t address, bool proxied);
void conn_free(struct conn *conn);
void conn_end_pending(struct shard *shard, struct conn *conn);
void conn_close(struct shard *shard, struct conn *conn, enum close_reason reason);
void conn_close_saying(struct shard *shard, struct conn *conn, enum close_reason reason,
                       const char *detail);
void conn_lose(struct shard *shard, struct conn *conn); /* The peer has gone: no CLOSE. */
void conn_move(struct shard *shard, struct conn *conn, uint32_t to, struct session *traveller);
void conn_adopt(struct shard *shard, const struct envelope *envelope);
void conn_unsettle(struct shard *shard, struct conn *conn);
void conn_settle(struct shard *shard, struct conn *conn);

/* conn_input.c */
void conn_received(struct shard *shard, const struct completion *completion);
void conn_parse_input(struct shard *shard, struct conn *conn);
bool conn_within_rate(const struct shard *shard, struct conn *conn); /* Spends one request. */

/* conn_transport.c */
void conn_unwrap(struct shard *shard, struct conn *conn, const uint8_t *bytes, uint32_t size);
void conn_wrap(struct shard *shard, struct conn *conn); /* From `queued` into an empty `sending`. */
/* Gives some of the waiting handshakes a turn. Returns whether others are left. */
bool conn_take_handshakes(struct shard *shard);
/* Stops waiting to learn how to tell a silent client why it is closed. */
void conn_presume_bare(struct shard *shard, struct conn *conn);

/* conn_output.c */
bool conn_accepts(struct shard *shard, struct conn *conn); /* If it is too far behind, closes it. */
void conn_send(struct shard *shard, struct conn *conn, const struct message *message);
void conn_queue(struct conn *conn, const struct message *message); /* No limit, and no flush. */
void conn_flush_at(struct shard *shard, struct conn *conn, uint64_t due_ms);
void conn_sent(struct shard *shard, const struct completion *completion);
void conn_trim(struct conn *conn);

/* For a message that is already encoded, and counts against the budget. */
static inline void conn_queue_bytes(struct conn *conn, const uint8_t *bytes, size_t size)
{
    buffer_append(&conn->queued, bytes, size);
    conn->uncharged += (uint32_t)size;
}

static inline uint32_t conn_backlog(const struct conn *conn)
{
    return conn->queued.size + conn->sending.size - conn->sent;
}

/* What the limits apply to. */
static inline uint32_t conn_debt(const struct conn *conn)
{
    return conn_backlog(conn) - conn->snapshot_left;
}
