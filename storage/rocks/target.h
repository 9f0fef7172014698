/* What a command makes: a folder that was missing or empty. From its first file to its last sync it
 * is marked as partial, and every command refuses it. */
#pragma once

#include "storage/rocks.h"
#include "storage/rocks/folder.h"

/* A folder inside the target for the command's own use. It is gone at the end. */
#define TARGET_SCRATCH "scratch"

struct target {
    const char *path; /* Only lent. */
    struct folder folder;
    bool was_missing;
};

/* Its parent must exist. Changes nothing if it refuses. */
bool target_begin(struct target *target, const char *path, struct refusal why);

/* Where to stop in the write-ahead logs: after `size` bytes of the one with this number. */
struct log_cut {
    uint64_t number, size;
};

struct copy_plan {
    const char *from;
    const char *into;       /* "." or TARGET_SCRATCH. */
    uint64_t reserve_bytes; /* To leave free, if it is the disk that `from` is on. */
    struct log_cut cut;     /* Zero for none. */
};

/* Copies a store's files, and syncs them. */
bool target_copy(struct target *target, const struct copy_plan *plan, struct refusal why);

/* Opens the store there, or makes one. Only `call` may be used. Close it before target_end(). */
struct store *target_store(struct target *target, struct rocks_options options, struct refusal why);

/* Makes the folder whole, under `marker` with `text` in it; or, if it is not `whole` or that fails,
 * puts it back as it was. Returns whether it is whole. */
bool target_end(struct target *target, bool whole, const char *marker, const char *text,
                struct refusal why);
