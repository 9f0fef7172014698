/* The `hunt` workload: the sample's wolves, and the bots that fight them. */
#pragma once

#include <jansson.h>
#include <worldring/client.h>

#include "perf/bench/options.h"
#include "perf/bench/units.h"

#define HUNT_CAST_EVERY_US (2 * SECOND)

struct bot;

struct hunter {
    uint64_t attacker; /* The last wolf to strike since its last cast, or 0. */
    bool bolting;      /* Its last cast was at that wolf. */
};

int hunt_side_tiles(const struct options *options);

/* Adds the wolves to a world and its map. */
bool hunt_furnish(json_t *world, json_t *map, const struct options *options);

bool hunt_write_script(const char *world_folder);

void hunt_cast(struct bot *bot);
void hunt_see(struct bot *bot, const struct wr_event *event);
