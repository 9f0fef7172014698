/* The text of a world's scripts. */
#pragma once

#include "core/base/memory.h"

enum { SOURCE_FILES_MAX = 1024, SOURCE_BYTES_MAX = 1 << 20, SOURCES_BYTES_MAX = 16 << 20 };

struct source {
    char *path; /* From the world's folder, such as "scripts/shops/inn.lua". Printable UTF-8. */
    char *text; /* UTF-8 with no byte order mark. Terminated, beyond `size`. */
    size_t size;
};

/* In strcmp() order of their paths. Zero is none. Owns everything, from malloc. */
struct sources {
    ARRAY(struct source) files;
};

static inline void sources_free(struct sources *sources)
{
    for (uint32_t i = 0; i < sources->files.count; i++) {
        free(sources->files.items[i].path);
        free(sources->files.items[i].text);
    }
    free(sources->files.items);
    *sources = (struct sources){0};
}
