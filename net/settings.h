/* What an operator decides about connections. Immutable once the server runs.
 * docs/configuration.md has the ranges, which the configuration reader enforces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "net/transport/proxy.h"

enum { TICKET_KEY_BYTES_MIN = 32, TICKET_KEY_BYTES_MAX = 255 };
enum { REQUEST_BYTES_MIN = 258 }; /* The longest login, which is a ticket. */
enum { ORIGINS_BYTES_MAX = 1023 };

struct net_settings {
    uint32_t send_hz; /* Divides the tick rate. 0 means every tick. */
    bool view_checks;

    char ticket_key[TICKET_KEY_BYTES_MAX + 1]; /* Empty turns tickets off. */
    uint32_t ticket_life_s_max;

    uint32_t login_timeout_s, idle_timeout_s, slow_reader_s;

    uint32_t connections;             /* On all shards together. */
    uint32_t connections_per_address; /* Likewise. 0 is no limit. */
    uint32_t pending_logins_per_core; /* Connections that have neither logged in nor queued. */
    uint32_t request_bytes;
    uint32_t messages_per_s, message_burst;
    uint32_t budget_bytes;      /* A second, past which a client's view is thinned. 0 is none. */
    uint32_t lag_bytes;         /* Past this backlog a client gets no frames until it catches up. */
    uint32_t send_queue_bytes;  /* Past this one, above `lag_bytes`, it is closed. */
    uint32_t kernel_send_bytes; /* Unsent bytes that the kernel may hold besides. */

    bool require_tls;
    char origins[ORIGINS_BYTES_MAX + 1]; /* As in net/transport/origins.h. */
    struct proxies proxies;
};

struct net_settings net_settings_default(void);
