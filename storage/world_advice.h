/* What is allowed in a world, but was probably not meant. */
#pragma once

#include "core/world/world.h"
#include "storage/problems.h"

/* Reports only warnings, about a sound world that was read from `folder`. */
void world_advise(const struct world *world, const char *folder, problem_reporter *report,
                  void *context);
