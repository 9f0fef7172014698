#include "app/admin/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "storage/rocks/folder.h"
#include "storage/text_file.h"

enum { TOKEN_RANDOM_BYTES = 24, PRIVATE = S_IRUSR | S_IWUSR };

bool files_sync_parent(const char *path)
{
    char copy[PATH_MAX];
    TEXT_COPY(copy, path);
    int fd = folder_descriptor(dirname(copy));
    if (fd < 0) return false;
    bool synced = fsync(fd) == 0;
    close(fd);
    return synced;
}

/* It appears whole or not at all, and of two servers that make it at once, the first wins. */
static bool make_token(const char *folder, const char *path)
{
    char draft[PATH_MAX], line[2 * TOKEN_RANDOM_BYTES + 1];
    errno = ENAMETOOLONG;
    if (!text_file_path(draft, folder, ADMIN_FILES_PREFIX "token.XXXXXX")) return false;
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) return false;
    uint8_t random[TOKEN_RANDOM_BYTES];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(line, sizeof line, random, sizeof random);
    bool made = dprintf(fd, "%s\n", line) == sizeof line && fsync(fd) == 0 &&
                (link(draft, path) == 0 || errno == EEXIST);
    int cause = errno;
    close(fd);
    unlink(draft);
    errno = cause;
    return made && files_sync_parent(path);
}

bool files_token(const char *folder, bool may_make, char token[SECRET_BYTES_MAX + 1],
                 struct refusal why)
{
    char path[PATH_MAX];
    if (!text_file_path(path, folder, ADMIN_FILES_PREFIX "token"))
        return refuse(why, "the path of the data folder is too long");
    if (may_make && access(path, F_OK) != 0 && !make_token(folder, path))
        return refuse(why, "cannot make the admin token %s: %s", path, strerror(errno));

    struct buffer file = {0};
    int error = text_file_read(path, SECRET_BYTES_MAX + sizeof "\r\n", &file);
    buffer_append(&file, "", 1);
    char *text = (char *)file.bytes;
    text[strcspn(text, " \t\r\n")] = '\0';
    bool fits = strlen(text) >= ADMIN_TOKEN_BYTES_MIN && strlen(text) <= SECRET_BYTES_MAX;
    if (!error && fits) text_copy(token, SECRET_BYTES_MAX + 1, text);
    memory_wipe(file.bytes, file.size);
    buffer_free(&file);
    if (error) return refuse(why, "cannot read the admin token %s: %s", path, strerror(error));
    return fits || refuse(why, "%s must hold a line of %d to %d bytes: delete it for a new token",
                          path, ADMIN_TOKEN_BYTES_MIN, SECRET_BYTES_MAX);
}

static bool address_path(char path[PATH_MAX], const char *folder, const char *name)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/" ADMIN_FILES_PREFIX "%s%saddress", folder, name,
                    name[0] ? "." : "") < PATH_MAX;
}

int files_publish(const char *folder, const char *name, const char *address, struct refusal why)
{
    char path[PATH_MAX];
    int fd =
        address_path(path, folder, name) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE) : -1;
    if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 &&
        ftruncate(fd, 0) == 0 && dprintf(fd, "%s\n", address) > 0)
        return fd;
    refuse(why, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0) close(fd);
    return -1;
}

void files_withdraw(const char *folder, const char *name, int fd)
{
    char path[PATH_MAX];
    if (address_path(path, folder, name)) unlink(path);
    close(fd);
}

/* Leaves `address` alone unless the file's server is running. */
static bool read_address(const char *path, char address[ADDRESS_TEXT_BYTES])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    char line[ADDRESS_TEXT_BYTES] = "";
    struct flock lock = {.l_type = F_RDLCK};
    bool running = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK &&
                   read(fd, line, sizeof line - 1) > 0;
    close(fd);
    line[strcspn(line, "\n")] = '\0';
    if (running) text_copy(address, ADDRESS_TEXT_BYTES, line);
    return running;
}

static int is_address(const struct dirent *entry)
{
    return fnmatch(ADMIN_FILES_PREFIX "*address", entry->d_name, 0) == 0;
}

bool files_address(const char *folder, const char *name, char address[ADDRESS_TEXT_BYTES],
                   struct refusal why)
{
    char path[PATH_MAX];
    if (name[0] && address_path(path, folder, name) && read_address(path, address)) return true;
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_address, NULL), running = 0;
    if (count < 0 && errno != ENOENT)
        return refuse(why, "cannot read the data folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        bool nameless = strcmp(entries[i]->d_name, ADMIN_FILES_PREFIX "address") == 0;
        running += (nameless || !name[0]) && text_file_path(path, folder, entries[i]->d_name) &&
                   read_address(path, address);
        free(entries[i]);
    }
    free(entries);
    if (running > 1)
        return refuse(why, "%d servers share the data folder %s: choose one with --name", running,
                      folder);
    return running == 1 || refuse(why,
                                  "no server%s%s with an admin address is running on the data "
                                  "folder %s: start it, or give "
                                  "another's --config or --data, or --admin and --token-file",
                                  name[0] ? " called " : "", name, folder);
}

bool files_audit_path(const struct config *config, char path[PATH_MAX])
{
    if (!config->admin.audit_file[0])
        return text_file_path(path, config->data, ADMIN_FILES_PREFIX "audit.jsonl");
    text_copy(path, PATH_MAX, config->admin.audit_file);
    return true;
}
