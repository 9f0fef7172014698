/* The one HTTP request that the game port takes: an upgrade to WebSocket. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

enum { UPGRADE_BYTES_MAX = 16 * 1024 };

enum upgrade_verdict {
    UPGRADE_MORE,
    UPGRADE_ACCEPTED,
    UPGRADE_MALFORMED,
    UPGRADE_OVERSIZED,
    UPGRADE_NOT_ASKED,
    UPGRADE_BAD_VERSION,
    UPGRADE_BAD_ORIGIN,
    UPGRADE_NEEDS_TLS,
};

struct upgrade_rules {
    const char *origins; /* As in origins.h. */
    bool lacks_tls;      /* The connection has none, and the server requires it. */
};

/* Judges the request that `input` begins with. With any verdict but UPGRADE_MORE it appends the
 * response to `answer`, and if it accepts, it takes the request out of `input`. */
enum upgrade_verdict upgrade_answer(struct buffer *input, struct upgrade_rules rules,
                                    struct buffer *answer);
