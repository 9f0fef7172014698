/* worldring new: writes a copy of the sample world. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "app/commands.h"
#include "app/embedded.h"
#include "storage/text_file.h"

static const char usage[] =
    "Usage: worldring new DIR\n"
    "\n"
    "Writes a copy of the sample world into DIR, as the start of your own.\n"
    "DIR is created if need be, and must be empty. docs/worlds.md has the format.\n";

static bool fail(const char *path, int error)
{
    fprintf(stderr, "worldring: %s: %s\n", path, strerror(error));
    return false;
}

static bool check_unused(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing) return errno == ENOENT || fail(folder, errno);
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(listing);
    if (!empty) fprintf(stderr, "worldring: %s: not empty; name a new or empty folder\n", folder);
    return empty;
}

static bool make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST) return fail(path, errno);
        *slash = '/';
    }
    return true;
}

static bool write_file(const char *folder, const struct embedded_file *sample)
{
    char path[PATH_MAX];
    if (!text_file_path(path, folder, sample->name)) return fail(folder, ENAMETOOLONG);
    if (!make_parents(path)) return false;
    FILE *file = fopen(path, "wxe");
    if (!file) return fail(path, errno);
    bool written = fwrite(sample->bytes, 1, sample->size, file) == sample->size;
    return (fclose(file) == 0 && written) || fail(path, errno);
}

int command_new(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return 0;
        }
    }
    if (argc != 2 || argv[1][0] == '-' || argv[1][0] == '\0') {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }

    const char *folder = argv[1];
    if (!check_unused(folder)) return EXIT_BAD_INPUT;
    for (const struct embedded_file *sample = sample_files; sample->name; sample++)
        if (!write_file(folder, sample)) return EXIT_BAD_INPUT;

    const char *quote = strchr(folder, ' ') ? "'" : "";
    printf("Wrote a new world to %s. Edit its world.json, and then:\n\n", folder);
    printf("  worldring check %s%s%s\n", quote, folder, quote);
    printf("  worldring serve --world %s%s%s\n", quote, folder, quote);
    puts("  worldring client    # in another terminal");
    return 0;
}
