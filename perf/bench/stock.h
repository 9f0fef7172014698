/* The server's store, opened directly while the server is not running. */
#pragma once

#include "perf/bench/options.h"
#include "storage/store.h"

/* Within the server's folder. */
#define STOCK_FOLDER "data"

/* NULL on failure. */
struct store *stock_open(const char *server_folder);

/* Spreads --items evenly over the sectors of the workload's map. */
bool stock_fill(const char *server_folder, const struct options *options);
