/* Times how long each sector that enters an observer's view stays without its items. Every sector
 * of the map must have some. Zero is empty. */
#pragma once

#include <worldring/client.h>

#include "core/space/position.h"
#include "perf/bench/tally.h"

/* A power of two above the width of any view, so that no two sectors in view share a place. */
enum { HORIZON_SIDE = 16 };

struct horizon_sector {
    uint64_t since_us;
    bool waiting, stocked;
};

struct horizon {
    struct rect view;
    struct horizon_sector sectors[HORIZON_SIDE][HORIZON_SIDE];
};

void horizon_see_item(struct horizon *horizon, const struct wr_entity *item);

/* After each frame. Samples are of the sectors that entered the view within `window`. */
void horizon_update(struct horizon *horizon, const struct wr_client *client, struct window window,
                    struct histogram *load_us);

/* Counts each sector that is still awaited, with its wait so far. */
void horizon_time_awaited(struct horizon *horizon, struct window window, struct histogram *load_us);
