#include "storage/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/check.h"

enum { CHUNK_BYTES = 64 * 1024 };

bool text_file_path(char path[static PATH_MAX], const char *folder, const char *name)
{
    const char *slash = !folder[0] || folder[strlen(folder) - 1] == '/' ? "" : "/";
    return (size_t)snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX;
}

int text_file_read(const char *path, size_t bytes_max, struct buffer *out)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return errno;

    int error = 0;
    for (size_t left = bytes_max + 1; left > 0;) {
        size_t wanted = MIN(left, CHUNK_BYTES);
        ssize_t got = read(file, buffer_reserve(out, wanted), wanted);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) error = errno;
        if (got <= 0) break;
        out->size += (uint32_t)got;
        left -= (size_t)got;
    }
    close(file);
    return error;
}

static bool starts_with(const char *text, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

const char *text_file_begin(const char **text, size_t *size)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";
    const char *bytes = *text;
    if (*size == 0) return NULL;

    /* Without a mark, UTF-16 shows in the zero half of its first character, which is ASCII. */
    if (starts_with(bytes, *size, "\xff\xfe") || starts_with(bytes, *size, "\xfe\xff") ||
        (*size >= 2 && !bytes[0] != !bytes[1]))
        return "the file is UTF-16; save it as UTF-8";
    if (memchr(bytes, '\0', *size)) return "the file has a zero byte, so it is not text";

    if (starts_with(bytes, *size, utf8_mark)) {
        *text += strlen(utf8_mark);
        *size -= strlen(utf8_mark);
    }
    return NULL;
}
