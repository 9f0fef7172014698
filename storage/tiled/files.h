/* Where maps, and the files that they name, come from. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "core/base/buffer.h"

enum { TILED_NOT_REGULAR = -1 };

struct tiled_files {
    /* As text_file_read(). It may also return TILED_NOT_REGULAR. */
    int (*read)(const void *context, const char *path, size_t bytes_max, struct buffer *out);
    const void *context;
};

/* Reads only regular files, so that no map can make the server wait on a pipe or a device. */
extern const struct tiled_files tiled_disk;

/* The path of what the file `from` calls `name`, with no needless "." or "..". False if it is too
 * long. */
bool tiled_path(char path[PATH_MAX], const char *from, const char *name);
