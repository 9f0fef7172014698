/* A disk that fails on demand, under a server that was started with its environment. */
#pragma once

#include "core/base/random.h"
#include "tests/crash/disk/panel.h"

#define DISK_SHIM "/worldring-crash-shim.so" /* Built beside the server. */

struct disk {
    struct panel *panel; /* NULL unless it is open. */
    char preload[PATH_MAX + sizeof "LD_PRELOAD="];
    char setting[PATH_MAX + sizeof PANEL_VARIABLE "="];
    const char *environment[3]; /* Those two, and NULL. */
};

/* The server's data folder is to be `home`/data. The disk keeps its own files beside that. */
bool disk_open(struct disk *disk, const char *home, const char *shim);
void disk_close(struct disk *disk);

/* Sets a trap that lets `skips` calls pass the point, and holds the next. */
void disk_arm(struct disk *disk, struct point point, int skips);
bool disk_holds(const struct disk *disk);

/* The held call fails with `error`, or with 0 goes on. */
void disk_release(struct disk *disk, int error);

/* What the server is told from now on. FREE_BYTES_REAL is the truth. */
void disk_claim_free(struct disk *disk, uint64_t free_bytes);

/* Every write from now on fails with ENOSPC, whatever is claimed, as under a quota. */
void disk_fill(struct disk *disk);

/* How often the point has been reached. The middle of a write counts only under a trap. */
uint64_t disk_passes(const struct disk *disk, struct point point);

/* The rest are for while no server runs. */

/* Ends every fault. What is unsynced stays so, as it does when only a process dies. */
bool disk_mend(struct disk *disk);

/* Undoes all that was not synced: bytes, new files, renames and deletions. With `tearing`, a random
 * start of each file's unsynced bytes stays, and half of the time so do the folder's changes. */
bool disk_cut_power(struct disk *disk, struct random *tearing);
