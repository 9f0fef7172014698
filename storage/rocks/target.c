#include "storage/rocks/target.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/rocks/log_check.h"
#include "storage/rocks/state.h"

/* Synced in parts, or a server on the same disk would have its next sync wait for a whole file. */
enum { COPY_PART_BYTES = 4 << 20, PRIVATE = S_IRUSR | S_IWUSR };

static bool refuse_write(const struct target *target, struct refusal why)
{
    return refuse(why, "cannot write to %s: %s", target->path, strerror(errno));
}

static bool sync_parent(int fd)
{
    int parent = openat(fd, "..", O_RDONLY | O_CLOEXEC);
    bool synced = parent >= 0 && fsync(parent) == 0;
    if (parent >= 0) close(parent);
    return synced;
}

static bool claim(struct target *target, struct refusal why)
{
    int fd = target->folder.fd;
    if (!folder_check_markers(fd, target->path, why)) return false;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 || !folder_is_empty(fd))
        return refuse(why, "%s is not empty, and nothing is ever overwritten: name a new folder",
                      target->path);
    if (folder_contains(fd, "../" MARKER_STORE) || folder_contains(fd, "../" MARKER_BACKUP))
        return refuse(why, "%s is inside a store or a backup: name a folder elsewhere",
                      target->path);
    int marker = openat(fd, MARKER_PARTIAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
    if (marker < 0) return refuse_write(target, why);
    close(marker);
    if (fsync(fd) == 0 && (!target->was_missing || sync_parent(fd))) return true;
    refuse_write(target, why);
    unlinkat(fd, MARKER_PARTIAL, 0);
    return false;
}

bool target_begin(struct target *target, const char *path, struct refusal why)
{
    *target = (struct target){.path = path, .was_missing = mkdir(path, S_IRWXU) == 0};
    if (!target->was_missing && errno != EEXIST)
        return refuse(why, "cannot create the folder %s: %s", path, strerror(errno));
    target->folder = (struct folder){folder_descriptor(path), .is_new = true, .is_partial = true};
    if (target->folder.fd < 0) return refuse_write(target, why);
    if (claim(target, why)) return true;
    folder_close(&target->folder);
    if (target->was_missing) rmdir(path);
    return false;
}

struct copying {
    const struct copy_plan *plan;
    struct target *target;
    int from, into;
    uint64_t total_bytes;
    struct refusal why;
};

static bool is_wanted(const char *name, struct log_cut cut)
{
    if (log_number(name) > 0) return cut.number == 0 || log_number(name) <= cut.number;
    return strcmp(name, "CURRENT") == 0 || strncmp(name, "MANIFEST-", strlen("MANIFEST-")) == 0 ||
           strcmp(name + strspn(name, "0123456789"), ".sst") == 0;
}

static bool measure_file(void *context, const char *name)
{
    struct copying *copying = context;
    struct stat status;
    if (is_wanted(name, copying->plan->cut) && fstatat(copying->from, name, &status, 0) == 0)
        copying->total_bytes += (uint64_t)status.st_size;
    return true;
}

static bool check_room(struct copying *copying)
{
    struct stat from, into;
    folder_each(copying->from, measure_file, copying);
    bool same_disk = fstat(copying->from, &from) == 0 && fstat(copying->into, &into) == 0 &&
                     from.st_dev == into.st_dev;
    uint64_t needed = copying->total_bytes + (same_disk ? copying->plan->reserve_bytes : 0);
    uint64_t free_bytes = folder_free_bytes(&copying->target->folder);
    if (free_bytes >= needed) return true;
    return refuse(copying->why, "%s has %" PRIu64 " MiB free, and needs %" PRIu64 "%s",
                  copying->target->path, free_bytes >> 20, (needed >> 20) + 1,
                  same_disk ? " with storage.reserve_mib" : "");
}

static bool copy_bytes(int from, int into, uint64_t size_max)
{
    for (ssize_t sent = 1; size_max > 0 && sent > 0; size_max -= (uint64_t)sent)
        if ((sent = sendfile(into, from, NULL, MIN(size_max, COPY_PART_BYTES))) < 0 ||
            fdatasync(into) != 0)
            return false;
    return true;
}

static bool copy_file(void *context, const char *name)
{
    struct copying *copying = context;
    struct log_cut cut = copying->plan->cut;
    if (!is_wanted(name, cut)) return true;
    uint64_t size_max = cut.number > 0 && log_number(name) == cut.number ? cut.size : UINT64_MAX;
    int from = openat(copying->from, name, O_RDONLY | O_CLOEXEC), into = -1;
    if (from >= 0)
        into = openat(copying->into, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
    bool copied = (into >= 0 && copy_bytes(from, into, size_max)) ||
                  refuse(copying->why, "cannot copy %s/%s to %s: %s", copying->plan->from, name,
                         copying->target->path, strerror(errno));
    if (from >= 0) close(from);
    if (into >= 0) close(into);
    return copied;
}

bool target_copy(struct target *target, const struct copy_plan *plan, struct refusal why)
{
    mkdirat(target->folder.fd, plan->into, S_IRWXU);
    struct copying copying = {
        .plan = plan,
        .target = target,
        .from = folder_descriptor(plan->from),
        .into = openat(target->folder.fd, plan->into, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
        .why = why,
    };
    refuse(why, "cannot copy %s to %s", plan->from, target->path);
    bool copied = copying.from >= 0 && copying.into >= 0 && check_room(&copying) &&
                  folder_each(copying.from, copy_file, &copying);
    if (copying.from >= 0) close(copying.from);
    if (copying.into >= 0) close(copying.into);
    return copied;
}

struct store *target_store(struct target *target, struct rocks_options options, struct refusal why)
{
    options.folder = target->path;
    options.shards = 1;
    struct folder shared = target->folder;
    shared.fd = fcntl(shared.fd, F_DUPFD_CLOEXEC, 0);
    if (shared.fd >= 0) return rocks_open_in(&options, shared, why);
    refuse_write(target, why);
    return NULL;
}

static bool mark_whole(int folder, const char *marker, const char *text)
{
    int fd = openat(folder, MARKER_PARTIAL, O_WRONLY | O_CLOEXEC);
    if (fd < 0) return false;
    bool written = write(fd, text, strlen(text)) == (ssize_t)strlen(text) && fsync(fd) == 0;
    close(fd);
    return written && fsync(folder) == 0 && renameat(folder, MARKER_PARTIAL, folder, marker) == 0 &&
           fsync(folder) == 0;
}

static bool remove_unless_marker(void *folder, const char *name)
{
    if (strcmp(name, MARKER_PARTIAL) != 0) unlinkat(*(int *)folder, name, 0);
    return true;
}

bool target_end(struct target *target, bool whole, const char *marker, const char *text,
                struct refusal why)
{
    int fd = target->folder.fd;
    folder_remove(fd, TARGET_SCRATCH);
    whole = whole && (mark_whole(fd, marker, text) || refuse_write(target, why));
    if (!whole) {
        unlinkat(fd, marker, 0);
        folder_each(fd, remove_unless_marker, &fd);
        unlinkat(fd, MARKER_PARTIAL, 0);
        if (target->was_missing) rmdir(target->path);
    }
    folder_close(&target->folder);
    return whole;
}
