/* A connection's life: opening, timeouts, changing shard, and closing. */
#include "net/conn.h"

enum {
    CHECKUP_MS = 1000,
    /* A closing connection is read and ignored for a while, since closing a socket with unread
     * input resets it, and the peer could lose the reason. */
    LINGER_MS = 2000,
    LINGER_BYTES = 64 * 1024,
};

static const char *const close_details[CLOSE_REASON_COUNT] = {
    [CLOSE_LOGGED_OUT] = "logged out",
    [CLOSE_MALFORMED] = "a request was not as the protocol says",
    [CLOSE_OVERSIZED] = "a request was longer than this server allows",
    [CLOSE_OUT_OF_ORDER] = "a request was not allowed in this state",
    [CLOSE_FLOODING] = "too many requests",
    [CLOSE_BAD_VERSION] = "no protocol version in common",
    [CLOSE_LOGIN_TIMEOUT] = "no login in time",
    [CLOSE_IDLE_TIMEOUT] = "silent for too long",
    [CLOSE_SLOW_READER] = "too far behind in reading",
    [CLOSE_SERVER_FULL] = "the server has no room for another connection",
    [CLOSE_REPLACED] = "the account logged in elsewhere",
    [CLOSE_SHUTDOWN] = "the server is shutting down",
    [CLOSE_ADDRESS_FULL] = "too many connections from this address",
    [CLOSE_BUSY] = "too many connections are waiting to log in",
    [CLOSE_HANDED_OFF] = "handed to another server",
    [CLOSE_KICKED] = "an operator ended the session",
    [CLOSE_BANNED] = "the account is banned",
};

static bool older_than(const struct shard *shard, uint64_t then_ms, uint32_t seconds)
{
    return shard->now.ms - then_ms >= (uint64_t)seconds * 1000;
}

static void check_timeouts(struct shard *shard, struct conn *conn)
{
    const struct net_settings *settings = shard->settings;
    if (list_linked(&conn->in_pending) &&
        older_than(shard, conn->opened_ms, settings->login_timeout_s)) {
        conn_close(shard, conn, CLOSE_LOGIN_TIMEOUT);
    } else if ((conn->lagging && older_than(shard, conn->lagged_ms, settings->slow_reader_s)) ||
               (conn->send_pending &&
                older_than(shard, conn->send_began_ms, settings->slow_reader_s))) {
        shard->stats.readers_timed_out++;
        conn_close(shard, conn, CLOSE_SLOW_READER);
    } else if (conn->probed && older_than(shard, conn->heard_ms, settings->idle_timeout_s)) {
        conn_close(shard, conn, CLOSE_IDLE_TIMEOUT);
    } else if (conn->greeted && !conn->probed &&
               shard->now.ms - conn->heard_ms >= (uint64_t)settings->idle_timeout_s * 500) {
        conn->probed = true;
        conn_send(shard, conn, &(struct message){.type = MESSAGE_PROBE});
    }
}

static void checkup(void *context, struct timer *timer)
{
    struct shard *shard = context;
    struct conn *conn = CONTAINER_OF(timer, struct conn, checkup);
    wheel_arm(&shard->wheel, timer, shard->now.ms + CHECKUP_MS);
    if (!conn->closing && !conn->moving) {
        check_timeouts(shard, conn);
        conn_trim(conn);
        if (!conn->closing) return;
    }
    if (conn->closing) conn_presume_bare(shard, conn);
    if (conn->closing && shard->now.ms - conn->closed_ms >= LINGER_MS) conn->broken = true;
    /* A cancellation can miss an operation that the kernel was just then retrying. */
    conn->cancelled = false;
    conn_unsettle(shard, conn);
}

static void join(struct shard *shard, struct conn *conn)
{
    list_append(&shard->conns, &conn->in_shard);
    shard->stats.connections++;
    shard->stats.clients_thinned += conn->outlook.tier > 0;
    conn->checkup.fire = checkup;
    wheel_arm(&shard->wheel, &conn->checkup, shard->now.ms + CHECKUP_MS);
}

static void leave(struct shard *shard, struct conn *conn)
{
    list_remove(&conn->in_shard);
    list_remove(&conn->in_unsettled);
    list_remove(&conn->in_handshakes);
    shard->stats.connections--;
    shard->stats.clients_thinned -= conn->outlook.tier > 0;
    timer_cancel(&conn->checkup);
    timer_cancel(&conn->flush);
}

struct conn *conn_open(struct shard *shard, int socket, uint64_t address, bool proxied)
{
    struct conn *conn = NEW(struct conn);
    conn->socket = socket;
    conn->address = address;
    conn->transport = transport_new(address, proxied);
    conn->opened_ms = conn->heard_ms = conn->allowance_ms = shard->now.ms;
    conn->allowance = (uint64_t)shard->settings->message_burst * 1000;
    join(shard, conn);
    list_append(&shard->newcomers, &conn->in_unsettled);
    list_append(&shard->pending, &conn->in_pending);
    shard->stats.pending_logins++;
    return conn;
}

void conn_free(struct conn *conn)
{
    buffer_free(&conn->queued);
    buffer_free(&conn->sending);
    buffer_free(&conn->input);
    transport_free(conn->transport);
    free(conn);
}

void conn_end_pending(struct shard *shard, struct conn *conn)
{
    shard->stats.pending_logins -= list_linked(&conn->in_pending);
    list_remove(&conn->in_pending);
}

void conn_unsettle(struct shard *shard, struct conn *conn)
{
    list_remove(&conn->in_unsettled);
    list_append(&shard->unsettled, &conn->in_unsettled);
}

static void begin_closing(struct shard *shard, struct conn *conn, bool resumable)
{
    conn->closing = true;
    conn->resumable = resumable;
    conn->closed_ms = shard->now.ms;
    conn_end_pending(shard, conn);
    conn_flush_at(shard, conn, 0);
}

void conn_close(struct shard *shard, struct conn *conn, enum close_reason reason)
{
    conn_close_saying(shard, conn, reason, close_details[reason]);
}

void conn_close_saying(struct shard *shard, struct conn *conn, enum close_reason reason,
                       const char *detail)
{
    conn_unsettle(shard, conn);
    if (conn->closing) return;
    shard->stats.closes[reason]++;
    struct message message = {.type = MESSAGE_CLOSE, .close.reason = (uint8_t)reason};
    TEXT_COPY(message.close.detail, detail);
    conn_queue(conn, &message);
    begin_closing(shard, conn, reason == CLOSE_IDLE_TIMEOUT || reason == CLOSE_SLOW_READER);
}

void conn_lose(struct shard *shard, struct conn *conn)
{
    conn_unsettle(shard, conn);
    if (conn->closing) return;
    shard->stats.connections_lost++;
    begin_closing(shard, conn, true);
}

void conn_move(struct shard *shard, struct conn *conn, uint32_t to, struct session *traveller)
{
    conn->moving = true;
    conn->destination = to;
    conn->traveller = traveller;
    conn->session = NULL;
    conn_unsettle(shard, conn);
}

/* Whatever befell the socket on the way is dealt with here, where its session now is. */
void conn_adopt(struct shard *shard, const struct envelope *envelope)
{
    struct conn *conn = envelope->conn;
    shard->stats.handovers_in++;
    conn->moving = conn->cancelled = false;
    conn->session = conn->traveller;
    conn->traveller = NULL;
    join(shard, conn);
    conn_unsettle(shard, conn);
    conn_flush_at(shard, conn, 0);

    realm_mail(shard->realm, &envelope->mail);
    effects_apply(shard);
    conn_parse_input(shard, conn);
}

/* The kernel may use the connection's memory until the last completion of each operation, and a
 * receive may yet deliver bytes. Returns whether all have come. */
static bool quiesce(struct shard *shard, struct conn *conn)
{
    if (!conn->cancelled) {
        if (conn->receiving) shard->io->cancel(shard->io, IO_RECEIVE, conn);
        if (conn->send_pending) shard->io->cancel(shard->io, IO_SEND, conn);
        conn->cancelled = true;
    }
    return !conn->receiving && !conn->send_pending;
}

static void depart(struct shard *shard, struct conn *conn)
{
    leave(shard, conn);
    shard->stats.handovers_out++;
    shard->stats.mail_out++;
    mailbox_send(shard->mailbox, conn->destination,
                 &(struct envelope){.mail = {.type = MAIL_TRAVELLER, .traveller = conn->traveller},
                                    .conn = conn});
}

static void release(struct shard *shard, struct conn *conn)
{
    leave(shard, conn);
    shard->io->close(shard->io, conn->socket);
    atomic_fetch_sub(&shard->admission->sockets, 1);
    if (conn->admitted) atomic_fetch_sub(&shard->admission->connections, 1);
    addresses_give(conn->address_count);
    conn_free(conn);
}

static void receive(struct shard *shard, struct conn *conn)
{
    if (conn->receiving || conn->input_done) return;
    conn->receiving = true;
    shard->io->receive(shard->io, conn, conn->socket);
}

static void settle_closing(struct shard *shard, struct conn *conn)
{
    if (conn->session) {
        struct session *session = conn->session;
        conn->session = NULL;
        session_disconnect(shard->realm, session, conn->resumable);
        effects_apply(shard);
    }
    const struct transport *transport = conn->transport;
    bool opening = transport && transport_opening(transport);
    bool flushed = conn_backlog(conn) == 0 && !(transport && transport_owes(transport, true));
    if (conn->broken || ((flushed || opening) && conn->input_done)) {
        if (quiesce(shard, conn)) release(shard, conn);
        return;
    }
    if (flushed && !conn->finished) {
        conn->finished = true;
        shard->io->finish(shard->io, conn->socket);
    }
    if (conn->discarded < LINGER_BYTES)
        receive(shard, conn);
    else if (conn->receiving)
        shard->io->cancel(shard->io, IO_RECEIVE, conn);
}

void conn_settle(struct shard *shard, struct conn *conn)
{
    if (conn->moving) {
        if (quiesce(shard, conn)) depart(shard, conn);
    } else if (conn->closing) {
        settle_closing(shard, conn);
    } else {
        receive(shard, conn);
    }
}
