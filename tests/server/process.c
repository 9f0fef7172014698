#include "tests/server/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/check.h"
#include "core/base/memory.h"
#include "tests/server/await.h"

enum { ARGUMENTS_MAX = 64 };

/* As a container's default profile does. */
static void forbid_io_uring(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static void become_worldring(const struct process *process, const char *const *arguments,
                             struct surroundings surroundings, int input)
{
    const char *argv[ARGUMENTS_MAX] = {BINARY_DIR "/worldring"};
    for (size_t i = 0; arguments[i]; i++) {
        CHECK(i + 2 < ARGUMENTS_MAX);
        argv[i + 1] = arguments[i];
    }
    struct rlimit limit = {surroundings.descriptors, surroundings.descriptors};
    if (surroundings.descriptors) CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    if (surroundings.without_io_uring) forbid_io_uring();
    /* A loaded machine or a sanitizer would pass for an overload. */
    setenv("WORLDRING_LIMITS_OVERLOAD_PERCENT", "0", true);
    for (const char *const *added = surroundings.environment; added && *added; added++)
        putenv((char *)*added);
    dup2(input, STDIN_FILENO);
    dup2(process->out.file, STDOUT_FILENO);
    dup2(surroundings.errors ? surroundings.errors : process->err.file, STDERR_FILENO);
    execv(argv[0], (char *const *)argv);
}

static int pipe_holding(const char *text)
{
    int ends[2];
    CHECK(pipe2(ends, O_CLOEXEC) == 0);
    if (text) CHECK(write(ends[1], text, strlen(text)) == (ssize_t)strlen(text));
    close(ends[1]);
    return ends[0];
}

/* A file rather than a pipe, so that the writer never waits for the test to read. */
static struct stream stream_open(void)
{
    int file = memfd_create("output", MFD_CLOEXEC);
    CHECK(file >= 0 && fcntl(file, F_SETFL, O_APPEND) == 0);
    return (struct stream){.file = file, .text = memory_new(1, 1)};
}

static void stream_close(struct stream *stream)
{
    if (stream->text) close(stream->file);
    free(stream->text);
}

const char *stream_text(struct stream *stream)
{
    struct stat status;
    CHECK(fstat(stream->file, &status) == 0);
    size_t size = (size_t)status.st_size, added = size - stream->size;
    if (added == 0) return stream->text;
    char *text = realloc(stream->text, size + 1);
    CHECK(text);
    CHECK(pread(stream->file, text + stream->size, added, (off_t)stream->size) == (ssize_t)added);
    text[size] = '\0';
    stream->size = size;
    return stream->text = text;
}

void process_start(struct process *process, const char *const *arguments,
                   struct surroundings surroundings)
{
    assert_int_equal(process->pid, 0);
    process_free(process);
    process->out = stream_open();
    process->err = stream_open();
    int input = pipe_holding(surroundings.input);
    pid_t parent = getpid();
    process->pid = fork();
    CHECK(process->pid >= 0);
    if (process->pid == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            become_worldring(process, arguments, surroundings, input);
        _exit(PROCESS_SIGNALLED - 1);
    }
    close(input);
}

bool process_ended(const struct process *process)
{
    siginfo_t news = {0};
    CHECK(waitid(P_PID, (id_t)process->pid, &news, WEXITED | WNOHANG | WNOWAIT) == 0);
    return news.si_pid != 0;
}

int process_wait(struct process *process)
{
    AWAIT(process_ended(process));
    int status;
    CHECK(waitpid(process->pid, &status, 0) == process->pid);
    process->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : PROCESS_SIGNALLED + WTERMSIG(status);
}

void assert_exits(struct process *process, int status)
{
    int actual = process_wait(process);
    if (actual != status) fputs(stream_text(&process->err), stderr);
    assert_int_equal(actual, status);
}

void process_free(struct process *process)
{
    if (process->pid) {
        kill(process->pid, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
    stream_close(&process->out);
    stream_close(&process->err);
    *process = (struct process){0};
}
