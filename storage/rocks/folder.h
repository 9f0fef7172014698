/* The data folder: making it, knowing it for ours, and keeping other servers out. */
#pragma once

#include <stdint.h>

#include "storage/refuse.h"

struct folder {
    int fd;      /* Holds the lock. */
    bool is_new; /* No database has yet been opened in it. */
};

/* Changes nothing in a folder that it refuses. */
bool folder_open(struct folder *folder, const char *path, uint64_t free_bytes_min,
                 struct refusal why);

/* Records that the folder holds a database. From then on a missing one is damage, not a reason to
 * start afresh. */
bool folder_establish(struct folder *folder, const char *path, struct refusal why);

/* Zero when the file system cannot tell. */
uint64_t folder_free_bytes(const struct folder *folder);

void folder_close(struct folder *folder);
