#include "tests/crash/disk/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool files_visit(const char *folder, bool (*visit)(void *context, const struct file *file),
                 void *context)
{
    DIR *listing = opendir(folder);
    if (!listing) return false;
    bool fine = true;
    for (const struct dirent *entry; fine && (entry = readdir(listing));) {
        struct file file = {.folder = dirfd(listing), .name = entry->d_name};
        fine = (fstatat(file.folder, file.name, &file.status, AT_SYMLINK_NOFOLLOW) == 0 &&
                (!S_ISREG(file.status.st_mode) || visit(context, &file))) ||
               errno == ENOENT;
    }
    closedir(listing);
    return fine;
}

static bool remove_file(void *context, const struct file *file)
{
    (void)context;
    return unlinkat(file->folder, file->name, 0) == 0;
}

bool files_remove(const char *folder)
{
    return files_visit(folder, remove_file, NULL);
}

/* A listing may give a name twice if it is replaced meanwhile. */
static bool link_file(void *target, const struct file *file)
{
    return linkat(file->folder, file->name, *(int *)target, file->name, 0) == 0 || errno == EEXIST;
}

bool files_mirror(const char *from, const char *to)
{
    int target = open(to, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (target < 0) return false;
    bool mirrored = files_remove(to) && files_visit(from, link_file, &target);
    close(target);
    return mirrored;
}
