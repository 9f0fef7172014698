/* What a character asks of a band, and the rules that decide it. */
#pragma once

#include "core/protocol/request.h"

struct roster;
struct settings;

struct petition {
    uint64_t band, actor;
    uint64_t other;                /* Who is invited, kicked or ranked. In ACCEPT, who invited. */
    uint8_t type, rank;            /* The type is a request's. */
    char name[NAME_BYTES_MAX + 1]; /* In ACCEPT, the actor's. */
};

/* Changes the roster as asked, unless it refuses. INVITE is only judged. Whoever joins is online
 * at `server`. */
enum result petition_apply(const struct petition *petition, struct roster *roster,
                           const struct settings *settings, uint32_t server);
