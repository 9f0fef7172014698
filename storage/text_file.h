/* Small files that people write. */
#pragma once

#include "core/base/buffer.h"

/* Appends the file to `out`, stopping one byte past `bytes_max` so that the caller can tell it is
 * too large. Returns 0, or an errno. Either way the caller frees the buffer. */
int text_file_read(const char *path, size_t bytes_max, struct buffer *out);

/* Steps over a byte order mark. Returns NULL, or why this is not 8-bit text. */
const char *text_file_begin(const char **text, size_t *size);
