/* Tells a despawn that the world explains from one that it does not. A view check cannot see these:
 * the entity is soon back, and the viewer's zone agrees with the view meanwhile. */
#pragma once

#include "perf/bench/bot.h"

/* `viewer` is being told that `entity`, which is `other` and may be itself, has gone. True if both
 * have stayed on one map, and `other` is well inside the view. */
bool vanishing_is_false(const struct bot *viewer, const struct bot *other,
                        const struct wr_entity *entity);
