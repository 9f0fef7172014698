/* The sample world, as cmake/sample.cmake builds it into the program. */
#pragma once

#include <stddef.h>

struct sample_file {
    const char *name; /* From the world's folder. NULL ends the list. */
    const char *bytes;
    size_t size;
};

extern const struct sample_file sample_files[];
