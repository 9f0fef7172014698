/* Preloaded into a server, it stands between the store and the disk.
 *
 * It records only what a sync has made durable: a file's length, or the folder's names. So a write,
 * a rename or a sync by some call that it does not know is undone by a power cut, and a gap here
 * makes a test fail rather than pass. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "tests/crash/disk/files.h"
#include "tests/crash/disk/panel.h"

#define EXPORTED __attribute__((visibility("default")))

enum { HOLD_POLL_US = 500, THREAD_NAME_BYTES = 16, EXIT_SHIM_FAILED = 99 };

static struct panel *panel; /* NULL until this library has started. */
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;

/* The function that this library's own hides. A sanitizer may write before any constructor runs. */
#define REAL(name) ((__typeof__(name) *)next_symbol(&real_##name, #name))
static _Atomic(void *) real_write, real_fallocate, real_fsync, real_fdatasync, real_fstatvfs;

static void *next_symbol(_Atomic(void *) *known, const char *name)
{
    if (!*known) *known = dlsym(RTLD_NEXT, name);
    return *known;
}

static _Noreturn void give_up(const char *doing)
{
    fprintf(stderr, "the crash tests' shim cannot %s: %s\n", doing, strerror(errno));
    _exit(EXIT_SHIM_FAILED);
}

__attribute__((constructor)) static void attach(void)
{
    const char *path = getenv(PANEL_VARIABLE);
    if (!path) return;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    void *shared = mmap(NULL, sizeof *panel, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED) give_up("map its panel");
    close(fd);
    panel = shared;
}

/* What a descriptor is open on. */
struct target {
    char path[PATH_MAX];
    struct stat status;
    enum site site;
};

static enum site table_site(void)
{
    char thread[THREAD_NAME_BYTES] = "";
    prctl(PR_GET_NAME, thread);
    if (strncmp(thread, "rocksdb:", strlen("rocksdb:")) != 0) return SITE_RECOVERY;
    return strstr(thread, "high") ? SITE_FLUSH : SITE_COMPACTION;
}

static enum site site_of(const char *name)
{
    const char *extension = strrchr(name, '.');
    if (extension && strcmp(extension, ".log") == 0) return SITE_LOG;
    if (extension && strcmp(extension, ".sst") == 0) return table_site();
    return strncmp(name, "MANIFEST", strlen("MANIFEST")) == 0 ? SITE_MANIFEST : SITE_OTHER;
}

/* False unless it is the data folder, or a file in it. */
static bool identify(int fd, struct target *target)
{
    char link[sizeof "/proc/self/fd/-2147483648"];
    target->path[0] = '\0';
    if (!panel || fstat(fd, &target->status) != 0) return false;
    if (!S_ISREG(target->status.st_mode) && !S_ISDIR(target->status.st_mode)) return false;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t size = readlink(link, target->path, sizeof target->path - 1);
    if (size < 0) give_up("name a descriptor");
    target->path[size] = '\0';

    size_t prefix = strlen(panel->data);
    if (strncmp(target->path, panel->data, prefix) != 0) return false;
    const char *rest = target->path + prefix;
    target->site = *rest ? site_of(rest + 1) : SITE_FOLDER;
    return !*rest || (*rest == '/' && S_ISREG(target->status.st_mode));
}

/* False, with errno set, if the call is to fail here. */
static bool pass(enum site site, enum step step)
{
    panel->passes[site][step]++;
    if (panel->armed != point_code((struct point){site, step}) || panel->skips-- != 0) return true;
    panel->armed = 0;
    for (unsigned turn = ++panel->springs; panel->releases < turn;) usleep(HOLD_POLL_US);
    errno = panel->error;
    return errno == 0;
}

static bool has_room(void)
{
    if (!panel->full) return true;
    errno = ENOSPC;
    return false;
}

static void note_synced(const struct stat *status)
{
    pthread_mutex_lock(&files_lock);
    struct synced_file *file = panel_file(panel, status->st_ino);
    errno = ENFILE;
    if (!file && panel->file_count == PANEL_FILES_MAX) give_up("follow another file");
    struct synced_file *slot = file ? file : &panel->files[panel->file_count];
    slot->bytes = (uint64_t)status->st_size;
    slot->inode = status->st_ino;
    if (!file) panel->file_count++;
    pthread_mutex_unlock(&files_lock);
}

/* A file that is shorter than what was synced has been cut, or is another with the same inode. */
static void note_length(const struct stat *status)
{
    struct synced_file *file = panel_file(panel, status->st_ino);
    if (file && file->bytes > (uint64_t)status->st_size) file->bytes = (uint64_t)status->st_size;
}

static int sync_folder(int fd, int (*real_sync)(int))
{
    pthread_mutex_lock(&names_lock);
    unsigned spare = !panel->synced_names;
    if (!files_mirror(panel->data, panel->names[spare])) give_up("link to the store's files");
    int result = real_sync(fd);
    if (result == 0) panel->synced_names = spare;
    pthread_mutex_unlock(&names_lock);
    return result;
}

static int sync_by(int fd, int (*real_sync)(int))
{
    struct target target;
    if (!identify(fd, &target)) {
        bool roots = panel && strcmp(target.path, panel->home) == 0 && !access(panel->data, F_OK);
        int result = real_sync(fd);
        if (roots && result == 0) panel->rooted = true;
        return result;
    }
    if (!pass(target.site, STEP_BEFORE_SYNC)) return -1;
    if (target.site == SITE_FOLDER) {
        if (sync_folder(fd, real_sync) != 0) return -1;
    } else {
        if (real_sync(fd) != 0) return -1;
        note_synced(&target.status);
    }
    return pass(target.site, STEP_AFTER_SYNC) ? 0 : -1;
}

/* The C library's headers give these parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int fsync(int fd)
{
    return sync_by(fd, REAL(fsync));
}

EXPORTED int fdatasync(int fd)
{
    return sync_by(fd, REAL(fdatasync));
}

EXPORTED ssize_t write(int fd, const void *bytes, size_t size)
{
    struct target target;
    if (!identify(fd, &target)) return REAL(write)(fd, bytes, size);
    note_length(&target.status);
    if (!pass(target.site, STEP_BEFORE_WRITE) || !has_room()) return -1;
    if (size < 2 || panel->armed != point_code((struct point){target.site, STEP_MID_WRITE}))
        return REAL(write)(fd, bytes, size);
    ssize_t written = REAL(write)(fd, bytes, size / 2);
    return written < 0 || pass(target.site, STEP_MID_WRITE) ? written : -1;
}

EXPORTED int fallocate(int fd, int mode, off_t offset, off_t size)
{
    struct target target;
    return !identify(fd, &target) || has_room() ? REAL(fallocate)(fd, mode, offset, size) : -1;
}

EXPORTED int fstatvfs(int fd, struct statvfs *disk)
{
    struct target target;
    if (REAL(fstatvfs)(fd, disk) != 0) return -1;
    uint64_t free_bytes = identify(fd, &target) ? panel->free_bytes : FREE_BYTES_REAL;
    if (free_bytes != FREE_BYTES_REAL) disk->f_bavail = disk->f_bfree = free_bytes / disk->f_frsize;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
