#include "tests/crash/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/check.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "tests/crash/bots/world.h"

#define REAP_US_MAX (60 * SECOND)

enum { FLAG_BYTES = 64 };

/* Their number shares no factor with that of the faults, so that each comes to meet each. */
static const struct layout {
    struct cut cut;
    uint32_t extra_cores;
} layouts[] = {
    {{2, 2}, 0}, {{2, 1}, 0}, {{2, 2}, 1}, {{1, 2}, 0}, {{2, 2}, 0}, {{1, 1}, 1}, {{2, 2}, 0},
};

bool subject_open(struct subject *subject, const char *folder, uint32_t cores)
{
    char shim[PATH_MAX], log[PATH_MAX + sizeof "/server.log"];
    snprintf(subject->world, sizeof subject->world, "%s/world", folder);
    snprintf(log, sizeof log, "%s/server.log", folder);
    subject->cores = cores;
    subject->log = open(log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (subject->log < 0) return FAIL("cannot write %s: %s", log, strerror(errno));
    return child_find_program(subject->program, "/worldring") &&
           child_find_program(shim, DISK_SHIM) && disk_open(&subject->disk, folder, shim) &&
           world_write(subject->world, false);
}

void subject_close(struct subject *subject)
{
    if (subject->child.pid) {
        subject_signal(subject, SIGKILL);
        subject_reap(subject);
    }
    disk_close(&subject->disk);
    if (subject->log >= 0) close(subject->log);
}

bool subject_start(struct subject *subject)
{
    const struct layout *layout = &layouts[subject->starts++ % COUNT_OF(layouts)];
    if (!world_recut(subject->world, layout->cut)) return false;

    char cores[FLAG_BYTES], reserve[FLAG_BYTES];
    snprintf(cores, sizeof cores, "--cores=%u", subject->cores + layout->extra_cores);
    snprintf(reserve, sizeof reserve, "--set=storage.reserve_mib=%d", SUBJECT_RESERVE_MIB);
    const char *arguments[] = {
        subject->program,
        "serve",
        "--listen=127.0.0.1:0",
        "--world",
        subject->world,
        "--data",
        subject->disk.panel->data,
        cores,
        reserve,
        "--set=server.shutdown_seconds=100",
        "--set=accounts.guests=on",
        "--set=limits.messages_per_second=1000000",
        "--set=limits.overload_percent=0",
        NULL,
    };
    subject->address[0] = '\0';
    subject->log_start = lseek(subject->log, 0, SEEK_END);
    const char **environment = child_environment(subject->disk.environment);
    bool started = child_start(&subject->child, arguments, environment, NULL, subject->log);
    free(environment);
    return started;
}

static void take_statistics(struct subject *subject, const char *line)
{
    json_t *event = json_loads(line, 0, NULL);
    const char *health;
    struct passages *passages = &subject->passages;
    if (json_unpack(event, "{ss s{sI sI sI sI}}", "health", &health, "total", "handovers_in",
                    &passages->handovers, "crossings", &passages->crossings,
                    "crossings_for_actions", &passages->crossings_for_actions, "border_bookings",
                    &passages->border_bookings) == 0)
        snprintf(subject->health, sizeof subject->health, "%s", health);
    json_decref(event);
}

bool subject_poll(struct subject *subject)
{
    static const char listening[] = "listening on ";
    if (!subject->child.pid) return false;
    for (const char *line; (line = child_line(&subject->child));) {
        if (strncmp(line, listening, strlen(listening)) == 0)
            snprintf(subject->address, sizeof subject->address, "%s", line + strlen(listening));
        else
            take_statistics(subject, line);
    }
    return !subject->child.ended;
}

void subject_signal(const struct subject *subject, int signal)
{
    CHECK(subject->child.pid > 0);
    kill(subject->child.pid, signal);
}

void subject_ask(struct subject *subject)
{
    subject->health[0] = '\0';
    subject_signal(subject, SIGUSR1);
}

int subject_reap(struct subject *subject)
{
    int status;
    if (!child_wait(&subject->child, REAP_US_MAX, &status)) return -SIGKILL;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

const char *subject_log(const struct subject *subject, char text[SUBJECT_LOG_BYTES])
{
    off_t start = lseek(subject->log, 0, SEEK_END) - (SUBJECT_LOG_BYTES - 1);
    ssize_t size = pread(subject->log, text, SUBJECT_LOG_BYTES - 1, MAX(start, subject->log_start));
    text[MAX(size, 0)] = '\0';
    return text;
}
