#include "tests/server/folders.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/base/text.h"
#include "storage/rocks/folder.h"
#include "storage/text_file.h"
#include "tests/server/player.h"

enum { FILE_BYTES_MAX = 1 << 24 };

static struct path path_in(const char *folder, const char *name)
{
    struct path path;
    CHECK(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < (int)sizeof path.text);
    return path;
}

struct path scratch_path(const char *name)
{
    return path_in(server.folder, name);
}

struct path scratch_match(const char *pattern)
{
    glob_t found;
    struct path path = scratch_path(pattern);
    assert_int_equal(glob(path.text, 0, NULL, &found), 0);
    TEXT_COPY(path.text, found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return path;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static struct buffer read_whole(const char *path)
{
    struct buffer bytes = {0};
    assert_int_equal(text_file_read(path, FILE_BYTES_MAX, &bytes), 0);
    return bytes;
}

static void write_whole(const char *path, const void *bytes, size_t size)
{
    int fd = creat(path, S_IRUSR | S_IWUSR);
    assert_int_equal(write(fd, bytes, size), size);
    close(fd);
}

struct fingerprint {
    const char *folder;
    uint64_t sum;
};

static bool add_file(void *context, const char *name)
{
    struct fingerprint *print = context;
    struct path path = path_in(print->folder, name);
    struct stat status;
    assert_int_equal(stat(path.text, &status), 0);
    struct buffer bytes = S_ISREG(status.st_mode) ? read_whole(path.text) : (struct buffer){0};
    buffer_append(&bytes, name, strlen(name));
    print->sum += XXH3_64bits_withSeed(bytes.bytes, bytes.size, (uint64_t)status.st_mtim.tv_nsec);
    buffer_free(&bytes);
    return true;
}

static void visit_files(const char *folder, bool (*visit)(void *, const char *), void *context)
{
    int fd = folder_descriptor(folder);
    assert_true(folder_each(fd, visit, context));
    close(fd);
}

uint64_t folder_fingerprint(const char *folder)
{
    struct fingerprint print = {folder, 0};
    visit_files(folder, add_file, &print);
    return print.sum;
}

char *file_text(const char *path)
{
    struct buffer bytes = read_whole(path);
    buffer_append(&bytes, "", 1);
    return (char *)bytes.bytes;
}

void file_write(const char *path, const char *text)
{
    write_whole(path, text, strlen(text));
}

void file_flip(const char *path, off_t at, unsigned bits)
{
    struct buffer bytes = read_whole(path);
    assert_in_range(at, 0, bytes.size - 1);
    bytes.bytes[at] ^= (uint8_t)bits;
    write_whole(path, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

static bool copy_to_data(void *context __attribute__((unused)), const char *name)
{
    struct buffer bytes = read_whole(path_in(FORMAT_1 "/data", name).text);
    write_whole(path_in(server.data, name).text, bytes.bytes, bytes.size);
    buffer_free(&bytes);
    return true;
}

void use_format_1(void)
{
    TEXT_COPY(server.world, FORMAT_1 "/world");
    assert_int_equal(mkdir(server.data, S_IRWXU), 0);
    visit_files(FORMAT_1 "/data", copy_to_data, NULL);
}

struct player *format_1_player(void)
{
    struct player *ada = player_connect();
    int status = wr_login(ada->client, "ada", "correct-horse");
    assert_int_equal(player_answer(ada, status, WR_EVENT_LOGGED_IN), WR_OK);
    player_play(ada, "Ada");
    return ada;
}

void assert_includes(const char *text, const char *part)
{
    if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);
}

void assert_said(const char *part)
{
    assert_includes(stream_text(&server.other.err), part);
}
