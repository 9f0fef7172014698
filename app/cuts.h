/* Where a world's zones lie, in words. */
#pragma once

#include "core/world/world.h"

/* One line for each map that is cut. A long one is cut short. */
void cuts_describe(const struct world *world, void (*say)(void *context, const char *line),
                   void *context);
