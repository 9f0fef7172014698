#include "tests/services/service.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/base/check.h"

enum {
    /* Below the ports of outgoing connections, one of which could take it during a restart. */
    PORT_MIN = 20000,
    PORT_SPREAD = 12000,
    ARGUMENTS_MAX = 64,
    LOOK_US = 10 * 1000,
    LOOKS_MAX = 12000,
    TEXT_BYTES = 1 << 16,
    US_PER_S = 1000 * 1000,
};

const char *service_find(char path[PATH_MAX], const char *built)
{
    const char *name = strrchr(built, '/');
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - strlen(name) - 1);
    char *slash = size > 0 ? memrchr(path, '/', (size_t)size) : NULL;
    if (slash) memcpy(slash, name, strlen(name) + 1);
    return slash && access(path, X_OK) == 0 ? path : built;
}

bool service_is_installed(void)
{
    char script[PATH_MAX];
    const char *words[] = {"bash", "-c",
                           "source \"${0%/*}/common.sh\"; [[ -z $(missing_packages services) ]]",
                           service_find(script, SERVICE_SCRIPT), NULL};
    pid_t pid;
    int status = 0;
    return posix_spawnp(&pid, words[0], NULL, NULL, (char *const *)words, environ) == 0 &&
           TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0;
}

/* Calls bind() or connect() on a socket that it then closes. */
static bool try_port(uint16_t port, __typeof__(bind) *call)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(fd >= 0);
    bool done = call(fd, (struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return done;
}

uint16_t service_free_port(void)
{
    for (;;) {
        uint32_t random;
        CHECK(getrandom(&random, sizeof random, 0) == sizeof random);
        uint16_t port = (uint16_t)(PORT_MIN + random % PORT_SPREAD);
        if (try_port(port, bind)) return port;
    }
}

static const char *parent_folder(void)
{
    const char *given = getenv("TMPDIR");
    char path[PATH_MAX];
    if (!given || !realpath(given, path) || strlen(given) > SERVICE_TEXT_BYTES / 2) return "/tmp";
    for (char *end = path + strlen(path); geteuid() == 0 && end > path; end = strrchr(path, '/')) {
        struct stat status;
        *end = '\0';
        if (stat(path, &status) != 0 || !(status.st_mode & S_IXOTH)) return "/tmp";
    }
    return given;
}

void service_init(struct service *service, enum service_kind kind)
{
    *service = (struct service){.kind = kind};
    snprintf(service->folder, sizeof service->folder, "%s/worldring-service-XXXXXX",
             parent_folder());
    CHECK(mkdtemp(service->folder));
    service->port = service_free_port();
}

/* Empty if there is no such file. */
static char *read_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file) fclose(file);
    return text;
}

static bool answers(const struct service *service)
{
    if (service->kind == SERVICE_NATS) return try_port(service->port, connect);
    char text[PATH_MAX];
    read_text(service->folder, "data/postmaster.pid", text, sizeof text);
    return strtol(text, NULL, 10) == service->pid && strstr(text, "\nready");
}

/* PostgreSQL's own processes would outlive a SIGKILL of their parent. */
static int fatal_signal(const struct service *service)
{
    return service->kind == SERVICE_POSTGRES ? SIGQUIT : SIGKILL;
}

static void spawn(struct service *service, const char *const *options)
{
    char port[sizeof "65535"], script[PATH_MAX];
    snprintf(port, sizeof port, "%u", service->port);
    const char *words[ARGUMENTS_MAX] = {service_find(script, SERVICE_SCRIPT),
                                        service->kind == SERVICE_POSTGRES ? "postgres" : "nats",
                                        service->folder, port};
    for (size_t count = 4; options && *options; count++) {
        CHECK(count < ARGUMENTS_MAX - 1);
        words[count] = *options++;
    }
    service->pid = fork();
    CHECK(service->pid >= 0);
    if (service->pid > 0) return;

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, fatal_signal(service));
    closefrom(STDERR_FILENO + 1);
    execv(words[0], (char *const *)words);
    _exit(EXIT_FAILURE);
}

void service_start(struct service *service, const char *const *options)
{
    CHECK(service->pid == 0);
    spawn(service, options);
    for (unsigned looks = 0; !answers(service); looks++) {
        bool starting = looks < LOOKS_MAX && waitpid(service->pid, NULL, WNOHANG) == 0;
        char log[TEXT_BYTES];
        if (!starting) fputs(read_text(service->folder, "log", log, sizeof log), stderr);
        CHECK(starting);
        usleep(LOOK_US);
    }
    read_text(service->folder, "password", service->password, sizeof service->password);
    if (service->kind == SERVICE_NATS)
        snprintf(service->url, sizeof service->url, "nats://127.0.0.1:%u", service->port);
    else
        snprintf(service->url, sizeof service->url,
                 "postgresql://worldring:%.64s@127.0.0.1:%u/postgres", service->password,
                 service->port);
}

static char *read_proc(const struct service *service, const char *name, char text[TEXT_BYTES])
{
    char folder[PATH_MAX / 2];
    snprintf(folder, sizeof folder, "/proc/%d/task/%d", service->pid, service->pid);
    return read_text(folder, name, text, TEXT_BYTES);
}

/* 0 if it is gone. */
static uint64_t process_cpu_us(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * US_PER_S + (uint64_t)used.tv_nsec / 1000;
}

static uint64_t reaped_cpu_us(const struct service *service)
{
    enum { NAME_FIELD = 2, CUTIME_FIELD = 16 }; /* As proc(5) numbers them. */
    char text[TEXT_BYTES], *at = strrchr(read_proc(service, "stat", text), ')');
    for (int field = NAME_FIELD; at && field < CUTIME_FIELD; field++) at = strchr(at + 1, ' ');
    if (!at) return 0;
    uint64_t user_ticks = strtoull(at, &at, 10), system_ticks = strtoull(at, NULL, 10);
    return (user_ticks + system_ticks) * US_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
}

uint64_t service_cpu_us(const struct service *service)
{
    uint64_t used_us = process_cpu_us(service->pid) + reaped_cpu_us(service);
    char children[TEXT_BYTES], *at = read_proc(service, "children", children);
    for (long child; (child = strtol(at, &at, 10)) > 0;) used_us += process_cpu_us((pid_t)child);
    return used_us;
}

/* Of a stopped parent, which can neither start nor reap one meanwhile. */
static void signal_children(const struct service *service, int signal)
{
    char children[TEXT_BYTES], *at = read_proc(service, "children", children);
    for (long child; (child = strtol(at, &at, 10)) > 0;) kill((pid_t)child, signal);
}

void service_pause(struct service *service)
{
    CHECK(service->pid > 0 && kill(service->pid, SIGSTOP) == 0);
    CHECK(TEMP_FAILURE_RETRY(waitpid(service->pid, NULL, WUNTRACED)) == service->pid);
    signal_children(service, SIGSTOP);
}

void service_resume(struct service *service)
{
    CHECK(service->pid > 0);
    signal_children(service, SIGCONT);
    kill(service->pid, SIGCONT);
}

static void end(struct service *service, int signal)
{
    if (service->pid == 0) return;
    kill(service->pid, signal);
    service_resume(service);
    CHECK(TEMP_FAILURE_RETRY(waitpid(service->pid, NULL, 0)) == service->pid);
    service->pid = 0;
}

void service_stop(struct service *service)
{
    end(service, SIGINT);
}

void service_kill(struct service *service)
{
    end(service, fatal_signal(service));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void service_free(struct service *service)
{
    service_kill(service);
    nftw(service->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
