/* The last check of a run. A view check asks the viewer's own zone, which may itself be wrong about
 * its neighbours. So all bots stop, and the observers' views are compared with where each bot's own
 * zone then saved it. The calls come in this order. */
#pragma once

#include "perf/bench/swarm.h"
#include "storage/store.h"

/* Stops every bot. */
struct muster *muster_call(struct swarm *swarm);

/* Whether every stop is acknowledged; whether the observers too have seen all come to rest. */
bool muster_has_halted(const struct muster *muster);
bool muster_is_still(const struct muster *muster);

/* Notes what each observer sees, before the bots log out. */
void muster_testify(struct muster *muster);

/* Counts the differences in the swarm's tally. False if the store could not be read. */
bool muster_judge(struct muster *muster, struct store *store);

/* NULL is allowed. */
void muster_free(struct muster *muster);
