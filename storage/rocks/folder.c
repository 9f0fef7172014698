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

#include "storage/migration.h"

static bool refuse_errno(struct refusal why, const char *verb, const char *path)
{
    return refuse(why, "cannot %s the data folder %s: %s", verb, path, strerror(errno));
}

int folder_descriptor(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Private, since the store holds password hashes. Synced, or a power cut could take the folder's
 * name, and with it every commit. */
static bool make_one(const char *path)
{
    if (mkdir(path, S_IRWXU) != 0) return errno == EEXIST;
    int fd = folder_descriptor(path);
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
    folder->fd = folder_descriptor(path);
    if (folder->fd < 0 && errno == ENOENT) {
        if (!make_with_parents(path)) return refuse_errno(why, "create", path);
        folder->fd = folder_descriptor(path);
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
    return refuse(why, "the data folder %s is in use by another server, or by a command", path);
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
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, "lost+found") != 0 &&
           strncmp(name, ADMIN_FILES_PREFIX, strlen(ADMIN_FILES_PREFIX)) != 0;
}

bool folder_each(int fd, bool (*visit)(void *context, const char *name), void *context)
{
    struct dirent **entries;
    int count = scandirat(fd, ".", &entries, is_content, NULL);
    if (count < 0) return false;
    bool whole = true;
    for (int i = 0; i < count; i++) {
        whole = whole && visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return whole;
}

static bool object(void *context, const char *name)
{
    (void)context, (void)name;
    return false;
}

bool folder_is_empty(int fd)
{
    return folder_each(fd, object, NULL);
}

static bool remove_file(void *fd, const char *name)
{
    unlinkat(*(int *)fd, name, 0);
    return true;
}

void folder_remove(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) return;
    folder_each(fd, remove_file, &fd);
    close(fd);
    unlinkat(parent, name, AT_REMOVEDIR);
}

bool folder_contains(int fd, const char *name)
{
    return faccessat(fd, name, F_OK, AT_EACCESS) == 0;
}

bool folder_check_markers(int fd, const char *path, struct refusal why)
{
    if (folder_contains(fd, MARKER_PARTIAL))
        return refuse(why,
                      "%s is the unfinished work of a backup, restore, import or repair: unless "
                      "that is still running, delete it and try again",
                      path);
    struct stat status;
    if (fstatat(fd, MARKER_STORE, &status, 0) == 0 && status.st_size > 0)
        return refuse_newer(why, path);
    return true;
}

bool folder_retire(int fd)
{
    int marker = openat(fd, MARKER_MIGRATED, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return marker >= 0 && close(marker) == 0 && fsync(fd) == 0;
}

static bool claim(struct folder *folder, const char *path, struct refusal why)
{
    if (!folder_check_markers(folder->fd, path, why)) return false;
    if (folder_contains(folder->fd, MARKER_BACKUP))
        return refuse(why, "%s is a backup: make a data folder of it with worldring restore", path);
    if (folder_contains(folder->fd, MARKER_MIGRATED))
        return refuse(
            why,
            "the world of %s has been migrated to PostgreSQL: give --postgres. To give up "
            "that database and go back, delete " MARKER_MIGRATED " in the folder",
            path);
    folder->is_new = !folder_contains(folder->fd, MARKER_STORE);
    if (!folder->is_new || folder_contains(folder->fd, MARKER_NEW)) return true;
    if (!folder_is_empty(folder->fd))
        return refuse(why, "the data folder %s is not empty, and is not a Worldring store", path);
    int fd = openat(folder->fd, MARKER_NEW, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 && close(fd) == 0 && fsync(folder->fd) == 0) return true;
    return refuse_errno(why, "write to", path);
}

bool folder_open(struct folder *folder, const char *path, uint64_t free_bytes_min,
                 struct refusal why)
{
    *folder = (struct folder){.fd = -1};
    if (!find_or_make(folder, path, why)) return false;
    if (lock(folder, path, why) && check_writable(folder, path, free_bytes_min, why) &&
        claim(folder, path, why))
        return true;
    folder_close(folder);
    return false;
}

bool folder_establish(struct folder *folder, const char *path, struct refusal why)
{
    if (!folder->is_new || folder->is_partial) return true;
    if (renameat(folder->fd, MARKER_NEW, folder->fd, MARKER_STORE) != 0 || fsync(folder->fd) != 0)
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
