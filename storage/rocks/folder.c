#include "storage/rocks/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char marker[] = "WORLDRING";
static const char new_marker[] = "WORLDRING.new";

static bool refuse_errno(struct refusal why, const char *verb, const char *path)
{
    return refuse(why, "cannot %s the data folder %s: %s", verb, path, strerror(errno));
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Private, since the store holds password hashes. Synced, or a power cut could take the folder's
 * name, and with it every commit. */
static bool make_one(const char *path)
{
    if (mkdir(path, S_IRWXU) != 0) return errno == EEXIST;
    int fd = open_folder(path);
    if (fd < 0) return false;
    int parent = openat(fd, "..", O_RDONLY | O_CLOEXEC);
    bool synced = parent >= 0 && fsync(parent) == 0;
    if (parent >= 0) close(parent);
    close(fd);
    return synced;
}

static bool make_with_parents(const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path + 1), path);
        if (!make_one(parent)) return false;
    }
    return make_one(path);
}

static bool find_or_make(struct folder *folder, const char *path, struct refusal why)
{
    folder->fd = open_folder(path);
    if (folder->fd < 0 && errno == ENOENT) {
        if (!make_with_parents(path)) return refuse_errno(why, "create", path);
        folder->fd = open_folder(path);
    }
    if (folder->fd >= 0) return true;
    if (errno == ENOTDIR) return refuse(why, "the data folder %s is not a folder", path);
    return refuse_errno(why, "open", path);
}

/* RocksDB has a lock too, but renames the holder's info log before it tries that. */
static bool lock(const struct folder *folder, const char *path, struct refusal why)
{
    if (flock(folder->fd, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) return refuse_errno(why, "lock", path);
    return refuse(why, "the data folder %s is in use by another server", path);
}

static bool check_writable(const struct folder *folder, const char *path, uint64_t free_bytes_min,
                           struct refusal why)
{
    if (faccessat(folder->fd, ".", W_OK, AT_EACCESS) != 0)
        return refuse_errno(why, "write to", path);
    uint64_t free_bytes = folder_free_bytes(folder);
    if (free_bytes >= free_bytes_min) return true;
    return refuse(why,
                  "the data folder %s has %" PRIu64 " MiB free, and needs %" PRIu64
                  ", a quarter of storage.reserve_mib",
                  path, free_bytes >> 20, free_bytes_min >> 20);
}

static int is_content(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, "lost+found") != 0;
}

static bool check_empty(const struct folder *folder, const char *path, struct refusal why)
{
    struct dirent **entries;
    int count = scandirat(folder->fd, ".", &entries, is_content, NULL);
    if (count < 0) return refuse_errno(why, "list", path);
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    if (count == 0) return true;
    return refuse(why, "the data folder %s is not empty, and is not a Worldring store", path);
}

static bool contains(const struct folder *folder, const char *name)
{
    return faccessat(folder->fd, name, F_OK, AT_EACCESS) == 0;
}

static bool claim(struct folder *folder, const char *path, struct refusal why)
{
    folder->is_new = !contains(folder, marker);
    if (!folder->is_new || contains(folder, new_marker)) return true;
    if (!check_empty(folder, path, why)) return false;
    int fd = openat(folder->fd, new_marker, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 && close(fd) == 0 && fsync(folder->fd) == 0) return true;
    return refuse_errno(why, "write to", path);
}

bool folder_open(struct folder *folder, const char *path, uint64_t free_bytes_min,
                 struct refusal why)
{
    if (!find_or_make(folder, path, why)) return false;
    if (lock(folder, path, why) && check_writable(folder, path, free_bytes_min, why) &&
        claim(folder, path, why))
        return true;
    folder_close(folder);
    return false;
}

bool folder_establish(struct folder *folder, const char *path, struct refusal why)
{
    if (!folder->is_new) return true;
    if (renameat(folder->fd, new_marker, folder->fd, marker) != 0 || fsync(folder->fd) != 0)
        return refuse_errno(why, "write to", path);
    folder->is_new = false;
    return true;
}

uint64_t folder_free_bytes(const struct folder *folder)
{
    struct statvfs disk;
    return fstatvfs(folder->fd, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
}

void folder_close(struct folder *folder)
{
    close(folder->fd);
    folder->fd = -1;
}
