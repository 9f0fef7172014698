#include "perf/bench/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <worldring/client.h>

#include "perf/bench/say.h"
#include "perf/bench/units.h"

enum { READ_BYTES = 16 << 10, LINE_BYTES_MAX = 8 << 20, REAP_EVERY_US = 5 * MS };

bool child_find_program(char path[PATH_MAX], const char *name)
{
    size_t name_size = strlen(name) + 1;
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - name_size);
    char *slash = size > 0 ? memrchr(path, '/', (size_t)size) : NULL;
    if (!slash) return FAIL("cannot find this program's folder in /proc");
    memcpy(slash, name, name_size);
    return true;
}

const char **child_environment(const char *const *added)
{
    static const char prefix[] = "WORLDRING_";
    ARRAY(const char *) kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, prefix, strlen(prefix)) != 0) *ARRAY_PUSH(&kept) = *variable;
    for (; *added; added++) *ARRAY_PUSH(&kept) = *added;
    *ARRAY_PUSH(&kept) = NULL;
    return kept.items;
}

/* In a group of its own, so that a Ctrl-C reaches only the parent, which then stops it in order. */
static _Noreturn void become(const char *const *arguments, const char *const *environment,
                             const cpu_set_t *cpus, int output, int errors, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
        (!cpus || sched_setaffinity(0, sizeof *cpus, cpus) == 0) &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
        execve(arguments[0], (char *const *)arguments, (char *const *)environment);
    say("cannot run %s: %s", arguments[0], strerror(errno));
    _exit(EXIT_FAILURE);
}

bool child_start(struct child *child, const char *const *arguments, const char *const *environment,
                 const cpu_set_t *cpus, int errors)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return FAIL("cannot make a pipe: %s", strerror(errno));
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) become(arguments, environment, cpus, ends[1], errors, parent);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return FAIL("cannot start a process: %s", strerror(errno));
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *child = (struct child){.pid = pid, .output = ends[0]};
    return true;
}

static bool read_more(struct child *child)
{
    struct buffer *unread = &child->unread;
    ssize_t size = read(child->output, buffer_reserve(unread, READ_BYTES), READ_BYTES);
    if (size > 0) unread->size += (uint32_t)size;
    child->ended = size == 0 || unread->size > LINE_BYTES_MAX;
    return size > 0 && !child->ended;
}

const char *child_line(struct child *child)
{
    struct buffer *unread = &child->unread;
    buffer_consume(unread, child->lent_bytes);
    child->lent_bytes = 0;
    do {
        uint8_t *end = unread->size ? memchr(unread->bytes, '\n', unread->size) : NULL;
        if (!end) continue;
        *end = '\0';
        child->lent_bytes = (uint32_t)(end + 1 - unread->bytes);
        return (const char *)unread->bytes;
    } while (read_more(child));
    return NULL;
}

/* Goes on reading, so that it is not stuck in a write. */
static bool reap_by(struct child *child, uint64_t deadline_us, int *status)
{
    while (waitpid(child->pid, status, WNOHANG) == 0) {
        if (wr_now_us() > deadline_us) return false;
        if (!child_line(child)) usleep(REAP_EVERY_US);
    }
    return true;
}

bool child_wait(struct child *child, uint64_t patience_us, int *status)
{
    bool in_time = reap_by(child, wr_now_us() + patience_us, status);
    if (!in_time) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    close(child->output);
    buffer_free(&child->unread);
    *child = (struct child){0};
    return in_time;
}

bool child_stop(struct child *child, const char *name, uint64_t patience_us)
{
    if (!child->pid) return true;
    int status = 0;
    kill(child->pid, SIGTERM);
    if (!child_wait(child, patience_us, &status))
        return FAIL("%s did not stop within %u s", name, (unsigned)(patience_us / SECOND));
    if (WIFSIGNALED(status)) return FAIL("%s died: %s", name, strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || FAIL("%s exited with %d", name, WEXITSTATUS(status));
}

uint64_t child_rss_bytes(const struct child *child)
{
    char path[sizeof "/proc/2147483647/statm"], line[128];
    snprintf(path, sizeof path, "/proc/%u/statm", (unsigned)child->pid);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    const char *second = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    uint64_t pages = second ? strtoull(second, NULL, 10) : 0;
    return pages * (uint64_t)getpagesize();
}

uint32_t child_descriptors(const struct child *child)
{
    char path[sizeof "/proc/2147483647/fd"], target[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%u/fd", (unsigned)child->pid);
    DIR *folder = opendir(path);
    if (!folder) return 0;
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        ssize_t size = readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1);
        if (size < 0) continue;
        target[size] = '\0';
        count += fnmatch("*.sst", target, 0) != 0 && fnmatch("pipe:*", target, 0) != 0;
    }
    closedir(folder);
    return count;
}
