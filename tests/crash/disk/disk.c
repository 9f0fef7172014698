#include "tests/crash/disk/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/check.h"
#include "core/base/memory.h"
#include "perf/bench/say.h"
#include "tests/crash/disk/files.h"

static bool join(char path[PATH_MAX], const char *home, const char *name)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s", home, name) < PATH_MAX;
}

static struct panel *map_panel(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0) return NULL;
    errno = posix_fallocate(fd, 0, sizeof(struct panel));
    void *shared =
        errno ? MAP_FAILED
              : mmap(NULL, sizeof(struct panel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return shared == MAP_FAILED ? NULL : shared;
}

static bool lay_out(struct panel *panel, const char *home)
{
    panel->free_bytes = FREE_BYTES_REAL;
    return realpath(home, panel->home) && join(panel->data, panel->home, "data") &&
           join(panel->names[0], panel->home, "synced-0") && mkdir(panel->names[0], S_IRWXU) == 0 &&
           join(panel->names[1], panel->home, "synced-1") && mkdir(panel->names[1], S_IRWXU) == 0;
}

bool disk_open(struct disk *disk, const char *home, const char *shim)
{
    char path[PATH_MAX];
    *disk = (struct disk){.environment = {disk->preload, disk->setting}};
    if (access(shim, R_OK) != 0) return FAIL("%s: %s", shim, strerror(errno));
    if (strpbrk(shim, " :")) return FAIL("%s: LD_PRELOAD allows no space or colon in a path", shim);
    if (join(path, home, "panel")) disk->panel = map_panel(path);
    if (!disk->panel || !lay_out(disk->panel, home))
        return FAIL("cannot write to %s: %s", home, strerror(errno));
    snprintf(disk->preload, sizeof disk->preload, "LD_PRELOAD=%s", shim);
    snprintf(disk->setting, sizeof disk->setting, PANEL_VARIABLE "=%s", path);
    return true;
}

void disk_close(struct disk *disk)
{
    if (disk->panel) munmap(disk->panel, sizeof *disk->panel);
    disk->panel = NULL;
}

void disk_arm(struct disk *disk, struct point point, int skips)
{
    disk->panel->skips = skips;
    disk->panel->armed = point_code(point);
}

bool disk_holds(const struct disk *disk)
{
    return disk->panel->springs > disk->panel->releases;
}

void disk_release(struct disk *disk, int error)
{
    CHECK(disk_holds(disk));
    disk->panel->error = error;
    disk->panel->releases++;
}

void disk_claim_free(struct disk *disk, uint64_t free_bytes)
{
    disk->panel->free_bytes = free_bytes;
}

void disk_fill(struct disk *disk)
{
    disk->panel->full = true;
}

uint64_t disk_passes(const struct disk *disk, struct point point)
{
    return disk->panel->passes[point.site][point.step];
}

static uint64_t synced_bytes(struct panel *panel, const struct file *file)
{
    const struct synced_file *synced = panel_file(panel, file->status.st_ino);
    uint64_t bytes = synced ? synced->bytes : 0;
    return MIN(bytes, (uint64_t)file->status.st_size);
}

struct listed_file {
    uint64_t inode, bytes;
};

/* Builds the panel's list of files anew, which sheds those that have gone. */
struct listing {
    struct panel *panel;
    struct random *tearing;
    ARRAY(struct listed_file) files;
};

static void list_file(struct listing *listing, const struct file *file, uint64_t bytes)
{
    *ARRAY_PUSH(&listing->files) = (struct listed_file){file->status.st_ino, bytes};
}

static bool publish(struct listing *listing, bool whole)
{
    struct panel *panel = listing->panel;
    for (uint32_t i = 0; whole && i < listing->files.count; i++) {
        CHECK(i < PANEL_FILES_MAX);
        panel->files[i].inode = listing->files.items[i].inode;
        panel->files[i].bytes = listing->files.items[i].bytes;
    }
    if (whole) panel->file_count = listing->files.count;
    free(listing->files.items);
    return whole || FAIL("cannot go through the files in %s: %s", panel->home, strerror(errno));
}

static bool keep_file(void *context, const struct file *file)
{
    struct listing *listing = context;
    list_file(listing, file, synced_bytes(listing->panel, file));
    return true;
}

bool disk_mend(struct disk *disk)
{
    struct panel *panel = disk->panel;
    panel->armed = panel->springs = panel->releases = 0;
    panel->full = false;
    panel->free_bytes = FREE_BYTES_REAL;
    struct listing listing = {.panel = panel};
    return publish(&listing,
                   files_visit(panel->data, keep_file, &listing) &&
                       files_visit(panel->names[panel->synced_names], keep_file, &listing));
}

static bool cut_file(void *context, const struct file *file)
{
    struct listing *listing = context;
    uint64_t bytes = synced_bytes(listing->panel, file);
    uint64_t unsynced = (uint64_t)file->status.st_size - bytes;
    if (listing->tearing) bytes += random_next(listing->tearing) % (unsynced + 1);
    list_file(listing, file, bytes);
    int fd = openat(file->folder, file->name, O_WRONLY | O_CLOEXEC);
    bool cut = fd >= 0 && ftruncate(fd, (off_t)bytes) == 0;
    if (fd >= 0) close(fd);
    return cut;
}

static bool settle_names(struct panel *panel, bool changes_stay)
{
    const char *synced = panel->names[panel->synced_names];
    if (changes_stay) panel->rooted = true;
    if (!panel->rooted && !files_remove(synced)) return false;
    return changes_stay ? files_mirror(panel->data, synced) : files_mirror(synced, panel->data);
}

bool disk_cut_power(struct disk *disk, struct random *tearing)
{
    struct listing listing = {.panel = disk->panel, .tearing = tearing};
    return publish(&listing, settle_names(disk->panel, tearing && random_below(tearing, 2)) &&
                                 files_visit(disk->panel->data, cut_file, &listing));
}
