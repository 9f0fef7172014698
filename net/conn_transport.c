/* A connection that is, or may yet be, more than plain TCP. */
#include "net/conn.h"

enum {
    /* A wake starts no further turn of a handshake after this long, or this many. */
    HANDSHAKES_NS_PER_WAKE = 1000 * 1000,
    HANDSHAKE_TURNS_PER_WAKE = 16,
    /* One that is only to be told why it is closed gives up its turn after waiting this long. */
    REFUSAL_PATIENCE_MS = 50,
    /* Pings, empty frames and the like are no requests, so this much of them counts as one. */
    FRAMING_BYTES_PER_REQUEST = 1024,
    FRAMING_BYTES_PER_IDLE_RECORD = 512, /* Of TLS, that ends no request. */
};

static struct transport_host host_for(struct shard *shard, struct conn *conn)
{
    return (struct transport_host){shard->settings, shard->identity, &shard->stats, &conn->input};
}

static void do_without(struct conn *conn)
{
    transport_free(conn->transport);
    conn->transport = NULL;
}

static void follow_up(struct shard *shard, struct conn *conn, enum transport_status status)
{
    struct transport *transport = conn->transport;
    if (transport_awaits_turn(transport) && !list_linked(&conn->in_handshakes)) {
        conn->turn_asked_ms = shard->now.ms;
        list_append(&shard->handshakes, &conn->in_handshakes);
    }
    if (conn->closing || transport_owes(transport, false)) conn_flush_at(shard, conn, 0);
    if (transport_is_bare(transport)) do_without(conn);

    conn->input_done |= status == TRANSPORT_CLOSED;
    conn_parse_input(shard, conn);
    if (status == TRANSPORT_BROKEN)
        conn_close_saying(shard, conn, CLOSE_MALFORMED, "a frame was not as WebSocket says");
    else if (status == TRANSPORT_NEEDS_TLS)
        conn_close_saying(shard, conn, CLOSE_BAD_VERSION, "this server requires TLS");
}

/* A TLS record gives nothing until its last byte, so the sum may dip below zero for a while. */
static bool framing_within_rate(const struct shard *shard, struct conn *conn, int32_t bytes)
{
    for (conn->framing_bytes += bytes; conn->framing_bytes >= FRAMING_BYTES_PER_REQUEST;
         conn->framing_bytes -= FRAMING_BYTES_PER_REQUEST)
        if (!conn_within_rate(shard, conn)) return false;
    return true;
}

void conn_unwrap(struct shard *shard, struct conn *conn, const uint8_t *bytes, uint32_t size)
{
    struct transport *transport = conn->transport;
    struct transport_host host = host_for(shard, conn);
    enum transport_stage stage = transport->stage;
    uint32_t had = conn->input.size;
    enum transport_status status = transport_receive(transport, &host, bytes, size);

    if (stage == STAGE_PROXY && transport->stage != STAGE_PROXY)
        acceptor_count_source(shard, conn, transport->source);
    int32_t framing = (int32_t)size - (int32_t)(conn->input.size - had);
    uint32_t records = stage == STAGE_OPEN && transport->tls ? tls_take_records(transport->tls) : 0;
    uint64_t requests = shard->stats.requests;
    follow_up(shard, conn, status);

    records -= (uint32_t)MIN(records, shard->stats.requests - requests);
    framing += (int32_t)records * FRAMING_BYTES_PER_IDLE_RECORD;
    if (stage == STAGE_OPEN && !framing_within_rate(shard, conn, framing))
        conn_close(shard, conn, CLOSE_FLOODING);
}

static bool wants_turn(const struct shard *shard, const struct conn *conn)
{
    return !conn->input_done && conn->transport &&
           (!conn->closing || shard->now.ms - conn->turn_asked_ms < REFUSAL_PATIENCE_MS);
}

bool conn_take_handshakes(struct shard *shard)
{
    if (list_empty(&shard->handshakes)) return false;
    uint64_t until_ns = shard->io->now_ns(shard->io) + HANDSHAKES_NS_PER_WAKE;
    for (int turns = 0; turns < HANDSHAKE_TURNS_PER_WAKE && !list_empty(&shard->handshakes);) {
        struct conn *conn = CONTAINER_OF(list_pop(&shard->handshakes), struct conn, in_handshakes);
        if (!wants_turn(shard, conn)) continue;
        turns++;
        struct transport_host host = host_for(shard, conn);
        follow_up(shard, conn, transport_handshake(conn->transport, &host));
        if (shard->io->now_ns(shard->io) >= until_ns) break;
    }
    bool left = !list_empty(&shard->handshakes);
    shard->stats.tls_handshake_waits += left;
    return left;
}

void conn_wrap(struct shard *shard, struct conn *conn)
{
    uint32_t before = conn_backlog(conn);
    bool was_open = conn->transport->stage == STAGE_OPEN;
    if (!transport_wrap(conn->transport, &conn->queued, conn->closing, &conn->sending)) {
        shard->stats.tls_errors++;
        conn->broken = true;
        conn_lose(shard, conn);
    } else if (was_open && conn->greeted) {
        uint32_t framing = conn_backlog(conn) - before;
        conn->uncharged += framing;
        if (conn->snapshot_left > 0) conn->snapshot_left += framing;
    }
    if (conn->closing) conn_unsettle(shard, conn);
}

void conn_presume_bare(struct shard *shard, struct conn *conn)
{
    const struct transport *transport = conn->transport;
    if (!transport || transport->stage != STAGE_FIRST_BYTES || transport->tls) return;
    do_without(conn);
    conn_flush_at(shard, conn, 0);
}
