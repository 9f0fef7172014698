/* Whether a folder's manifest and write-ahead logs follow on from each other. RocksDB does not ask:
 * it takes a manifest that has lost its end for an earlier one and deletes the tables listed since,
 * and it replays a log on top of one that has lost its end. */
#pragma once

#include <limits.h>

#include "core/base/memory.h"
#include "storage/refuse.h"
#include "storage/rocks/log_check.h"

struct log_file {
    char name[NAME_MAX + 1]; /* Empty for a manifest that is not there. */
    struct log_check check;
};

struct log_chain {
    struct log_file manifest;
    ARRAY(struct log_file) logs; /* Oldest first. The caller frees it, whatever is returned. */
    uint64_t last_table;         /* The highest number of a table file. */
};

bool log_chain_read(struct log_chain *chain, int folder, const char *path, struct refusal why);

/* The index of the first log that begins later than all before it end, or else their count. */
uint32_t log_chain_break(const struct log_chain *chain);

/* Whether the manifest is from before every log and some table. It shows a break where a log is
 * empty: an old log is deleted only once the manifest knows of the next. */
bool log_chain_is_behind(const struct log_chain *chain);
