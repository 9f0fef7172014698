/* What a shard knows of the players whom it sends to other servers. */
#pragma once

#include "core/base/memory.h"
#include "core/base/timer.h"
#include "core/pool.h"

struct realm;

struct departures {
    uint32_t sent[POOL_MEMBERS_MAX];  /* To each member, since the pool was last set. */
    int64_t pool_wall_ms;             /* When that was. */
    ARRAY(struct session *) choosers; /* They await a count of the tokens. */

    bool sweeping;
    uint64_t sweep_due_ms;

    struct timer drain_beat;
    uint64_t drain_ends_ms;
    uint32_t drain_per_beat;
    uint64_t last_instance; /* That the drain took a player from, and where to. */
    uint32_t last_server;
};

void departures_pool_changed(struct realm *realm);

/* For an account's home, when another server wants a hold that no session has. */
void hold_release_stale(struct realm *realm, uint64_t account, uint64_t version);
