/* Lets connections in, without ever taking the descriptors that the store needs.
 *
 * A multishot accept can take a whole backlog before the shard sees the first of it, so it is used
 * only while that would fit. Nearer the limit, sockets are accepted a few at a time. */
#include <errno.h>

#include "net/conn.h"

enum {
    ERROR_PAUSE_MS = 100,
    MULTISHOT_MARGIN = 1024,
    /* Logins that start together go through every step together, and thousands at once would hold
     * up a tick. This many take about half of a slice. */
    NEWCOMERS_PER_WAKE = 16,
    LOGIN_GRACE_MS = 5000,
};

/* The oldest gives way once it has had time enough, so idle sockets cannot keep everyone out. Until
 * then the newest does, so a rush cannot undo the logins that are under way. */
static void limit_pending(struct shard *shard, struct conn *newest)
{
    if (shard->stats.pending_logins <= shard->settings->pending_logins_per_core) return;
    struct conn *oldest = CONTAINER_OF(shard->pending.next, struct conn, in_pending);
    conn_close(shard, shard->now.ms - oldest->opened_ms >= LOGIN_GRACE_MS ? oldest : newest,
               CLOSE_BUSY);
}

static void admit(struct shard *shard, int socket, uint64_t address)
{
    struct admission *admission = shard->admission;
    shard->stats.accepts++;
    atomic_fetch_add(&admission->sockets, 1);
    bool proxied = proxies_include(&shard->settings->proxies, address);
    struct conn *conn = conn_open(shard, socket, address, proxied);
    bool has_room = atomic_fetch_add(&admission->connections, 1) < admission->connections_max;
    conn->admitted = has_room && (proxied || addresses_take(admission->addresses, address,
                                                            &conn->address_count));
    if (!conn->admitted) atomic_fetch_sub(&admission->connections, 1);

    if (shard->stopping)
        conn_close(shard, conn, CLOSE_SHUTDOWN);
    else if (!conn->admitted)
        conn_close(shard, conn, has_room ? CLOSE_ADDRESS_FULL : CLOSE_SERVER_FULL);
    else
        limit_pending(shard, conn);
}

void acceptor_count_source(struct shard *shard, struct conn *conn, uint64_t source)
{
    conn->address = source;
    if (!conn->closing &&
        !addresses_take(shard->admission->addresses, source, &conn->address_count))
        conn_close(shard, conn, CLOSE_ADDRESS_FULL);
}

void acceptor_complete(struct shard *shard, const struct completion *completion)
{
    if (!completion->more) shard->acceptor.pending--;
    if (completion->result >= 0) {
        admit(shard, completion->result, completion->address);
    } else if (completion->result != -ECANCELED) {
        shard->stats.accept_errors++;
        shard->acceptor.paused_until_ms = shard->now.ms + ERROR_PAUSE_MS;
    }
}

bool acceptor_let_in(struct shard *shard)
{
    for (int i = 0; i < NEWCOMERS_PER_WAKE && !list_empty(&shard->newcomers); i++)
        conn_unsettle(shard, CONTAINER_OF(shard->newcomers.next, struct conn, in_unsettled));
    bool left = !list_empty(&shard->newcomers);
    shard->stats.newcomer_waits += left;
    return left;
}

bool acceptor_arm(struct shard *shard)
{
    struct acceptor *acceptor = &shard->acceptor;
    const struct admission *admission = shard->admission;
    int64_t room = (int64_t)admission->sockets_max -
                   atomic_load_explicit(&admission->sockets, memory_order_relaxed);
    bool multishot = room > admission->backlog + MULTISHOT_MARGIN;

    if (acceptor->pending > 0 && (shard->stopping || (acceptor->multishot && !multishot))) {
        shard->io->cancel(shard->io, IO_ACCEPT, NULL);
        return true;
    }
    if (shard->stopping) return true;
    if (room <= 0 || shard->now.ms < acceptor->paused_until_ms) return false;

    if (acceptor->pending == 0) acceptor->multishot = multishot;
    uint32_t wanted = acceptor->multishot ? 1 : multishot ? 0 : (uint32_t)MIN(room, ACCEPTS_MAX);
    for (; acceptor->pending < wanted; acceptor->pending++)
        shard->io->accept(shard->io, acceptor->multishot);
    return true;
}
