/* How the workload's map is cut when the command line does not say. */
#pragma once

#include "core/world/cut.h"

/* The fewest zones that leave no core more than a tenth over an equal share of a square map, and of
 * those the cut with the shortest borders. If none does, the most even. One core gets 1x1. */
struct cut zoning_for(uint32_t cores, int32_t side_sectors);
