/* The world that a workload is played in. */
#pragma once

#include "perf/bench/options.h"

#define WORLD_ITEM_TYPE "coin"

/* The side of the workload's own map, which bears its name. */
int world_side_tiles(const struct options *options);

/* Writes the text of world.json. */
bool world_print(const struct options *options, FILE *out);
