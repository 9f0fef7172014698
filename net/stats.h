/* One shard's connections, in figures. docs/operations.md and docs/limits.md explain them. */
#pragma once

#include <stdint.h>

#include "core/protocol/codes.h"

/* clang-format off */
#define NET_COUNTERS(X)                                                                            \
    X(wakes) X(steps) X(steps_late) X(accepts) X(accept_errors) X(requests) X(bytes_in)            \
    X(bytes_out) X(sends) X(frames) X(frame_bodies) X(snapshots) X(snapshots_deferred) X(lags)     \
    X(mail_out) X(handovers_out) X(handovers_in) X(connections_lost) X(newcomer_waits)            \
    X(send_queues_full) X(readers_timed_out) X(snapshots_spread) X(tiers_slowed)                   \
    X(tiers_quickened) X(frames_over_budget) X(broadcasts_thinned) X(websockets_opened)            \
    X(websocket_errors) X(http_errors) X(origins_refused) X(tls_handshakes) X(tls_handshake_waits) \
    X(tls_errors) X(cleartext_refused) X(proxy_errors) X(openings_oversized)
/* clang-format on */

#define NET_GAUGES(X) X(connections) X(pending_logins) X(clients_thinned)

enum { CLOSE_REASON_COUNT = CLOSE_BANNED + 1 };

struct net_stats {
#define X(name) uint64_t name;
    NET_COUNTERS(X)
    NET_GAUGES(X)
#undef X
    uint64_t closes[CLOSE_REASON_COUNT];
};
