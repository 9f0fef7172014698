/* The regular files of one folder. On failure each is false, with errno set. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

struct file {
    int folder;
    const char *name;
    struct stat status;
};

/* Stops at a visit that fails. A file that vanishes meanwhile is passed over. */
bool files_visit(const char *folder, bool (*visit)(void *context, const struct file *file),
                 void *context);

bool files_remove(const char *folder);

/* Replaces the files of `to` with hard links to those of `from`. */
bool files_mirror(const char *from, const char *to);
