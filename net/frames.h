/* Builds the blocks of frames from an instance's last step. Each sector is encoded at most once a
 * step, and everyone with the same sectors in view gets the same bytes. One for each shard. */
#pragma once

#include "core/base/buffer.h"
#include "core/instance/instance.h"
#include "core/protocol/message.h"

/* Zero is ready. The buffers keep the size of the largest step. */
struct frames {
    const struct instance *instance;
    uint64_t stamp;
    struct buffer records; /* Each sector's changes and refresh. */
    struct buffer shared;  /* Bodies that viewers share. */
    struct buffer own, crossings;
    struct rect last_view;
    struct encoding last_body;
    uint64_t bodies_built;
};

void frames_begin(struct frames *frames, const struct instance *instance);
void frames_free(struct frames *frames);

/* What each of these returns is good until the next call. */

/* For a viewer that has had every frame so far. Empty if nothing in its view changed. */
struct span frames_changes(struct frames *frames, const struct player *player);

/* For one that starts afresh. */
struct span frames_snapshot(struct frames *frames, const struct player *player);

/* The entries of VIEW_TRUTH. It trusts neither the sectors' lists nor the viewer. */
struct span frames_truth(struct frames *frames, const struct player *player);
