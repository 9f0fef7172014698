#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "perf/floor/conn.h"

#define NS_PER_MS INT64_C(1000000)

enum { LATE_MS = 25 };

static volatile sig_atomic_t stop_asked, report_asked;

static void on_signal(int number)
{
    if (number == SIGUSR1)
        report_asked = 1;
    else
        stop_asked = 1;
}

static void prepare_process(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);

    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static void report(const struct floor *floor)
{
    printf("{\"event\":\"stats\",\"heap_bytes\":0,\"total\":{\"steps\":%" PRIu64
           ",\"steps_late\":%" PRIu64
           ",\"ticks_skipped\":0,\"handovers_in\":0,\"lags\":0,\"mail_out\":0}}\n",
           floor->steps, floor->steps_late);
}

static void run(struct floor *floor)
{
    int64_t origin_ns = clock_ns();
    while (!stop_asked) {
        int64_t due_ns = origin_ns + (int64_t)floor->steps * SLICE_MS * NS_PER_MS;
        io_run(&floor->io, due_ns - clock_ns(), conn_complete, floor);
        floor->now_ms = (uint64_t)((clock_ns() - origin_ns) / NS_PER_MS);
        for (; floor->steps * SLICE_MS <= floor->now_ms; floor->steps++) {
            floor->steps_late += floor->now_ms - floor->steps * SLICE_MS > LATE_MS;
            conn_step(floor, floor->steps);
        }
        if (report_asked) {
            report_asked = 0;
            report(floor);
        }
    }
}

int main(int argc, char **argv)
{
    /* Static, since the kernel may use its buffers until the process has gone. */
    static struct floor floor;
    floor.options = options_parse(argc, argv);
    floor.output_capacity = conn_output_capacity(&floor.options);
    prepare_process();

    int listener, result = io_open(&floor.io);
    char error[256], address[ADDRESS_TEXT_BYTES];
    if (result < 0)
        snprintf(error, sizeof error, "the kernel refuses io_uring (%s)", strerror(-result));
    if (result < 0 || !listener_open(&floor.options.listener, &listener, error, sizeof error)) {
        fprintf(stderr, "worldring-floor: %s\n", error);
        return 1;
    }
    listener_name(&floor.options.listener, address);
    printf("listening on %s\n", address);

    io_accept(&floor.io, listener);
    run(&floor);
    return 0;
}
