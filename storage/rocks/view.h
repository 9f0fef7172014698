/* A folder of RocksDB's files as a store that can only be read, on the caller's thread. It writes
 * nothing to the folder, and nothing else may meanwhile. It has no ports, and its commits fail. */
#pragma once

#include "storage/refuse.h"
#include "storage/store.h"

/* A data folder always has a write-ahead log. A copy has none if that was empty. */
enum log_need { LOG_EXPECTED, LOG_OPTIONAL };

/* Refuses a store that is newer, or that cannot be opened without losing commits. */
struct store *view_open(const char *path, enum log_need need, struct refusal why);
