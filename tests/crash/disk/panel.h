/* What the shim inside a server shares with the program that tests it: one file, mapped by both.
 * The server may die at any instruction, so each change to it is a single atomic store. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PANEL_VARIABLE "CRASH_PANEL" /* Holds the path of the file. */
#define FREE_BYTES_REAL UINT64_MAX

enum { PANEL_FILES_MAX = 4096 };

/* What a call is about. A table counts by the thread that writes it. */
enum site {
    SITE_LOG, /* The write-ahead log. */
    SITE_FLUSH,
    SITE_COMPACTION,
    SITE_RECOVERY,
    SITE_MANIFEST,
    SITE_FOLDER, /* The data folder itself, which is only synced. */
    SITE_OTHER,
    SITES,
};

enum step { STEP_BEFORE_WRITE, STEP_MID_WRITE, STEP_BEFORE_SYNC, STEP_AFTER_SYNC, STEPS };

struct point {
    enum site site;
    enum step step;
};

/* How much of a file a power cut would spare. Files only ever grow at their ends. */
struct synced_file {
    _Atomic uint64_t inode, bytes;
};

struct panel {
    /* Absolute, and free of links. Set before any server starts. */
    char home[PATH_MAX], data[PATH_MAX], names[2][PATH_MAX];

    /* The trap holds the thread that springs it until `releases` catches up with `springs`. */
    atomic_uint armed; /* A point_code(), or 0. */
    atomic_int skips;
    atomic_uint springs, releases;
    atomic_int error; /* For the call that is released: an errno, or 0 to go on. */

    atomic_bool full; /* Every write fails with ENOSPC. */
    _Atomic uint64_t free_bytes;
    _Atomic uint64_t passes[SITES][STEPS];

    /* What is durable. */
    atomic_bool rooted; /* The data folder's own name is. */
    atomic_uint
        synced_names; /* Which of `names` links to the files as of the folder's last sync. */
    atomic_uint file_count;
    struct synced_file files[PANEL_FILES_MAX];
};

static inline unsigned point_code(struct point point)
{
    return 1 + point.site * STEPS + point.step;
}

/* NULL if none of it was ever synced. */
static inline struct synced_file *panel_file(struct panel *panel, uint64_t inode)
{
    for (unsigned i = 0, count = panel->file_count; i < count; i++)
        if (panel->files[i].inode == inode) return &panel->files[i];
    return NULL;
}
