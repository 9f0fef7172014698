#include "storage/tiled/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "storage/text_file.h"

static int read_disk(const void *context, const char *path, size_t bytes_max, struct buffer *out)
{
    (void)context;
    struct stat status;
    if (stat(path, &status) != 0) return errno;
    if (!S_ISREG(status.st_mode)) return TILED_NOT_REGULAR;
    if ((size_t)status.st_size > bytes_max) return EFBIG;
    /* The kernel's own files claim to be regular and empty, and some of them never end. */
    return status.st_size == 0 ? 0 : text_file_read(path, bytes_max, out);
}

const struct tiled_files tiled_disk = {.read = read_disk};

/* By the text alone, as Tiled does. */
static void tidy(char *path, char *joined)
{
    char *end = path;
    if (joined[0] == '/') *end++ = '/';
    char *top = end;
    uint32_t depth = 0;
    for (char *part; (part = strsep(&joined, "/\\"));) {
        bool up = strcmp(part, "..") == 0;
        if (up && depth > 0) {
            char *slash = memrchr(top, '/', (size_t)(end - top));
            end = slash ? slash : top;
            depth--;
        } else if (part[0] && strcmp(part, ".") != 0) {
            if (end > top) *end++ = '/';
            end = mempcpy(end, part, strlen(part));
            depth += !up;
        }
    }
    *end = '\0';
}

bool tiled_path(char path[PATH_MAX], const char *from, const char *name)
{
    char joined[PATH_MAX];
    const char *slash = name[0] == '/' ? NULL : strrchr(from, '/');
    int folder_size = slash ? (int)(slash + 1 - from) : 0;
    if (snprintf(joined, sizeof joined, "%.*s%s", folder_size, from, name) >= PATH_MAX)
        return false;
    tidy(path, joined);
    return true;
}
