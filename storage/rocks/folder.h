/* The data folder: making it, knowing it for ours, and keeping other servers out. */
#pragma once

#include <stdint.h>

#include "storage/refuse.h"

/* A folder is known by which of these files it holds. */
#define MARKER_STORE "WORLDRING"
#define MARKER_NEW "WORLDRING.new"           /* A first start is under way, or was cut short. */
#define MARKER_BACKUP "WORLDRING.backup"     /* Holds the backup's label. */
#define MARKER_PARTIAL "WORLDRING.partial"   /* A command is filling it, or was interrupted. */
#define MARKER_MIGRATED "WORLDRING.migrated" /* Its world is in PostgreSQL now. */

/* Files that are the admin server's. They are no part of a store, nor of its copies. */
#define ADMIN_FILES_PREFIX "admin."

struct folder {
    int fd;          /* Holds the lock. */
    bool is_new;     /* No server has yet opened a database in it. */
    bool is_partial; /* It is a command's target, which that command will establish. */
};

/* A descriptor, or -1 with errno set. */
int folder_descriptor(const char *path);

bool folder_contains(int fd, const char *name);

/* Calls `visit` with each name but lost+found and the admin server's, until that returns false.
 * False if it did, or, with errno set, if the folder cannot be listed. */
bool folder_each(int fd, bool (*visit)(void *context, const char *name), void *context);
bool folder_is_empty(int fd);

/* Deletes a folder that holds only files, if it is there. */
void folder_remove(int parent, const char *name);

/* Refuses a folder that is partial, or that a later release has laid out in its own way. */
bool folder_check_markers(int fd, const char *path, struct refusal why);

/* Changes nothing in a folder that it refuses. */
bool folder_open(struct folder *folder, const char *path, uint64_t free_bytes_min,
                 struct refusal why);

/* Records that the folder holds a database. From then on a missing one is damage, not a reason to
 * start afresh. */
bool folder_establish(struct folder *folder, const char *path, struct refusal why);

/* From now on no server opens it. False, with errno set. */
bool folder_retire(int fd);

/* Zero when the file system cannot tell. */
uint64_t folder_free_bytes(const struct folder *folder);

void folder_close(struct folder *folder);
