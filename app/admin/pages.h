/* The web pages, as cmake/pages.cmake builds them into the program. Any thread may ask. */
#pragma once

#include <stddef.h>

struct page {
    const char *type; /* For Content-Type. */
    const char *bytes;
    size_t size;
};

/* The file at a URL's path, or NULL. A path that ends in a slash names its index.html. */
const struct page *pages_find(const char *path);
