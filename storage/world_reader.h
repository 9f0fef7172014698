/* Reads a world folder. docs/worlds.md has the format. */
#pragma once

#include "core/world/world.h"
#include "storage/problems.h"

enum { WORLD_FILE_BYTES_MAX = 8 << 20 };

/* Each returns a valid world for world_free(), or NULL after reporting every problem found. */
struct world *world_read(const char *folder, problem_reporter *report, void *context);

/* From the text of a world.json, so with no scripts. `path` is for messages, and map files are
 * found from its folder. A bare name has none, and reads no file. */
struct world *world_parse(const char *path, const char *text, size_t size, problem_reporter *report,
                          void *context);
