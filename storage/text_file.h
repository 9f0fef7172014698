/* Small files that people write. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "core/base/buffer.h"

/* The path of `name` in `folder`. False if it had to be cut short. */
bool text_file_path(char path[static PATH_MAX], const char *folder, const char *name);

/* Appends the file to `out`, stopping one byte past `bytes_max` so that the caller can tell it is
 * too large. Returns 0, or an errno. Either way the caller frees the buffer. */
int text_file_read(const char *path, size_t bytes_max, struct buffer *out);

/* Steps over a byte order mark. Returns NULL, or why this is not 8-bit text. */
const char *text_file_begin(const char **text, size_t *size);
