/* Builds the blocks of frames from an instance's last step. Everyone who stands in the same sector
 * and has the same tier gets the same bytes. One for each shard. */
#pragma once

#include "core/instance/instance.h"
#include "net/outlook.h"
#include "net/records.h"

/* Zero is ready. The buffers keep the size of the largest step. */
struct frames {
    const struct instance *instance;
    uint32_t tick_hz;
    struct records records;
    struct buffer shared; /* Bodies that viewers share. */
    struct buffer own, scratch;
    struct rect last_view;
    struct encoding last_body;
    uint64_t bodies_built;
};

/* The terms of one viewer's frame. */
struct ration {
    uint8_t tier;
    /* Of sectors that it is owed. It gets its own, and unless this is 0 at least one. */
    uint32_t snapshot_bytes;
};

struct body {
    struct span blocks;
    uint32_t snapshot_bytes; /* How many of them are sectors that were owed. */
};

void frames_begin(struct frames *frames, const struct instance *instance, uint32_t tick_hz);
void frames_free(struct frames *frames);

/* What each of these returns is good until the next call. The first two move `outlook` on to what
 * the client has once it has applied the body. */

/* For a viewer that has had every frame so far. Empty if there is nothing to tell it. */
struct body frames_changes(struct frames *frames, const struct player *player,
                           struct outlook *outlook, struct ration ration);

/* For one that starts afresh. */
struct body frames_snapshot(struct frames *frames, const struct player *player,
                            struct outlook *outlook, struct ration ration);

/* truth.c */

/* The entries of VIEW_TRUTH. It trusts neither the sectors' lists nor the viewer. */
struct span frames_truth(struct frames *frames, const struct player *player);

/* Those entries again, with the `*stale` last whose sectors the step left behind in that tier. */
struct span frames_sort_truth(struct frames *frames, struct span entries,
                              const struct outlook *outlook, uint32_t *stale);
