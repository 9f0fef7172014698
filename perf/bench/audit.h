/* Compares the store with the bots' ledgers. */
#pragma once

#include "perf/bench/swarm.h"
#include "storage/store.h"

/* An item is lost unless it is where its ledger says. Every other row is a duplicate. False if the
 * store could not be read. */
bool audit_ledgers(const struct swarm *swarm, struct store *store, uint64_t *lost,
                   uint64_t *duplicated);

/* The same, of the store in that PostgreSQL. */
bool audit_database(const struct swarm *swarm, const char *url, uint64_t *lost,
                    uint64_t *duplicated);
