#include "perf/bench/host.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/check.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "storage/rocks.h"

/* The server is the hungrier of the two processes. */
enum { DESCRIPTORS_SPARE = 64 + ROCKS_OPEN_FILES_MAX, DESCRIPTORS_PER_CORE = 32 };

static volatile sig_atomic_t interrupted;

bool host_raise_descriptors(uint32_t players, uint32_t cores)
{
    uint32_t needed = players + DESCRIPTORS_SPARE + cores * DESCRIPTORS_PER_CORE;
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    struct rlimit raised = {MAX(limit.rlim_cur, needed), MAX(limit.rlim_max, needed)};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0) return true;
    return FAIL("%u players need %u open files, and the hard limit is %llu: raise it (ulimit -Hn) "
                "or use fewer players",
                players, needed, (unsigned long long)limit.rlim_max);
}

uint32_t host_players_max(uint32_t cores)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    rlim_t spare = DESCRIPTORS_SPARE + cores * DESCRIPTORS_PER_CORE;
    return (uint32_t)MIN(limit.rlim_max - MIN(limit.rlim_max, spare), UINT32_MAX);
}

/* The server gets the last ones, since interrupts favour the first. */
bool host_divide_cpus(uint32_t cores, cpu_set_t *server)
{
    static cpu_set_t given; /* An earlier run has left this process with fewer. */
    if (CPU_COUNT(&given) == 0) CHECK(sched_getaffinity(0, sizeof given, &given) == 0);
    *server = given;
    if ((uint32_t)CPU_COUNT(server) <= cores) return false;

    cpu_set_t bots;
    CPU_ZERO(&bots);
    for (size_t cpu = 0; (uint32_t)CPU_COUNT(server) > cores; cpu++) {
        if (!CPU_ISSET(cpu, server)) continue;
        CPU_CLR(cpu, server);
        CPU_SET(cpu, &bots);
    }
    return sched_setaffinity(0, sizeof bots, &bots) == 0;
}

bool host_socket_bytes(uint64_t *bytes)
{
    static const char label[] = " mem ";
    FILE *file = fopen("/proc/net/sockstat", "re");
    if (!file) return false;
    char line[256];
    const char *pages = NULL;
    while (!pages && fgets(line, sizeof line, file))
        if (strncmp(line, "TCP:", strlen("TCP:")) == 0) pages = strstr(line, label);
    fclose(file);
    if (pages) *bytes = strtoul(pages + strlen(label), NULL, 10) * (uint64_t)getpagesize();
    return pages != NULL;
}

uint64_t host_cpu_us(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec / 1000;
}

static void note_interrupt(int signal)
{
    interrupted = signal;
}

void host_catch_signals(void)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(caught); i++) sigaction(caught[i], &action, NULL);
    /* Were this inherited as ignored, the server's exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
}

bool host_interrupted(void)
{
    return interrupted != 0;
}
