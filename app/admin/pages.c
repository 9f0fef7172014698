#include "app/admin/pages.h"

#include <pthread.h>
#include <string.h>

#include "app/embedded.h"
#include "core/base/check.h"

enum { PAGES_MAX = 32 };

extern const struct embedded_file page_files[];

static struct page pages[PAGES_MAX]; /* One for each of page_files. */

static const char *type_of(const char *name)
{
    const char *extension = strrchr(name, '.');
    if (strcmp(extension, ".html") == 0) return "text/html; charset=utf-8";
    if (strcmp(extension, ".css") == 0) return "text/css; charset=utf-8";
    if (strcmp(extension, ".js") == 0) return "text/javascript; charset=utf-8";
    CHECK(strcmp(extension, ".svg") == 0);
    return "image/svg+xml";
}

static void list_pages(void)
{
    for (size_t i = 0; page_files[i].name; i++) {
        const struct embedded_file *file = &page_files[i];
        CHECK(i < PAGES_MAX);
        pages[i] = (struct page){type_of(file->name), file->bytes, file->size};
    }
}

const struct page *pages_find(const char *path)
{
    static pthread_once_t listed = PTHREAD_ONCE_INIT;
    pthread_once(&listed, list_pages);

    size_t length = strlen(path);
    const char *rest = length > 0 && path[length - 1] == '/' ? "index.html" : "";
    for (size_t i = 0; page_files[i].name; i++) {
        const char *name = page_files[i].name;
        if (strncmp(name, path, length) == 0 && strcmp(name + length, rest) == 0) return &pages[i];
    }
    return NULL;
}
