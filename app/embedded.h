/* Files that cmake/embed.cmake builds into a program. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *name; /* NULL ends a list. */
    const char *bytes;
    size_t size;
};

/* The sample world, named from its folder. */
extern const struct embedded_file sample_files[];
